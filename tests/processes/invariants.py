"""Prints whatever is wrong with the stored history. `fleet shell` runs it: see `site.py`."""

from collections import Counter
from itertools import pairwise

from django.db.models import Count
from django.utils import timezone

from fleet.domain.status import OUT, STATUSES
from fleet.queries.availability import ReportFilter, list_availability
from fleet.queries.paging import every_row
from fleet.store.models import Cluster, Node, Outage, Span
from fleet.store.snapshot import snapshot

HALF_A_MILLISECOND = 0.5 / 3_600_000


def spans_never_overlap():
    finished = Span.objects.values_list("node", "start", "end")
    current = Node.objects.filter(left=None).values_list("pk", "start")
    spans = sorted([*finished, *((node, start, float("inf")) for node, start in current)])
    for node, start, end in spans:
        if end <= start:
            yield f"node {node} has an empty span at {start}"
    for (node, _, end), (following, start, _) in pairwise(spans):
        if node == following and start < end:
            yield f"node {node} has spans that overlap at {start}"


def each_out_node_has_one_open_outage():
    out = Counter(Node.objects.filter(left=None, status__in=OUT).values_list("pk", flat=True))
    ongoing = Counter(Outage.objects.filter(end=None).values_list("node", flat=True))
    for node in (out - ongoing) + (ongoing - out):
        yield f"node {node} has {ongoing[node]} open outages, and should have {out[node]}"


def live_counts_equal_the_node_rows():
    for cluster in Cluster.objects.all():
        present = cluster.nodes.filter(left=None).values_list("group", "status", "state")
        counted = sorted(map(list, present.annotate(Count("pk"))))
        if counted != sorted(cluster.counts):
            yield f"{cluster.name} stores the counts {cluster.counts}, but has {counted}"


def rollups_equal_the_spans():
    now = timezone.now()
    hours = {"cluster": Counter(), "node": Counter()}
    for by, sums in hours.items():
        for row in every_row(list_availability, ReportFilter(by=by), now):
            sums.update({(row.cluster, each): getattr(row, f"{each}_hours") for each in STATUSES})
    if Span.objects.exists() and not hours["node"].total():
        yield "the availability report is empty"
    for cluster, status in {*hours["cluster"], *hours["node"]}:
        rolled_up, summed = (sums[cluster, status] for sums in hours.values())
        if abs(rolled_up - summed) > HALF_A_MILLISECOND:
            yield f"{cluster} has {rolled_up} {status} hours in rollups, and {summed} in spans"


def report():
    with snapshot():
        for check in (
            spans_never_overlap,
            each_out_node_has_one_open_outage,
            live_counts_equal_the_node_rows,
            rollups_equal_the_spans,
        ):
            for problem in check():
                print(problem)  # noqa: T201
