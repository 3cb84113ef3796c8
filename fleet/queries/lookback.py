"""What node rules need to know of the past. Every time here is in milliseconds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Count, F

from fleet.domain import census
from fleet.domain.status import Status
from fleet.domain.time import SECOND, STALE_AFTER_INTERVALS, from_ms, to_ms
from fleet.queries.layout import configured_minimums
from fleet.queries.offenders import OFFENDER_WINDOW, offences
from fleet.queries.selection import Selection
from fleet.store.models import Census, Cluster, ConfigVersion, Node, Span

Minimums = dict[str, tuple[int, str]]
"""By node set: how many nodes it should list, and their provisioning."""


class Period(NamedTuple):
    """A time in which a node was in some trouble."""

    node: str
    group: int
    start: float
    end: float


def slow_starts(selection: Selection, since: int, limit: int) -> Iterator[Period]:
    """The times in which a node had been starting for at least `limit`."""
    starting = Node.objects.filter(status=Status.STARTING, left=None)
    overdue = starting.filter(since__lte=selection.history[1] - limit)
    for node, group, began, start in overdue.values_list("name", "group", "since", "start"):
        yield Period(node, group, max(start, began + limit), inf)
    if since < to_ms(selection.now):
        # Naming the nodes lets the primary key pass over each one's older spans.
        spans = Span.objects.filter(
            node__in=Node.objects.filter(cluster__in=selection.clusters),
            end__gt=since,
            status=Status.STARTING,
            since__lt=F("end") - limit,
        )
        for node, group, began, start, end in spans.values_list(
            "node__name", "group", "since", "start", "end"
        ):
            yield Period(node, group, max(start, began + limit), end)


def repeat_offences(since: int, count: int) -> Iterator[Period]:
    """The times in which a listed node had had `count` outages within the offenders' window."""
    outages = offences(from_ms(since))
    often = outages.values("node").annotate(outages=Count("pk")).filter(outages__gte=count)
    rows = outages.filter(node__in=often.values("node")).order_by("node", "start")
    for (node, group, left), own in groupby(
        rows.values_list("node__name", "node__group", "node__left", "start"), itemgetter(0, 1, 2)
    ):
        starts = [start for *_, start in own]
        for first, last in zip(starts, starts[count - 1 :], strict=False):
            forgotten = to_ms(from_ms(first) + OFFENDER_WINDOW) + 1
            yield Period(node, group, last, min(forgotten, left or inf))


def staleness(cluster: Cluster, since: int) -> Iterator[tuple[int, bool]]:
    """Whether a cluster was stale from each time on, had its interval always been today's."""
    grace = STALE_AFTER_INTERVALS * cluster.interval * SECOND + 1
    for gap in cluster.gaps.filter(end__gt=since).order_by("start"):
        yield min(gap.start + grace, gap.end), True
        yield gap.end, False
    yield (cluster.history_end or 0) + grace, True


def censuses(cluster: int, since: int) -> Iterator[tuple[int, dict[int, list[int]]]]:
    """A cluster's counts per group and status, from those that were in force at `since`."""
    own = Census.objects.filter(cluster=cluster).order_by("time")
    first = own.filter(time__lte=since).values_list("time", flat=True).last()
    for time, packed in own.filter(time__gte=first or since).values_list("time", "counts"):
        yield time, census.unpack(bytes(packed))


def past_minimums(clusters: list[int]) -> dict[int, list[tuple[int, Minimums]]]:
    """By cluster: each configuration's minimums, with the time when it was first seen."""
    versions = defaultdict(list)
    rows = ConfigVersion.objects.filter(cluster__in=clusters).order_by("pk")
    for cluster, seen_at, nodesets in rows.values_list(
        "cluster", "seen_at", "configuration__nodesets"
    ):
        versions[cluster].append((to_ms(seen_at), nodesets))
    past = {}
    for cluster, today in configured_minimums(clusters).items():
        # Which nodes are counted under another cluster is known only for today.
        latest = versions[cluster][-1][1]
        shared = {name: latest[name]["min_nodes"] - nodes for name, (nodes, _) in today.items()}
        past[cluster] = [
            (
                time,
                {
                    name: (spec["min_nodes"] - shared.get(name, 0), spec["provisioning"])
                    for name, spec in nodesets.items()
                },
            )
            for time, nodesets in versions[cluster]
        ]
    return past
