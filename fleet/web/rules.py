from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from fleet.actions.rules import RuleInput, delete_rule, save_rule
from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.preview import preview
from fleet.auth.requests import actor_of
from fleet.domain import scopes
from fleet.domain.errors import UserError
from fleet.domain.notices import Severity
from fleet.domain.wording import duration
from fleet.queries.alerts import get_rule, list_destinations, list_rules
from fleet.queries.filters import Filter
from fleet.queries.paging import every_row
from fleet.store.snapshot import snapshot
from fleet.web.alerts import scope_choices
from fleet.web.pages import button, form, needs, page, paging_of, posted

_DELAYS = [60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 45, 60, 120, 240, 720, 1440)]


@page
def rules(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    names = {each.id: each.name for each in every_row(list_destinations, Filter(), now)}
    shown = list_rules(Filter(), now, paging_of(request))
    described = [
        (
            rule,
            CONDITIONS[rule.condition].describe(rule.threshold),
            scopes.describe(rule),
            [names[pk] for pk in rule.destinations],
        )
        for rule in shown.rows
    ]
    return render(
        request,
        "alerts/rules.html",
        {"page": shown, "rules": described, "has_destinations": bool(names)},
    )


def _rule_form(request: HttpRequest, pk: int | None = None) -> dict[str, Any]:
    destinations = every_row(list_destinations, Filter(), timezone.now())
    new = {
        "enabled": True,
        "ignore_expected": True,
        "destinations": [each.id for each in destinations],
    }
    values: dict[str, Any] = asdict(get_rule(pk)) if pk else new
    chosen = (
        request.POST.getlist("destinations") if request.POST else map(str, values["destinations"])
    )
    return {
        **scope_choices(),
        "pk": pk,
        "values": values,
        "conditions": {name: each.describe("N") for name, each in CONDITIONS.items()},
        "severities": [Severity.WARNING, Severity.CRITICAL],
        "waits": _delays("No time", values.get("for_seconds")),
        "keeps": _delays("No time", values.get("keep_firing_seconds")),
        "reminders": _delays("Never", values.get("remind_seconds")),
        "destinations": destinations,
        "chosen": {int(each) for each in chosen if each.isdecimal()},
    }


def _delays(none: str, stored: int | None) -> dict[int, str]:
    """REST takes any number of seconds, so the stored one may not be among the usual."""
    labels = {0: none} | {each: duration(timedelta(seconds=each)) for each in _DELAYS}
    if stored and stored not in labels:
        labels[stored] = f"{stored:,} s"
    return dict(sorted(labels.items()))


def _given(request: HttpRequest, **defaults: str) -> RuleInput:
    return RuleInput.parse({"enabled": False, **defaults, **posted(request)})


@form(save_rule, "alerts/rule.html", _rule_form)
def rule(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    saved = save_rule(actor_of(request), _given(request), pk)
    messages.success(request, f"Saved “{saved.name}”.")
    return redirect("rules")


@needs(save_rule.role)
@require_POST
@snapshot()
def rule_preview(request: HttpRequest) -> HttpResponse:
    try:
        draft = _given(request, name="Draft").as_rule()
    except UserError as error:
        return render(request, "alerts/preview.html", {"problem": str(error)})
    episodes = preview(draft, timezone.now())
    context = {
        "meaning": CONDITIONS[draft.condition].describe(draft.threshold),
        "episodes": episodes,
        "firing_time": sum((each.end - each.start for each in episodes or []), timedelta()),
    }
    return render(request, "alerts/preview.html", context)


@button(delete_rule)
def delete(request: HttpRequest, pk: int) -> str:
    delete_rule(actor_of(request), pk)
    return "Deleted the rule."
