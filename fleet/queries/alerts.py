"""Alerts, rules, silences, destinations and deliveries, as pages and REST show them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.conf import settings
from django.db.models import Count, OuterRef, Q, Subquery

from fleet.domain.alerting import DeliveryState
from fleet.domain.notices import AlertRow, AlertState, Severity
from fleet.queries.filters import Filter, Project, RowId, Several, Text, is_named
from fleet.queries.lookups import copied, found
from fleet.queries.paging import Page, Paging, page_of_query
from fleet.store.models import Alert, Delivery, Destination, Rule, Silence


class AlertFilter(Filter):
    state: Annotated[tuple[AlertState, ...], Several] = ()
    severity: Annotated[tuple[Severity, ...], Several] = ()
    project: Project = ""
    cluster: Text = ""
    rule: Text = ""


class DeliveryFilter(Filter):
    destination: RowId | None = None
    state: Annotated[tuple[DeliveryState, ...], Several] = ()


@dataclass(slots=True)
class RuleRow:
    id: int
    name: str
    condition: str
    threshold: float
    severity: Severity
    project: str
    cluster: str
    label: str
    nodeset: str
    ignore_expected: bool
    for_seconds: int
    keep_firing_seconds: int
    remind_seconds: int
    enabled: bool
    destinations: list[int]


@dataclass(slots=True)
class SilenceRow:
    id: int
    state: str
    """`scheduled`, `active` or `ended`."""
    maintenance: bool
    project: str
    cluster: str
    label: str
    nodeset: str
    rule: str | None
    starts_at: datetime
    ends_at: datetime
    author: str
    comment: str


@dataclass(slots=True)
class DestinationRow:
    """Never holds the URL, all of which is a secret."""

    id: int
    name: str
    kind: str
    disabled_reason: str
    rules: int
    last_attempt: DeliveryState | None


@dataclass(slots=True)
class DeliveryRow:
    id: int
    destination: str
    rule: str
    summary: str
    state: DeliveryState
    created_at: datetime
    attempts: int
    attempted_at: datetime | None
    next_attempt_at: datetime | None
    status: int | None
    reply: str


def alert_row(alert: Alert) -> AlertRow:
    return copied(
        AlertRow,
        alert,
        key=alert.key.hex,
        rule=alert.rule_name,
        severity=Severity(alert.severity),
        state=AlertState(alert.state),
        cluster=alert.cluster or None,
        url=f"{settings.FLEET_LINK_BASE}/alerts/{alert.pk}",
    )


def get_alert(pk: int) -> Alert:
    return found(Alert.objects.filter(pk=pk), "alert")


def list_alerts(matching: AlertFilter, now: datetime, paging: Paging) -> Page[AlertRow]:
    """Newest first."""
    given = {
        "state__in": matching.state,
        "severity__in": matching.severity,
        "project": matching.project,
        "rule_name__iexact": matching.rule,
    }
    alerts = Alert.objects.filter(
        is_named("cluster", matching.cluster), **{k: v for k, v in given.items() if v}
    )
    return page_of_query(alerts, ["-id"], paging).map(alert_row)


def most_urgent(project: str, limit: int) -> list[AlertRow]:
    """Firing alerts: those that nobody has taken in hand first, then by severity and age."""
    firing = Alert.objects.filter(Q(project=project) if project else Q(), state=AlertState.FIRING)
    in_hand = Q(silenced=True) | ~Q(acknowledged_by="")
    ordered = firing.annotate(in_hand=in_hand).order_by("in_hand", "severity", "-fired_at", "pk")
    return [alert_row(alert) for alert in ordered[:limit]]


def count_firing(project: str = "") -> dict[str, int]:
    firing = Alert.objects.filter(Q(project=project) if project else Q(), state=AlertState.FIRING)
    return dict(firing.values_list("severity").annotate(Count("pk")))


def get_rule(pk: int) -> RuleRow:
    return rule_row(found(Rule.objects.filter(pk=pk), "rule"))


def rule_row(rule: Rule) -> RuleRow:
    return copied(RuleRow, rule, destinations=sorted(each.pk for each in rule.destinations.all()))


def list_rules(matching: Filter, now: datetime, paging: Paging) -> Page[RuleRow]:
    return page_of_query(Rule.objects.prefetch_related("destinations"), ["id"], paging).map(
        rule_row
    )


def silence_row(silence: Silence, now: datetime) -> SilenceRow:
    state = (
        "ended" if silence.ends_at <= now else "active" if silence.starts_at <= now else "scheduled"
    )
    return copied(
        SilenceRow, silence, state=state, rule=silence.rule.name if silence.rule else None
    )


def list_silences(matching: Filter, now: datetime, paging: Paging) -> Page[SilenceRow]:
    page = page_of_query(Silence.objects.select_related("rule"), ["-ends_at", "-id"], paging)
    return page.map(lambda silence: silence_row(silence, now))


def list_destinations(matching: Filter, now: datetime, paging: Paging) -> Page[DestinationRow]:
    tried = Delivery.objects.filter(destination=OuterRef("pk"), attempts__gt=0).order_by("-pk")
    destinations = Destination.objects.annotate(
        rule_count=Count("rules"), last_attempt=Subquery(tried.values("state")[:1])
    )
    page = page_of_query(destinations, ["id"], paging)
    return page.map(lambda each: copied(DestinationRow, each, rules=each.rule_count))


def list_deliveries(matching: DeliveryFilter, now: datetime, paging: Paging) -> Page[DeliveryRow]:
    """Newest first."""
    given = {"destination": matching.destination, "state__in": matching.state}
    deliveries = Delivery.objects.filter(routine=False, **{k: v for k, v in given.items() if v})
    return page_of_query(
        deliveries.select_related("destination").defer("notice"), ["-id"], paging
    ).map(
        lambda each: copied(
            DeliveryRow,
            each,
            destination=each.destination.name,
            rule=each.rule_name,
            next_attempt_at=each.due_at if each.state == DeliveryState.PENDING else None,
        )
    )
