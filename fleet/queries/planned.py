"""Out time within maintenance windows."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import BigIntegerField, Q, QuerySet, Value

from fleet.domain.scopes import covers, covers_nodeset
from fleet.domain.status import OUT
from fleet.domain.time import from_ms, merged, overlap, to_ms
from fleet.queries.retention import pruned_before
from fleet.queries.selection import Selection
from fleet.store.expressions import among
from fleet.store.models import ConfigVersion, Node, Outage, Silence, Span


def planned_time(
    selection: Selection, nodes: Collection[int], start: int, end: int
) -> Iterator[tuple[int, int, int]]:
    """Group, node and milliseconds, of `nodes` or of all. Time in two windows counts once."""
    outages = Outage.objects.filter(among("node", nodes) if nodes else Q())
    # Spans follow a node that changes group while it is out, but only outages are never pruned.
    horizon = pruned_before()
    for read, part in (
        (_from_outages, (start, min(end, horizon))),
        (_from_spans, (max(start, horizon), end)),
    ):
        for (since, until), groups in _groups_by_period(selection, *part).items():
            lows, highs = selection.watch_times(since), selection.watch_times(until)
            clusters = {selection.groups[group].cluster_id for group in groups}
            during = outages.filter(cluster__in=clusters, start__lt=until).exclude(end__lte=since)
            for group, node, began, ended in read(during, groups, since, until):
                cluster = selection.groups[group].cluster_id
                low, high = lows[cluster], highs[cluster]
                yield group, node, overlap(began, high if ended is None else ended, low, high)


def _from_outages(
    outages: QuerySet[Outage], groups: list[int], since: int, until: int
) -> Iterator[Any]:
    own = outages.filter(among("group", groups))
    yield from own.values_list("group", "node", "watch_start", "watch_end")


def _from_spans(
    outages: QuerySet[Outage], groups: list[int], since: int, until: int
) -> Iterator[Any]:
    out = Q(among("group", groups), status__in=OUT, start__lt=until)
    ended = Span.objects.filter(out, node__in=outages.values("node"), end__gt=since)
    yield from ended.values_list("group", "node", "watch_start", "watch_end")
    still = Node.objects.filter(out, pk__in=outages.values("node"), left=None)
    yield from still.values_list("group", "pk", "watch_start", Value(None, BigIntegerField()))


def _groups_by_period(
    selection: Selection, start: int, end: int
) -> dict[tuple[int, int], list[int]]:
    if start >= end:
        return {}
    periods = defaultdict(list)
    windows = Silence.objects.filter(maintenance=True)
    for window in windows.filter(starts_at__lt=from_ms(end), ends_at__gt=from_ms(start)):
        period = (max(start, to_ms(window.starts_at)), min(end, to_ms(window.ends_at)))
        labels = _labels_during(window, selection)
        for pk, group in selection.groups.items():
            cluster = selection.cluster_of(pk)
            in_scope = covers(window, cluster.project, cluster.name, labels.get(cluster.pk, {}))
            if in_scope and covers_nodeset(window, group.nodeset):
                periods[pk].append(period)
    groups = defaultdict(list)
    for pk, own in periods.items():
        for period in merged(own):
            groups[period].append(pk)
    return groups


def _labels_during(window: Silence, selection: Selection) -> dict[int, dict[str, str]]:
    """As they were when it began, so that relabelling a cluster rewrites no report."""
    if not window.label:
        return {}
    versions = ConfigVersion.objects.filter(cluster__in=selection.clusters).order_by("pk")
    at_start = versions.filter(Q(seen_at__lte=window.starts_at) | Q(changed_after=None))
    return dict(at_start.values_list("cluster", "configuration__labels"))
