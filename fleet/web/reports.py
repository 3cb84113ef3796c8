"""The availability report, and the ledger of the outages behind it."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.charts import figures
from fleet.domain.availability import AvailabilityRow
from fleet.domain.errors import UserError
from fleet.domain.names import short_name
from fleet.domain.status import OUT, STATUSES, Cause
from fleet.domain.time import from_ms
from fleet.queries.availability import Report, ReportFilter, by_node
from fleet.queries.clusters import cluster_choices
from fleet.queries.method import METHOD
from fleet.queries.outages import OutageFilter, list_outages
from fleet.queries.paging import EXPORT_BATCH, Paging
from fleet.queries.periods import month_before
from fleet.queries.selection import select
from fleet.web.links import cluster_link, link
from fleet.web.pages import filter_of, page, paging_of
from fleet.web.status_charts import history_chart

LEVELS = {"project": "Project", "cluster": "Cluster", "nodeset": "Node set", "node": "Node"}
_MONTHS_OFFERED = 13
_WORST_CHARTED = 8


@page
def report(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, ReportFilter), timezone.now()
    if not (matching.month or matching.start or matching.end):
        matching = matching.model_copy(update={"month": "this"})
    if matching.by == "fleet":
        matching = matching.model_copy(update={"by": "cluster"})
    selection, window = select(matching, now), matching.window(now)
    current, before = Report(selection, window), None
    if earlier := matching.window_before(now):
        # The comparison may need detail that has been pruned, which should not cost the report.
        with suppress(UserError):
            before = Report(selection, earlier).total()
    total, paging = current.total(), paging_of(request)
    viewer_zone = timezone.get_current_timezone_name()
    with timezone.override(ZoneInfo(matching.tz)):
        context = {
            "matching": matching,
            "window": window,
            "history_start": from_ms(selection.history[0]),
            "earlier": earlier,
            "months": _months(now),
            "zones": {"UTC": "UTC", viewer_zone: viewer_zone},
            "clusters": cluster_choices(),
            "levels": LEVELS,
            "total": total,
            "before": before if before and before.total_hours else None,
            "statuses": [
                (status, hours, getattr(total, f"{status}_gpu_hours"), hours / total.total_hours)
                for status in STATUSES
                if (hours := getattr(total, f"{status}_hours"))
            ],
            "causes": [
                (cause, *(getattr(each, f"{cause}_outages", 0) for each in (total, before)))
                for cause in Cause
            ],
            "page": by_node(selection, window, paging)
            if matching.by == "node"
            else current.page(matching.by, paging),
            "history": history_chart(selection, window, partial(_moment, matching)),
            "losses": _losses(current.page("cluster", Paging(EXPORT_BATCH)).rows, matching),
            "method": METHOD,
        }
        return render(request, "reports/report.html", context)


@page
def outages(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, OutageFilter), timezone.now()
    if "sort" not in request.GET:
        matching = matching.model_copy(update={"sort": "-start"})
    context = {
        "matching": matching,
        "outages": list_outages(matching, now, paging_of(request)),
        "months": _months(now),
        "clusters": cluster_choices(),
        "causes": list(Cause),
    }
    return render(request, "reports/outages.html", context)


def _months(now: datetime) -> dict[str, str]:
    months, first = {}, timezone.localtime(now).replace(day=1)
    for number in range(_MONTHS_OFFERED):
        key = ("this", "last")[number] if number < 2 else f"{first:%Y-%m}"
        months[key], first = f"{first:%B %Y}", month_before(first)
    return months


def _moment(matching: ReportFilter, time: datetime) -> str:
    if "/" in matching.cluster:
        return cluster_link(matching.cluster, at=time)
    return link("overview", project=matching.project, at=time)


def _losses(clusters: list[AvailabilityRow], matching: ReportFilter) -> figures.Figure:
    worst = sorted(clusters, key=lambda row: -row.out_hours)[:_WORST_CHARTED]
    bars = [
        (
            short_name(row.cluster or ""),
            [
                figures.Segment(
                    status, hours, link("outages", matching, by=None, cluster=row.cluster)
                )
                for status in OUT
                if (hours := getattr(row, f"{status}_hours"))
            ],
        )
        for row in worst
        if row.out_hours
    ]
    return figures.histogram(bars, {status: status for status in OUT}, "node-hours")
