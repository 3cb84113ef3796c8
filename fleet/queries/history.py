"""Node-time per status, exact to the millisecond, at a cost that does not grow with the nodes.

Whole buckets come from rollups, the ragged ends of a window from the census, and the time since
each cluster's last listing from its live counts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple, Self

from django.db.models import OuterRef, Q, QuerySet, Subquery

from fleet.domain import census
from fleet.domain.status import STATUSES
from fleet.domain.tally import Tally
from fleet.domain.time import (
    DAY,
    HOUR,
    MINUTE,
    ROLLUP_WIDTHS,
    SECOND,
    ceil_to,
    floor_to,
    from_ms,
    split,
    to_ms,
)
from fleet.queries.filters import Window
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.queries.retention import kept_since, require_detail
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.expressions import among, integer_sum
from fleet.store.models import Census, Cluster, Rollup

MAX_POINTS = 300
_CENSUS_STEPS = {5 * MINUTE: SECOND, 20 * MINUTE: 10 * SECOND, 2 * HOUR: MINUTE}
_SUMS = {f"{status}_ms": integer_sum(status) for status in STATUSES}


class HistoryFilter(GroupFilter, Window):
    def pinned(self, now: datetime) -> Self:
        start, end = map(from_ms, bounds(self, select(self, now)))
        return self.model_copy(update={"start": start, "end": end}) if start < end else self


@dataclass(slots=True)
class HistoryRow:
    """The mean number of nodes per status, from `time` for `seconds`."""

    time: datetime
    seconds: float
    down: float
    repairing: float
    drained: float
    maintenance: float
    draining: float
    busy: float
    idle: float
    up: float
    starting: float
    off: float
    unknown: float


class Stretch(NamedTuple):
    """A time in which one cluster's counts stood still."""

    start: int
    end: int
    watched: bool
    counts: dict[int, Sequence[float]]


def bounds(window: Window, selection: Selection) -> tuple[int, int]:
    """The part of a window that history covers, in milliseconds."""
    first, last = selection.history
    start = max(to_ms(window.start), first) if window.start else first
    return start, max(start, min(to_ms(window.end), last) if window.end else last)


def node_time(selection: Selection, start: int, end: int) -> dict[int, Tally]:
    """Node-milliseconds per group and status."""
    totals: defaultdict[int, Tally] = defaultdict(Tally)
    whole, ragged = _cover(selection, start, end)
    if whole:
        for group, *amounts in _rollups(selection, whole).values_list("group").annotate(**_SUMS):
            totals[group] = Tally(amounts)
    recorded = [stretch for part in ragged for stretch in _recorded(selection, *part)]
    for stretch in (*recorded, *_since_last_listing(selection, start, end)):
        length = stretch.end - stretch.start
        watched, blind = (length, 0) if stretch.watched else (0, length)
        for group, counts in stretch.counts.items():
            totals[group].accrue(counts, watched=watched, blind=blind)
    return dict(totals)


def step_for(selection: Selection, start: int, end: int) -> int:
    for longest, step in _CENSUS_STEPS.items():
        if end - start <= longest:
            return step
    fitting = (
        width
        for width in ROLLUP_WIDTHS
        if end - start <= width * MAX_POINTS and start >= kept_since(width, selection.now)
    )
    return next(fitting, DAY)


def status_over_time(selection: Selection, start: int, end: int) -> list[HistoryRow]:
    """Time before the first listing has no rows: there were no nodes to count."""
    first, last = selection.history
    step = step_for(selection, max(start, first), end)
    start = max(start, first)
    buckets = list(split(start, end, step))
    totals: defaultdict[int, Tally] = defaultdict(Tally)
    stretches = list(_since_last_listing(selection, start, end))
    if step < ROLLUP_WIDTHS[0]:
        stretches += _recorded(selection, start, end)
    elif buckets:
        rollups = _rollups(selection, [(step, floor_to(start, step), end)])
        for bucket, *amounts in rollups.values_list("start").annotate(**_SUMS):
            totals[bucket] = Tally(amounts)
    for stretch in stretches:
        counts = [sum(column) for column in zip(*stretch.counts.values(), strict=True)]
        for bucket, since, until in split(stretch.start, stretch.end, step):
            watched, blind = (until - since, 0) if stretch.watched else (0, until - since)
            totals[bucket].accrue(counts, watched=watched, blind=blind)
    for bucket, since, until in buckets if step >= ROLLUP_WIDTHS[0] else []:
        if since > max(bucket, first) or until < min(bucket + step, last):
            totals[bucket] = Tally.combined(node_time(selection, since, until).values())
    return [
        HistoryRow(
            from_ms(since),
            (until - since) / SECOND,
            *(round(amount / (until - since), 4) for amount in totals[bucket].amounts),
        )
        for bucket, since, until in buckets
    ]


