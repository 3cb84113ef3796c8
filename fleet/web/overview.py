from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.domain.backups import BackupState
from fleet.domain.names import natural_key
from fleet.domain.operations import OperationState
from fleet.queries.alerts import count_firing, most_urgent
from fleet.queries.attention import attention
from fleet.queries.backups import BackupFilter, matching_backups, upcoming
from fleet.queries.clusters import cluster_rows
from fleet.queries.counts import cells_by, count_nodes, gpu_tally, node_tally
from fleet.queries.filters import Word
from fleet.queries.ledger import Ledger
from fleet.queries.nodes import NodeFilter
from fleet.queries.operations import OperationFilter, list_operations
from fleet.queries.paging import Paging, page_of_rows
from fleet.queries.selection import select
from fleet.queries.sources import watched_projects
from fleet.web.links import link
from fleet.web.pages import filter_of, page, paging_of
from fleet.web.status_charts import RANGES, Period, history_chart, status_histogram

_WORST_CHARTED = 10
_SCHEDULED = tuple(sorted({*BackupState} - {BackupState.UNSCHEDULED, BackupState.EMPTY}))


class OverviewFilter(Period):
    project: Word = ""


@page
def overview(request: HttpRequest) -> HttpResponse:
    shown, now = filter_of(request, OverviewFilter), timezone.now()
    project, at = shown.project, shown.at
    nodes = NodeFilter(project=project, at=at)
    selection = select(nodes, now)
    cells = count_nodes(nodes, selection)
    clusters = cluster_rows(selection, cells, at)
    worst_first = page_of_rows(
        clusters,
        lambda row: (not row.stale, -row.out, natural_key(row.cluster_id), row.id),
        paging_of(request),
    )
    by_cluster = cells_by(cells, lambda group: group.cluster_id)
    bars = [
        (row.cluster_id, {"cluster": row.name, "at": at}, by_cluster.get(row.id, []))
        for row in worst_first.rows[:_WORST_CHARTED]
    ]
    window = shown.window(now)
    running = OperationFilter(project=project, state=(OperationState.RUNNING,))
    if at:
        running = OperationFilter(project=project, start=at, end=at + timedelta(milliseconds=1))
    context: dict[str, object] = {
        "shown": shown,
        "at": at,
        "window": window,
        "ranges": RANGES,
        "projects": watched_projects(),
        "nodes": node_tally(cells),
        "gpus": gpu_tally(cells),
        "cluster_count": len(clusters),
        "clusters": worst_first,
        "histogram": status_histogram(bars),
        "charted": len(bars),
        "history": history_chart(
            selection,
            window,
            lambda time: link("overview", project=project, range=shown.range, at=time),
            at,
        ),
        "running": running,
        "operations": list_operations(running, now, Paging(8)),
    }
    if not at:
        backups = matching_backups(BackupFilter(project=project), Ledger(now))
        alerts = context["alerts"] = most_urgent(project, 6)
        alerted = {alert.subject for alert in alerts}
        context["attention"] = attention(selection, clusters, backups, project, alerted)
        counts = context["alert_counts"] = count_firing(project)
        context["alert_count"] = sum(counts.values())
        context["scheduled"] = BackupFilter(project=project, state=_SCHEDULED)
        context["next_backups"] = upcoming(backups)[:5]
    return render(request, "overview.html", context)
