"""Out time within maintenance windows. It is read from outages, which are never pruned."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Q, QuerySet

from fleet.domain.scopes import covers, covers_nodeset
from fleet.domain.time import from_ms, merged, overlap, to_ms
from fleet.queries.selection import Selection
from fleet.store.models import ConfigVersion, Outage, Silence


def planned_time(
    selection: Selection, outages: QuerySet[Outage], start: int, end: int
) -> Iterator[tuple[int, int, int]]:
    """Group, node and milliseconds. Time in which windows overlap counts once."""
    for (since, until), groups in _groups_by_period(selection, start, end).items():
        lows, highs = selection.watch_times(since), selection.watch_times(until)
        during = outages.filter(group__in=groups, start__lt=until).exclude(end__lte=since)
        for group, node, cluster, began, ended in during.values_list(
            "group", "node", "cluster", "watch_start", "watch_end"
        ):
            low, high = lows[cluster], highs[cluster]
            yield group, node, overlap(began, high if ended is None else ended, low, high)


def _groups_by_period(
    selection: Selection, start: int, end: int
) -> dict[tuple[int, int], list[int]]:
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
