from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.charts.timelines import Axis
from fleet.domain.hostlist import fold
from fleet.domain.names import natural_key
from fleet.domain.status import STATUSES, Cause, Status
from fleet.domain.time import from_ms, from_optional_ms
from fleet.queries.clusters import cluster_choices
from fleet.queries.counts import count_nodes, node_tally
from fleet.queries.disagreements import list_disagreements
from fleet.queries.events import EventFilter, list_events
from fleet.queries.node_detail import get_node, timeline
from fleet.queries.nodes import NodeFilter, node_hostlist, page_of_nodes
from fleet.queries.offenders import OFFENDER_WINDOW, OffenderFilter, list_offenders
from fleet.queries.out_nodes import out_by_reason
from fleet.queries.outages import OutageFilter
from fleet.queries.paging import Paging
from fleet.queries.selection import GROUP_ATTRIBUTES, GroupFilter, attribute_values, select
from fleet.web.pages import ROWS_PER_PAGE, filter_of, page, paging_of
from fleet.web.status_charts import RANGES, Period, Range


@page
def nodes(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, NodeFilter), timezone.now()
    selection = select(matching, now)
    any_status = matching.model_copy(update={"status": ()})
    available = node_tally(count_nodes(any_status, selection))
    scope = GroupFilter(project=matching.project, cluster=matching.cluster)
    groups = (selection if selection.whole_clusters else select(scope, now)).groups.values()
    return render(
        request,
        "nodes/list.html",
        {
            "matching": matching,
            "at": matching.at,
            "page": page_of_nodes(matching, selection, paging_of(request)),
            "available": available,
            "total": sum(available[status] for status in matching.status or STATUSES),
            "clusters": cluster_choices(),
            "choices": {
                name: (
                    sorted({v for g in groups for v in attribute_values(g, name)}, key=natural_key),
                    getattr(matching, name),
                )
                for name in GROUP_ATTRIBUTES
            },
        },
    )


@page
def out_nodes(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, NodeFilter)
    selection = select(matching, timezone.now())
    context = {
        "matching": matching,
        "at": matching.at,
        "out": out_by_reason(matching, selection, paging_of(request)),
        "unknown": node_tally(count_nodes(matching, selection))[Status.UNKNOWN],
        "clusters": cluster_choices(),
    }
    return render(request, "nodes/out.html", context)


@page
def hostlist(request: HttpRequest) -> HttpResponse:
    return HttpResponse(
        node_hostlist(filter_of(request, NodeFilter), timezone.now()), "text/plain; charset=utf-8"
    )


class NodeView(Period):
    range: Range = "7d"


@page
def node(request: HttpRequest, pk: int) -> HttpResponse:
    shown, now = filter_of(request, NodeView), timezone.now()
    found = get_node(pk)
    matching = NodeFilter(cluster=found.cluster.name, at=shown.at)
    rows = page_of_nodes(matching, select(matching, now), Paging(1), only=pk).rows
    start, end = shown.bounds(now)
    axis = Axis(min(max(start, from_ms(found.cluster.history_start or 0)), end), end)
    spans = timeline(found, shown.window(now), now)
    context = {
        "node": found,
        "row": rows[0] if rows else None,
        "left": from_optional_ms(found.left),
        "shown": shown,
        "at": shown.at,
        "window": shown.window(now),
        "ranges": RANGES,
        "axis": axis,
        "bars": [(span, axis.style(span.start, span.end)) for span in spans],
        "spans": spans[::-1][:ROWS_PER_PAGE],
        "events": list_events(EventFilter(node=pk), now, Paging(20)),
    }
    return render(request, "nodes/node.html", context)


@page
def offenders(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, OffenderFilter), timezone.now()
    ranked = list_offenders(matching, now, paging_of(request))
    counted = OutageFilter(
        start=((matching.at or now) - OFFENDER_WINDOW).replace(microsecond=0),
        end=matching.at,
        cause=tuple(cause for cause in Cause if cause is not Cause.PREEMPTED),
    )
    context = {
        "matching": matching,
        "at": matching.at,
        "page": ranked,
        "counted": counted,
        "hostlist": fold(name for row in ranked.rows for name in row.nodes),
        "clusters": cluster_choices(),
    }
    return render(request, "nodes/offenders.html", context)


@page
def disagreements(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, GroupFilter)
    context = {
        "matching": matching,
        "page": list_disagreements(matching, timezone.now(), paging_of(request)),
        "clusters": cluster_choices(),
    }
    return render(request, "nodes/disagreements.html", context)
