"""Reasons that differ only in their numbers, such as which GPU failed, are the same reason."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

MASK = "#"

_NUMBER = "0x[0-9a-fA-F]+|[0-9]+"
# An XID's number says what went wrong, so it stays.
_CODE_OR_NUMBER = re.compile(rf"((?i:\bxid)[ :=_-]?[0-9]+)|{_NUMBER}")


@lru_cache(maxsize=4096)
def masked(reason: str) -> str:
    return _CODE_OR_NUMBER.sub(lambda match: match[1] or MASK, reason)


def label(alike: Collection[str]) -> str:
    """For reasons with one mask: the reason itself if they are all the same."""
    first, *others = set(alike)
    return masked(first) if others else first


def commonest(counts: Mapping[str, int]) -> tuple[str, int]:
    """The reason that is given most, and how often. Giving none wins only if nothing else does."""
    totals: Counter[str] = Counter()
    for reason, count in counts.items():
        totals[masked(reason)] += count
    top = max(totals, key=lambda mask: (bool(mask), totals[mask], mask))
    return label([reason for reason in counts if masked(reason) == top]), totals[top]


def pattern(mask: str) -> str:
    """A regular expression, which both databases accept, for the reasons that have this mask."""
    any_number = f"(({_NUMBER})(?![0-9])|{MASK})"
    return f"^{any_number.join(map(re.escape, mask.split(MASK)))}$"
