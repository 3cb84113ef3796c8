"""Nodes and hosts that keep failing. Preemption is not their fault, so it does not count."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from django.db.models import QuerySet
from pydantic import Field

from fleet.domain import reasons
from fleet.domain.status import Cause
from fleet.domain.time import DAY, HOUR, from_ms, to_ms
from fleet.queries.filters import AnyCase, Moment
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.queries.selection import GroupFilter, select
from fleet.store.models import Outage

OFFENDER_WINDOW = timedelta(days=28)
_REPEATS = 2


class OffenderFilter(GroupFilter):
    by: Annotated[Literal["node", "host"], AnyCase] = "node"
    at: Moment | None = Field(None, description="The end of the 28 days. Now, by default.")

    def pinned(self, now: datetime) -> Self:
        return self.model_copy(update={"at": min(self.at or now, now)})


@dataclass(slots=True)
class OffenderRow:
    name: str
    """Of the node, or of the physical host."""
    node_id: int
    cluster: str
    nodes: list[str]
    outages: int
    hours: float
    relapses: int
    """Outages that began within a day of the end of the one before."""
    last_start: datetime
    out_now: bool
    reasons: list[str]


def list_offenders(matching: OffenderFilter, now: datetime, paging: Paging) -> Page[OffenderRow]:
    """The most outages first, then the most downtime."""
    selection = select(matching, now)
    end = min(to_ms(matching.at), selection.history[1]) if matching.at else selection.history[1]
    outages = offences(from_ms(end)).filter(selection.holds(), start__lte=end)
    column = "node_id" if matching.by == "node" else "host"
    outages = outages if matching.by == "node" else outages.exclude(host="")
    clocks = selection.watch_times(end)
    counts: Counter[Any] = Counter()
    downtime: Counter[Any] = Counter()
    for key, cluster, start, stop in outages.values_list(
        column, "cluster", "watch_start", "watch_end"
    ):
        counts[key] += 1
        downtime[key] += (clocks[cluster] if stop is None else min(stop, clocks[cluster])) - start
    repeating = [key for key, count in counts.items() if count >= _REPEATS]
    page = page_of_rows(repeating, lambda key: (-counts[key], -downtime[key], key), paging)
    own = defaultdict(list)
    shown = outages.filter(**{f"{column}__in": page.rows}).order_by("start")
    for outage in shown.values_list(
        "node_id", "node__name", "cluster_id", "host", "start", "end", "reason", named=True
    ):
        own[getattr(outage, column)].append(outage)

    def row(key: Any) -> OffenderRow:
        last = own[key][-1]
        given = Counter(reasons.masked(each.reason) for each in own[key] if each.reason)
        return OffenderRow(
            name=last.node__name if matching.by == "node" else key,
            node_id=last.node_id,
            cluster=selection.clusters[last.cluster_id].name,
            nodes=sorted({each.node__name for each in own[key]}),
            outages=counts[key],
            hours=downtime[key] / HOUR,
            relapses=sum(b.start - (a.end or b.start) <= DAY for a, b in pairwise(own[key])),
            last_start=from_ms(last.start),
            out_now=last.end is None and last.cluster_id not in selection.stale,
            reasons=[reason for reason, _ in given.most_common(3)],
        )

    return page.map(row)


def offences(moment: datetime) -> QuerySet[Outage]:
    """The outages that count at `moment`, and any later ones."""
    outages = Outage.objects.filter(start__gte=to_ms(moment - OFFENDER_WINDOW))
    return outages.exclude(cause=Cause.PREEMPTED)