def list_history(matching: HistoryFilter, now: datetime, paging: Paging) -> Page[HistoryRow]:
    selection = select(matching, now)
    rows = status_over_time(selection, *bounds(matching, selection))
    return page_of_rows(rows, lambda row: (to_ms(row.time),), paging)


def censuses_at(selection: Selection, time: int) -> dict[int, bytes]:
    latest = Census.objects.filter(cluster=OuterRef("pk"), time__lte=time).order_by("-time")
    clusters = Cluster.objects.filter(among("pk", selection.clusters))
    rows = clusters.values_list("pk", Subquery(latest.values("counts")[:1]))
    return {cluster: packed for cluster, packed in rows if packed}


def _rollups(selection: Selection, ranges: list[tuple[int, int, int]]) -> QuerySet[Rollup]:
    """Each range is a width, and the period in which buckets of that width start."""
    within = (
        Q(among("group", selection.groups), width=width, start__gte=start, start__lt=end)
        for width, start, end in ranges
    )
    return Rollup.objects.filter(reduce(or_, within))


def _cover(
    selection: Selection, start: int, end: int
) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
    """Cover a period with the widest buckets that fit, and say what is left over."""
    first, last = selection.history
    # Buckets hold nothing from before history began or from the future, so those ends are whole.
    start = floor_to(first, DAY) if start <= first else start
    left = [(start, ceil_to(end, DAY) if end >= last else end)] if start < end else []
    whole = []
    for width in reversed(ROLLUP_WIDTHS):
        parts, left = left, []
        for since, until in parts:
            low, high = ceil_to(since, width), floor_to(until, width)
            if low < high and low >= kept_since(width, selection.now):
                whole.append((width, low, high))
                left += [part for part in ((since, low), (high, until)) if part[0] < part[1]]
            else:
                left.append((since, until))
    return whole, left


def _recorded(selection: Selection, start: int, end: int) -> Iterator[Stretch]:
    require_detail(start)
    steps = defaultdict(list, {pk: [(start, p)] for pk, p in censuses_at(selection, start).items()})
    changes = Census.objects.filter(
        among("cluster", selection.clusters), time__gt=start, time__lt=end
    )
    for cluster, time, packed in changes.order_by("cluster", "time").values_list(
        "cluster", "time", "counts"
    ):
        steps[cluster].append((time, bytes(packed)))
    gaps = defaultdict(list)
    for gap in selection.gaps().filter(start__lt=end, end__gt=start).order_by("start"):
        gaps[gap.cluster_id].append(gap)
    for cluster, timeline in steps.items():
        last = min(end, selection.clusters[cluster].history_end or 0)
        for (since, packed), (until, _) in pairwise([*timeline, (last, b"")]):
            until = min(until, last)
            counts = {g: n for g, n in census.unpack(packed).items() if g in selection.groups}
            inside = [g for g in gaps[cluster] if g.start < until and g.end > since]
            cuts = [
                since,
                *(t for g in inside for t in (max(g.start, since), min(g.end, until))),
                until,
            ]
            for position, (a, b) in enumerate(pairwise(cuts)):
                if a < b and counts:
                    yield Stretch(a, b, position % 2 == 0, dict(counts))


def _since_last_listing(selection: Selection, start: int, end: int) -> Iterator[Stretch]:
    for pk, cluster in selection.clusters.items():
        since = max(start, cluster.history_end or end)
        tallies = census.by_group(row for row in cluster.counts if row[0] in selection.groups)
        if since < end and tallies:
            counts: dict[int, Sequence[float]] = {g: tally.amounts for g, tally in tallies.items()}
            yield Stretch(since, end, pk not in selection.stale, counts)
