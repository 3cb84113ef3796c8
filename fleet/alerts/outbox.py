"""Sends what is in the outbox: at least once, and in order for each destination and rule."""

import random
from datetime import datetime, timedelta
from uuid import uuid4

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from fleet.alerts.sealing import SealError, unseal
from fleet.domain.alerting import DeliveryState, retry_delay
from fleet.domain.notices import Notice
from fleet.notify.sender import Result, Verdict, send
from fleet.store.models import Delivery, Destination

SENDERS = 16
# Longer than a send can take, so it lapses only if the sender died.
LEASE = timedelta(seconds=20)

_GONE = "The receiver answered 410 Gone."


def due_deliveries(now: datetime) -> QuerySet[Delivery]:
    """One request at a time goes to a destination, so a dead one holds up only its own."""
    pending = Delivery.objects.filter(state=DeliveryState.PENDING)
    earlier = pending.filter(
        destination=OuterRef("destination"), rule_name=OuterRef("rule_name"), pk__lt=OuterRef("pk")
    )
    # Times far in the future were written before the clock stepped back.
    due = Q(due_at__lte=now) | Q(attempted_at__gt=now) | Q(created_at__gt=now, attempts=0)
    leased = Q(destination__lease_until__gt=now, destination__lease_until__lte=now + 2 * LEASE)
    return pending.filter(due, ~Exists(earlier)).exclude(leased)


def count_waiting(now: datetime) -> int:
    any_pending = Delivery.objects.filter(state=DeliveryState.PENDING).exists()
    return due_deliveries(now).values("destination").distinct().count() if any_pending else 0


def deliver_next() -> bool:
    """Make one attempt. False when nothing is due."""
    for delivery in (
        due_deliveries(timezone.now())
        .select_related("destination")
        .order_by("due_at", "pk")[:SENDERS]
    ):
        if _lease(delivery.destination):
            # Another sender may have finished it between the look and the lease.
            if Delivery.objects.filter(pk=delivery.pk, attempts=delivery.attempts).exists():
                _record(delivery, _attempt(delivery))
            leased = Destination.objects.filter(
                pk=delivery.destination_id, lease=delivery.destination.lease
            )
            leased.update(lease=None, lease_until=None)
            return True
    return False


def _lease(destination: Destination) -> bool:
    unchanged = Destination.objects.filter(pk=destination.pk, lease=destination.lease)
    destination.lease = uuid4()
    return bool(unchanged.update(lease=destination.lease, lease_until=timezone.now() + LEASE))


def _attempt(delivery: Delivery) -> Result:
    try:
        target = unseal(delivery.destination.sealed)
    except SealError as error:
        return Result(Verdict.RETRY, None, str(error), 0)
    return send(
        delivery.destination.kind,
        target,
        msgspec.convert(delivery.notice, Notice),
        allow=settings.FLEET_WEBHOOK_ALLOW,
        now=timezone.now(),
    )


@transaction.atomic
def _record(delivery: Delivery, result: Result) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery.pk)
    state = DeliveryState.FAILED
    if result.verdict is Verdict.DELIVERED:
        state = DeliveryState.DELIVERED
    elif result.verdict is Verdict.RETRY and now < delivery.expires_at:
        state = DeliveryState.PENDING
    attempts = delivery.attempts + 1
    # A sender that outlived its lease must not undo what its successor recorded.
    row.filter(attempts=delivery.attempts).update(
        state=state,
        attempts=attempts,
        attempted_at=now,
        due_at=now + retry_delay(attempts, result.retry_after, random.random()),
        status=result.status,
        reply=result.reply,
    )
    if delivery.routine:
        row.delete()
    if result.verdict is Verdict.GONE:
        Destination.objects.filter(pk=delivery.destination_id).update(disabled_reason=_GONE)
        waiting = delivery.destination.deliveries.filter(state=DeliveryState.PENDING)
        waiting.update(state=DeliveryState.FAILED, reply=_GONE)
