from collections import Counter
from datetime import datetime, time, timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.charts import figures
from fleet.domain.backups import BackupState
from fleet.domain.feeds import FeedKind
from fleet.queries.backups import (
    BackupFilter,
    at_risk,
    by_risk,
    calendar,
    matching_backups,
    risk_order,
)
from fleet.queries.filters import Moment
from fleet.queries.jobs import OPEN, JobFilter, list_jobs
from fleet.queries.ledger import Ledger
from fleet.queries.lustre import ExportFilter, get_lustre, list_exports
from fleet.queries.paging import Paging, page_of_rows
from fleet.queries.sources import troubles
from fleet.web.pages import filter_of, page, paging_of

_DAYS_BEFORE_TODAY = 3
_EXPORT_COLOURS = {"succeeded": "busy", "failed": "down", "cancelled": "drained", "running": "idle"}
_GIB = 2**30
_FEEDS = (FeedKind.TRAINING_CLUSTERS, FeedKind.LUSTRE_INSTANCES, FeedKind.LUSTRE_OPERATIONS)


class BackupView(BackupFilter):
    week: Moment | None = None


@page
def backups(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, BackupView), timezone.now()
    today, zone = timezone.localdate(), timezone.get_current_timezone()
    first_day = (
        timezone.localdate(matching.week)
        if matching.week
        else today - timedelta(_DAYS_BEFORE_TODAY)
    )
    ledger = Ledger(now, datetime.combine(first_day - timedelta(1), time(), zone))
    in_scope = matching_backups(matching.model_copy(update={"state": ()}), ledger)
    rows = [row for row in in_scope if not matching.state or row.state in matching.state]
    states = Counter(row.state for row in in_scope)
    context = {
        "matching": matching,
        "page": page_of_rows(rows, risk_order, paging_of(request)),
        "states": [(state, states[state]) for state in BackupState if states[state]],
        "at_risk": at_risk(rows),
        "calendar": calendar(ledger, rows, first_day, zone),
        "today": today,
        "week_before": (first_day - timedelta(7)).isoformat(),
        "week_after": (first_day + timedelta(7)).isoformat(),
        "troubles": troubles(now, *_FEEDS, project=matching.project),
    }
    return render(request, "backups/backups.html", context)


@page
def lustre(request: HttpRequest, pk: int) -> HttpResponse:
    now = timezone.now()
    instance = get_lustre(pk, now)
    ledger = Ledger(now)
    exports = ExportFilter(lustre=instance.name)
    shown = list_exports(exports, now, paging_of(request))
    points = [
        (row.started_at, figures.Segment(row.state, row.bytes_copied / _GIB, f"#export-{number}"))
        for number, row in enumerate(shown.rows, 1)
    ]
    open_jobs = JobFilter(lustre=instance.name, state=(OPEN,))
    context = {
        "instance": instance,
        "backups": by_risk(matching_backups(BackupFilter(lustre=instance.name), ledger)),
        "mounted_by": ledger.mounted_by.get(instance.name, {}),
        "export_filter": exports,
        "page": shown,
        "chart": figures.columns(points, _EXPORT_COLOURS, "GiB", timezone.get_current_timezone()),
        "open_jobs": open_jobs,
        "jobs": list_jobs(open_jobs, now, Paging(20)),
        "troubles": troubles(now, *_FEEDS, FeedKind.JOBS, project=instance.project),
    }
    return render(request, "backups/lustre.html", context)
