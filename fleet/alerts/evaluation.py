"""Checks every rule, then moves its alerts on and queues their messages in one transaction."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction

from fleet.alerts.announcements import announce, restate
from fleet.alerts.judgement import Judgement, judge
from fleet.alerts.situation import Finding, Situation
from fleet.domain.alerting import Phase, Timing, next_phase
from fleet.domain.notices import AlertState
from fleet.store.models import Alert, Pulse, Rule, Silence
from fleet.store.pulses import Duty, bring_forward, record_turn
from fleet.store.snapshot import snapshot

EVERY = timedelta(seconds=15)


def evaluate(now: datetime) -> None:
    situation = Situation(now)
    with snapshot():
        silences = list(Silence.objects.filter(starts_at__lte=now, ends_at__gt=now))
        rules = Rule.objects.filter(enabled=True)
        judgements = {rule.pk: judge(rule, silences, situation) for rule in rules}
    with transaction.atomic():
        # This row's lock puts evaluations in order, and one that was overtaken is dropped.
        last = Pulse.objects.select_for_update().filter(duty=Duty.EVALUATED).first()
        if last and timedelta() < last.started_at - now < 4 * EVERY:
            return
        record_turn(Duty.EVALUATED, now)
        turns = _apply(judgements, situation)
        restate(now)
    if turns:
        bring_forward(Duty.EVALUATE, min(turns))


def _apply(judgements: dict[int, Judgement | None], situation: Situation) -> list[datetime]:
    """Returns the times at which alerts will turn, if nothing else changes."""
    now = situation.now
    # Locked first, as an edit does, so that a rule cannot be switched off under a new alert.
    rules = list(
        Rule.objects.select_for_update(no_key=True)
        .filter(enabled=True)
        .order_by("pk")
        .prefetch_related("destinations")
    )
    open_alerts: defaultdict[int | None, dict[str, Alert]] = defaultdict(dict)
    for alert in Alert.objects.select_for_update().exclude(state=AlertState.RESOLVED):
        open_alerts[alert.rule_id][alert.subject] = alert
    turns = []
    for rule in rules:
        judgement = judgements.get(rule.pk)
        if judgement is None or not judgement.is_of(rule):
            continue
        found, alerts, moved = judgement.findings, open_alerts[rule.pk], []
        for subject in sorted({*alerts, *(s for s, each in found.items() if each.holds)}):
            alert = alerts.get(subject) or _new_alert(rule, found[subject], now)
            before = vars(alert).copy()
            phase = _move(alert, rule, found.get(subject), situation)
            if phase is None:
                Alert.objects.filter(pk=alert.pk).delete()
                continue
            _mark_silenced(alert, silenced=judgement.silences(alert, situation))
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
    if not situation.watches(alert.subject):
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


def _mark_silenced(alert: Alert, *, silenced: bool) -> None:
    if alert.silenced and not silenced:
        # What still fires when a silence ends is announced, even if it was before.
        alert.notified_at = None
    alert.silenced = silenced
