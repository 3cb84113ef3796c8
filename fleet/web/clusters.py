from typing import Annotated, Literal

import msgspec
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.domain.clusters import ClusterKind
from fleet.domain.feeds import FeedKind
from fleet.queries import clusters, layout
from fleet.queries.backups import BackupFilter, by_risk, matching_backups
from fleet.queries.counts import breakdown, count_nodes, gpu_tally, node_tally
from fleet.queries.events import EventFilter, list_events
from fleet.queries.filters import AnyCase
from fleet.queries.incidents import IncidentFilter, list_incidents
from fleet.queries.ledger import Ledger
from fleet.queries.nodes import NodeFilter
from fleet.queries.operations import OperationFilter, list_operations
from fleet.queries.out_nodes import out_by_reason
from fleet.queries.paging import Paging
from fleet.queries.selection import UNSET, Attribute, select
from fleet.queries.sources import troubles
from fleet.web.links import cluster_link
from fleet.web.pages import filter_of, page
from fleet.web.status_charts import (
    MAX_BARS,
    RANGES,
    Period,
    history_chart,
    state_histogram,
    status_histogram,
)

BREAKDOWNS = {
    "nodeset": "Node set",
    "partition": "Partition",
    "zone": "Zone",
    "machine_type": "Machine type",
    "provisioning": "Provisioning",
}
_NODE_FEEDS = {
    ClusterKind.DIRECTOR: FeedKind.DIRECTOR_NODES,
    ClusterKind.TRAINING: FeedKind.TRAINING_NODES,
}


class ClusterView(Period):
    by: Attribute = "nodeset"
    colour: Annotated[Literal["status", "state"], AnyCase] = "status"


@page
def cluster(request: HttpRequest, name: str) -> HttpResponse:
    shown, now = filter_of(request, ClusterView), timezone.now()
    found = clusters.get_cluster(name)
    nodes = NodeFilter(cluster=name, at=shown.at)
    selection = select(nodes, now)
    cells = count_nodes(nodes, selection)
    scope = {"cluster": name, "at": shown.at}
    bars = [
        ("(none)" if value == UNSET else value, {**scope, shown.by: value}, part)
        for value, part in breakdown(cells, shown.by).items()
    ]
    by_state = shown.colour == "state" and not shown.at
    stale = found.pk in selection.blind_at(shown.at)
    window = shown.window(now)
    context = {
        "cluster": found,
        "config": clusters.config_at(found, shown.at),
        "shown": shown,
        "at": shown.at,
        "window": window,
        "ranges": RANGES,
        "breakdowns": BREAKDOWNS,
        "stale": stale,
        "troubles": troubles(now, _NODE_FEEDS[ClusterKind(found.kind)], project=found.project)
        if stale
        else [],
        "nodes": node_tally(cells),
        "gpus": gpu_tally(cells),
        "histogram": (state_histogram if by_state else status_histogram)(bars),
        "bars_left_out": max(0, len(bars) - MAX_BARS),
        "history": history_chart(
            selection, window, lambda time: cluster_link(name, range=shown.range, at=time), shown.at
        ),
        "out_filter": nodes,
        "out": out_by_reason(nodes, selection, Paging(10)),
        "capacity": layout.capacity([found], cells, selection.blind_at(shown.at), shown.at),
        "racks": [] if shown.at else layout.topology(selection),
        "incidents": list_incidents(IncidentFilter(cluster=name, end=shown.at), now, Paging(3)),
        "operations": list_operations(OperationFilter(cluster=name, end=shown.at), now, Paging(5)),
        "events": list_events(EventFilter(cluster=name, end=shown.at), now, Paging(8)),
        "backups": by_risk(matching_backups(BackupFilter(cluster=name), Ledger(now)))
        if (found.mounts or found.backup_since) and not shown.at
        else [],
    }
    return render(request, "clusters/cluster.html", context)


@page
def node_map(request: HttpRequest) -> HttpResponse:
    nodes = filter_of(request, NodeFilter)
    clusters.get_cluster(nodes.cluster)
    body = msgspec.json.encode(layout.node_map(select(nodes, timezone.now()), nodes.at))
    return HttpResponse(body, "application/json")
