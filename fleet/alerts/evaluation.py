"""Checks every rule, then moves its alerts on and queues their messages in one transaction."""

import logging
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction

from fleet.alerts.announcements import announce, restate
from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.situation import Finding, Situation
from fleet.domain.alerting import Phase, Timing, next_phase
from fleet.domain.names import name_part
from fleet.domain.notices import AlertState
from fleet.domain.scopes import covers_nodeset
from fleet.store.models import Alert, Pulse, Rule, Silence
from fleet.store.pulses import Duty, bring_forward, record_turn
from fleet.store.snapshot import snapshot

EVERY = timedelta(seconds=15)

logger = logging.getLogger(__name__)


def evaluate(now: datetime) -> None:
    situation = Situation(now)
    with snapshot():
        rules = Rule.objects.filter(enabled=True)
        findings = {rule.pk: _check(rule, situation) for rule in rules}
    with transaction.atomic():
        # This row's lock puts evaluations in order, and one that was overtaken is dropped.
        last = Pulse.objects.select_for_update().filter(duty=Duty.EVALUATED).first()
        if last and timedelta() < last.started_at - now < 4 * EVERY:
            return
        record_turn(Duty.EVALUATED, now)
        turns = _apply(findings, situation)
        restate(now)
    if turns:
        bring_forward(Duty.EVALUATE, min(turns))


def _check(rule: Rule, situation: Situation) -> dict[str, Finding] | None:
    """None if the check itself broke, which leaves the rule's alerts as they are."""
    try:
        findings = [
            finding
            for finding in CONDITIONS[rule.condition].check(rule, situation)
            if situation.in_scope(rule, finding.project, finding.cluster)
        ]
    except Exception:
        logger.exception("A rule could not be checked", extra={"rule": rule.name})
        return None
    # Where two findings share a subject, true outweighs unknown.
    return {each.subject: each for each in sorted(findings, key=lambda each: bool(each.summary))}


def _apply(findings: dict[int, dict[str, Finding] | None], situation: Situation) -> list[datetime]:
    """Returns the times at which alerts will turn, if nothing else changes."""
    now = situation.now
    silences = list(Silence.objects.filter(starts_at__lte=now, ends_at__gt=now))
    open_alerts: defaultdict[int | None, dict[str, Alert]] = defaultdict(dict)
    for alert in Alert.objects.select_for_update().exclude(state=AlertState.RESOLVED):
        open_alerts[alert.rule_id][alert.subject] = alert
    turns = []
    for rule in Rule.objects.filter(enabled=True).prefetch_related("destinations"):
        found, alerts = findings.get(rule.pk), open_alerts[rule.pk]
        if found is None:
            continue
        moved = []
        for subject in sorted({*alerts, *(s for s, each in found.items() if each.summary)}):
            alert = alerts.get(subject) or _new_alert(rule, found[subject], now)
            before = vars(alert).copy()
            phase = _move(alert, rule, found.get(subject), situation)
            if phase is None:
                Alert.objects.filter(pk=alert.pk).delete()
                continue
            _mark_silenced(alert, silences, situation)
            if not alert.pk or vars(alert) != before:
                alert.save()
            moved.append(alert)
            turns.append(phase.turns_at(rule.timing))
        announce(rule, moved, now)
    return [turn for turn in turns if turn]


def _new_alert(rule: Rule, finding: Finding, now: datetime) -> Alert:
    return Alert(
        rule=rule,
        rule_name=rule.name,
        condition=rule.condition,
        severity=rule.severity,
        subject=finding.subject,
        project=finding.project,
        cluster=finding.cluster,
        state=AlertState.PENDING,
        started_at=now,
    )


def _move(alert: Alert, rule: Rule, finding: Finding | None, situation: Situation) -> Phase | None:
    holds = finding.holds if finding else False
    timing, now = rule.timing, situation.now
    if alert.project not in situation.sources:
        holds, timing = False, Timing(timedelta(), timedelta())
    phase = next_phase(Phase(AlertState(alert.state), alert.turning_since), holds, timing, now)
    if phase:
        alert.state, alert.turning_since = phase.state, phase.turning_since
        alert.summary = finding.summary if finding and finding.summary else alert.summary
        if phase.state is AlertState.FIRING:
            alert.fired_at = alert.fired_at or now
        elif phase.state is AlertState.RESOLVED:
            alert.resolved_at = now
    return phase


def _mark_silenced(alert: Alert, silences: list[Silence], situation: Situation) -> None:
    silenced = any(
        silence.rule_id in (None, alert.rule_id)
        and situation.in_scope(silence, alert.project, alert.cluster)
        and covers_nodeset(silence, name_part(alert.subject, "nodesets"))
        for silence in silences
    )
    if alert.silenced and not silenced and not alert.acknowledged_by:
        # What still fires when a silence ends is announced, even if it was before.
        alert.notified_at = None
    alert.silenced = silenced
