from datetime import datetime, timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from fleet.domain.time import from_ms
from fleet.queries.changes import ChangeFilter, ChangeKind, hand_over_note, list_changes
from fleet.queries.clusters import cluster_choices
from fleet.queries.paging import every_row
from fleet.queries.selection import GroupFilter, select
from fleet.web.pages import filter_of, page

_FRIDAY, _EVENING = 4, 17
# Of a hostlist, which must fit in the request line of a link to its nodes.
_LONGEST_LINK = 1500


@page
def changes(request: HttpRequest) -> HttpResponse:
    matching, now = filter_of(request, ChangeFilter), timezone.now()
    start, end = map(timezone.localtime, matching.moments(now))
    rows = every_row(list_changes, matching, now)
    # A section shows only its first rows, so the largest losses must lead.
    largest_first = sorted(rows, key=lambda row: -(row.nodes or 0))
    sections = [(kind, [row for row in largest_first if row.kind is kind]) for kind in ChangeKind]
    scope = GroupFilter(**matching.model_dump(exclude={"start", "end"}))
    context = {
        "matching": matching,
        "start": start,
        "end": end,
        "history_start": from_ms(select(scope, now).history[0]),
        "presets": _presets(timezone.localtime(now)),
        "clusters": cluster_choices(),
        "sections": [
            (kind, own, sum(row.nodes or 0 for row in own)) for kind, own in sections if own
        ],
        "longest_link": _LONGEST_LINK,
        "note": hand_over_note(rows, start, end),
    }
    return render(request, "investigation/changes.html", context)


def _presets(now: datetime) -> dict[str, datetime | None]:
    hour = now.replace(minute=0, second=0, microsecond=0)
    friday = hour.replace(hour=_EVENING) - timedelta(days=(now.weekday() - _FRIDAY) % 7)
    return {
        "8 hours": hour - timedelta(hours=8),
        "24 hours": None,
        "Since Friday": friday if friday < now else friday - timedelta(days=7),
        "7 days": hour - timedelta(days=7),
    }
