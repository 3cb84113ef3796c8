"""Decides who is told what, and puts it in the outbox."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import uuid4

from django.db.models import Q

from fleet.domain.alerting import RETRY_FOR, DeliveryState
from fleet.domain.notices import AlertRow, AlertState, Notice
from fleet.domain.wording import clipped
from fleet.notify.kinds import KINDS
from fleet.queries.alerts import alert_row
from fleet.store.models import Alert, Delivery, Destination, Rule


def announce(rule: Rule, alerts: Sequence[Alert], now: datetime) -> None:
    """Alerts of a rule that change together share a message."""
    announce_resolved([alert for alert in alerts if alert.state == AlertState.RESOLVED], now)
    # An alert that is only being kept firing has nothing to wake anyone for.
    audible = [
        alert
        for alert in alerts
        if alert.state == AlertState.FIRING and not (alert.silenced or alert.turning_since)
    ]
    repeats = [alert for alert in audible if _is_due_again(rule, alert, now)]
    told = {alert for alert in repeats if alert.told}
    for destination in rule.destinations.all():
        if destination.disabled_reason:
            continue
        again = [alert for alert in repeats if destination.pk in alert.told]
        news = [alert for alert in audible if destination.pk not in alert.told]
        enqueue(destination, list(map(alert_row, news)), now)
        enqueue(destination, list(map(alert_row, again)), now, reminder=True)
        for alert in news:
            alert.told = [*alert.told, destination.pk]
        told.update(news)
    for alert in told:
        alert.notified_at = now
        alert.save(update_fields=["told", "notified_at"])


def announce_resolved(alerts: Sequence[Alert], now: datetime) -> None:
    """Whoever heard it fire hears this, silenced or not, or their incident would stay open."""
    for destination in Destination.objects.filter(
        pk__in=[pk for alert in alerts for pk in alert.told], disabled_reason=""
    ):
        enqueue(
            destination, [alert_row(each) for each in alerts if destination.pk in each.told], now
        )


def close_alerts(rule: Rule, now: datetime) -> None:
    """For a rule that is deleted, switched off or given another meaning."""
    rule.alerts.filter(state=AlertState.PENDING).delete()
    firing = list(rule.alerts.select_for_update().filter(state=AlertState.FIRING))
    for alert in firing:
        alert.state, alert.resolved_at = AlertState.RESOLVED, now
        alert.save(update_fields=["state", "resolved_at"])
    announce_resolved(firing, now)


def restate(now: datetime) -> None:
    """Alertmanager holds state rather than events, and forgets an alert that is not repeated."""
    for kind, each in KINDS.items():
        if each.resend_every is None:
            continue
        recently = Q(resent_at__gt=now - each.resend_every, resent_at__lte=now)
        for destination in Destination.objects.filter(kind=kind, disabled_reason="").exclude(
            recently
        ):
            Destination.objects.filter(pk=destination.pk).update(resent_at=now)
            destination.deliveries.filter(routine=True).delete()
            firing = Alert.objects.filter(state=AlertState.FIRING).exclude(notified_at=now)
            retell(destination, firing, now, routine=True)


def retell(
    destination: Destination, firing: Iterable[Alert], now: datetime, *, routine: bool = False
) -> None:
    """Those of these alerts that were announced to it before."""
    by_rule: dict[str, list[AlertRow]] = {}
    for alert in firing:
        if destination.pk in alert.told:
            by_rule.setdefault(alert.rule_name, []).append(alert_row(alert))
    for rows in by_rule.values():
        enqueue(destination, rows, now, routine=routine)


def enqueue(
    destination: Destination,
    alerts: Sequence[AlertRow],
    now: datetime,
    *,
    reminder: bool = False,
    routine: bool = False,
) -> None:
    for batch in KINDS[destination.kind].batches(alerts) if alerts else []:
        first, others = batch[0], len(batch) - 1
        Delivery.objects.create(
            destination=destination,
            rule_name=first.rule,
            summary=clipped(f"{first.state.capitalize()}: {first.summary}", 300)
            + (f" (and {others} more)" if others else ""),
            notice=Notice(f"msg_{uuid4().hex}", now, batch, reminder),
            routine=routine,
            state=DeliveryState.PENDING,
            created_at=now,
            due_at=now,
            expires_at=now if routine else now + RETRY_FOR,
        )


def _is_due_again(rule: Rule, alert: Alert, now: datetime) -> bool:
    if alert.acknowledged_by:
        return False
    if alert.notified_at is None:
        return True
    return 0 < rule.remind_seconds <= (now - alert.notified_at).total_seconds()
