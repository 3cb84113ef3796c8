from dataclasses import replace
from typing import Annotated
from uuid import uuid4

from django.conf import settings
from django.utils import timezone
from pydantic import Field

from fleet.actions.action import Input, action, audit, one_of
from fleet.alerts.announcements import enqueue, retell
from fleet.alerts.sealing import seal
from fleet.domain.alerting import RETRY_FOR, DeliveryState
from fleet.domain.errors import UserError
from fleet.domain.notices import AlertRow, AlertState, Severity
from fleet.domain.roles import Actor, Role
from fleet.notify.kinds import KINDS, make_target
from fleet.queries.filters import Text, Title, Word
from fleet.queries.lookups import found
from fleet.store.models import Alert, Delivery, Destination, Rule
from fleet.store.pulses import evaluate_soon


class DestinationInput(Input):
    name: Title
    kind: Annotated[Word, one_of(KINDS)] = Field(json_schema_extra={"enum": [*KINDS]})
    url: Text = ""
    routing_key: Text = Field("", description="For PagerDuty.")
    default_rules: bool = Field(True, description="Whether it receives the default rules.")


@action(Role.ADMIN)
def create_destination(actor: Actor, given: DestinationInput) -> tuple[Destination, str | None]:
    """Also returns its signing secret, which is never shown again."""
    if Destination.objects.filter(name=given.name).exists():
        raise UserError(f"A destination named “{given.name}” exists already.")
    target = make_target(given.kind, given.url, given.routing_key, settings.FLEET_WEBHOOK_ALLOW)
    destination = Destination.objects.create(name=given.name, kind=given.kind, sealed=seal(target))
    if given.default_rules:
        destination.rules.set(Rule.objects.filter(is_default=True))
    audit(actor, "created destination", destination.name, destination.kind)
    evaluate_soon()
    return destination, target.secret if KINDS[given.kind].signs else None


@action(Role.ADMIN)
def delete_destination(actor: Actor, pk: int) -> None:
    destination = _get(pk)
    destination.delete()
    audit(actor, "deleted destination", destination.name)


@action(Role.ADMIN)
def send_test(actor: Actor, pk: int) -> None:
    """Also retries what is waiting, and gives a disabled destination another chance."""
    destination, now = _get(pk), timezone.now()
    if destination.disabled_reason:
        # Locked, so that none is announced as resolved first.
        firing = Alert.objects.select_for_update().filter(state=AlertState.FIRING, silenced=False)
        retell(destination, firing, now)
        Destination.objects.filter(pk=pk).update(disabled_reason="")
    destination.deliveries.filter(state=DeliveryState.PENDING).update(due_at=now)
    alert = AlertRow(
        id=0,
        key=uuid4().hex,
        rule="Test",
        condition="test",
        severity=Severity.WARNING,
        state=AlertState.FIRING,
        subject="test",
        summary=f"{actor.name} is testing the destination “{destination.name}”. Nothing is wrong.",
        project="",
        cluster=None,
        url=f"{settings.FLEET_LINK_BASE}/alerts",
        started_at=now,
        fired_at=now,
        resolved_at=None,
    )
    enqueue(destination, [alert], now)
    if KINDS[destination.kind].opens_incidents:
        enqueue(destination, [replace(alert, state=AlertState.RESOLVED, resolved_at=now)], now)
    audit(actor, "tested destination", destination.name)


@action(Role.ADMIN)
def redeliver(actor: Actor, pk: int) -> None:
    """If its alerts have resolved since, the messages that said so follow it."""
    delivery, now = found(Delivery.objects.filter(pk=pk), "delivery"), timezone.now()
    if delivery.destination.disabled_reason:
        raise UserError("That destination is disabled. Send it a test first.")
    again = Delivery.objects.filter(pk__in=[pk, *_resolutions(delivery)])
    again.update(state=DeliveryState.PENDING, due_at=now, expires_at=now + RETRY_FOR)
    audit(actor, "redelivered message", delivery.destination.name, delivery.summary)


def _get(pk: int) -> Destination:
    return found(Destination.objects.filter(pk=pk), "destination")


def _resolutions(delivery: Delivery) -> list[int]:
    keys = {alert["key"] for alert in delivery.notice["alerts"]}
    later = delivery.destination.deliveries.filter(
        pk__gt=delivery.pk,
        rule_name=delivery.rule_name,
        notice__alerts__0__state=AlertState.RESOLVED.value,
    )
    return [
        pk
        for pk, notice in later.values_list("pk", "notice").iterator()
        if any(alert["key"] in keys for alert in notice["alerts"])
    ]
