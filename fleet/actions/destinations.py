from dataclasses import replace
from typing import Annotated
from uuid import uuid4

from django.conf import settings
from django.utils import timezone
from pydantic import Field

from fleet.actions.action import Input, action, audit, one_of
from fleet.alerts.announcements import enqueue
from fleet.alerts.sealing import seal
from fleet.domain.alerting import RETRY_FOR, DeliveryState
from fleet.domain.errors import UserError
from fleet.domain.notices import AlertRow, AlertState, Severity
from fleet.domain.roles import Actor, Role
from fleet.notify.kinds import KINDS, make_target
from fleet.queries.filters import Text, Title, Word
from fleet.queries.lookups import found
from fleet.store.models import Delivery, Destination, Rule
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
    """Also gives a disabled destination another chance."""
    destination, now = _enabled(_get(pk)), timezone.now()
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
    delivery, now = found(Delivery.objects.filter(pk=pk), "delivery"), timezone.now()
    _enabled(delivery.destination)
    again = {"state": DeliveryState.PENDING, "due_at": now, "expires_at": now + RETRY_FOR}
    Delivery.objects.filter(pk=pk).update(**again)
    audit(actor, "redelivered message", delivery.destination.name, delivery.summary)


def _get(pk: int) -> Destination:
    return found(Destination.objects.filter(pk=pk), "destination")


def _enabled(destination: Destination) -> Destination:
    Destination.objects.filter(pk=destination.pk).update(disabled_reason="")
    return destination
