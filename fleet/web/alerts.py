from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from fleet.actions import rules, silences
from fleet.auth.requests import actor_of
from fleet.domain.notices import AlertState
from fleet.queries.alerts import (
    AlertFilter,
    alert_row,
    get_alert,
    list_alerts,
    list_rules,
    list_silences,
)
from fleet.queries.clusters import cluster_choices
from fleet.queries.filters import Filter
from fleet.queries.incidents import IncidentFilter, list_incidents
from fleet.queries.nodes import NodeFilter
from fleet.queries.out_nodes import list_out_by_reason
from fleet.queries.paging import Paging, every_row
from fleet.queries.search import locate
from fleet.queries.sources import watched_projects
from fleet.web.pages import ROWS_PER_PAGE, button, filter_of, form, page, paging_of, posted

_LEAD_UP = timedelta(hours=1)
_LENGTHS = {
    1: "1 hour",
    2: "2 hours",
    4: "4 hours",
    8: "8 hours",
    24: "1 day",
    72: "3 days",
    168: "1 week",
}


@page
def alerts(request: HttpRequest) -> HttpResponse:
    matching = filter_of(request, AlertFilter)
    if not matching.state:
        matching = matching.model_copy(update={"state": (AlertState.FIRING,)})
    context = {
        "matching": matching,
        "page": list_alerts(matching, timezone.now(), paging_of(request)),
        "states": [AlertState.FIRING, AlertState.PENDING, AlertState.RESOLVED],
    }
    return render(request, "alerts/list.html", context)


@page
def alert(request: HttpRequest, pk: int) -> HttpResponse:
    found, now = get_alert(pk), timezone.now()
    located = locate(found.subject)
    context: dict[str, object] = {
        "alert": alert_row(found),
        "rule_id": found.rule_id,
        "subject_kind": located and located[0],
        "subject_link": located and reverse(located[0], args=[located[1]]),
    }
    if found.cluster and found.subject.startswith(found.cluster):
        during = IncidentFilter(
            cluster=found.cluster, start=found.started_at - _LEAD_UP, end=found.resolved_at
        )
        context["during"] = during
        context["incidents"] = list_incidents(during, now, Paging(5))
        if not found.resolved_at:
            # The newest reason comes last, and is most likely what the alert is about.
            nodes = context["out_filter"] = NodeFilter(cluster=found.cluster)
            context["out"] = list_out_by_reason(nodes, now, Paging(ROWS_PER_PAGE))
    return render(request, "alerts/alert.html", context)


@button(rules.acknowledge)
def acknowledge(request: HttpRequest, pk: int) -> str:
    rules.acknowledge(actor_of(request), pk)
    return "Acknowledged. There will be no more reminders."


@page
def silence_list(request: HttpRequest) -> HttpResponse:
    context = {"page": list_silences(Filter(), timezone.now(), paging_of(request))}
    return render(request, "alerts/silences.html", context)


def scope_choices() -> dict[str, object]:
    return {"projects": watched_projects(), "clusters": cluster_choices()}


def _silence_form(request: HttpRequest) -> dict[str, object]:
    names = {rule.id: rule.name for rule in every_row(list_rules, Filter(), timezone.now())}
    return {**scope_choices(), "rules": names, "lengths": _LENGTHS, "values": {"hours": 2}}


@form(silences.create_silence, "alerts/silence.html", _silence_form)
def add_silence(request: HttpRequest) -> HttpResponse:
    silences.create_silence(actor_of(request), silences.SilenceInput.parse(posted(request)))
    messages.success(request, "Saved. Whatever still fires when it ends will be announced.")
    return redirect("silences")


@button(silences.end_silence)
def end_silence(request: HttpRequest, pk: int) -> str:
    silences.end_silence(actor_of(request), pk)
    return "Done. Whatever still fires is announced now."
