"""A cluster's node counts per group and status, and their stored form."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from fleet.domain.tally import Tally

_decode = msgspec.msgpack.Decoder(dict[int, list[int]]).decode


def by_group(counts: Iterable[Sequence[Any]]) -> dict[int, Tally]:
    """Fold a cluster's live counts, which also tell raw states apart."""
    tallies: defaultdict[int, Tally] = defaultdict(Tally)
    for group, status, _state, nodes in counts:
        tallies[group].add(status, nodes)
    return dict(tallies)


def pack(tallies: dict[int, Tally]) -> bytes:
    return msgspec.msgpack.encode({group: tally.amounts for group, tally in tallies.items()})


def unpack(packed: bytes) -> dict[int, list[int]]:
    return _decode(packed)
