"""Write on change, for operations, Lustre instances, exports and jobs."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from django.db.models import QuerySet
from xxhash import xxh3_64_intdigest

from fleet.domain.jobs import UNKNOWN
from fleet.domain.names import name_part
from fleet.domain.operations import OperationState
from fleet.ingest.poll import Poll
from fleet.store.bulk import batches, write_rows
from fleet.store.models import Export, Job, Listed, Lustre, Operation, Source
from fleet.store.pulses import evaluate_soon


class _Named(Protocol):
    @property
    def name(self) -> str: ...


FactsT = TypeVar("FactsT", bound=_Named)


def fingerprint(facts: object) -> int:
    return xxh3_64_intdigest(msgspec.msgpack.encode(facts, order="deterministic")) >> 1


class Difference(Generic[FactsT]):
    """How a listing differs from the `stored` rows that it speaks for."""

    def __init__(self, poll: Poll, stored: QuerySet[Any], listed: Iterable[FactsT]) -> None:
        self._poll = poll
        self._model: type[Listed] = stored.model
        known = dict(stored.filter(gone_at=None).values_list("name", "fingerprint"))
        by_name = {poll.own_name(facts.name): facts for facts in listed}
        self.changed = {
            n: facts for n, facts in by_name.items() if fingerprint(facts) != known.get(n)
        }
        self.gone = list(known.keys() - by_name.keys())

    def write(self, overrides: Mapping[str, Mapping[str, object]] | None = None) -> None:
        """Save what changed: each field in its own column, unless overridden for that name."""
        rows = [
            {
                **msgspec.structs.asdict(facts),  # type: ignore[arg-type]
                "name": name,
                "source_id": self._poll.source.pk,
                "location": name_part(name, "locations"),
                "fingerprint": fingerprint(facts),
                "gone_at": None,
                **(overrides[name] if overrides else {}),
            }
            for name, facts in self.changed.items()
        ]
        if rows:
            evaluate_soon()
            write_rows(self._model, list(rows[0]), [list(r.values()) for r in rows], key=["name"])

    def mark_gone(self) -> None:
        for names in batches(self.gone):
            _mark_gone(self._model._default_manager.filter(name__in=names), self._poll.at)


def _mark_gone(rows: QuerySet[Any], at: datetime) -> None:
    rows.filter(state=OperationState.RUNNING).update(state=OperationState.UNKNOWN)
    rows.update(gone_at=at)


def abandon(source: Source, at: datetime) -> None:
    """Nothing more will be heard of what is in the regions that are no longer watched."""
    for model in (Operation, Export, Lustre, Job):
        current = model._default_manager.filter(source=source, gone_at=None)
        locations = current.values_list("location", flat=True).distinct()
        unwatched = [each for each in locations if not source.watches(each)]
        rows: QuerySet[Any] = current.filter(location__in=unwatched)
        if model is Job:
            rows.filter(ended_at=None).update(state=UNKNOWN, ended_at=at, gone_at=at)
        else:
            _mark_gone(rows, at)
