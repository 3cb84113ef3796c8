"""How often a rule that counts outages would have fired, going by the stored outages."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.conditions.outages import OutageCount
from fleet.alerts.conditions.subjects import Subject, relevant, subjects
from fleet.alerts.situation import Situation
from fleet.domain.alerting import Phase, next_phase
from fleet.domain.notices import AlertState
from fleet.domain.time import from_ms, to_ms
from fleet.queries.outages import Spell, spells
from fleet.store.models import Rule

PERIOD = timedelta(days=30)


@dataclass(frozen=True)
class Episode:
    subject: str
    start: datetime
    end: datetime


def preview(rule: Rule, now: datetime) -> list[Episode] | None:
    """Newest first, or None for another kind of rule. Shares are of each cluster's present size."""
    count = CONDITIONS[rule.condition].check
    if not isinstance(count, OutageCount):
        return None
    situation = Situation(now)
    by_cluster = defaultdict(list)
    for spell in spells(situation.selection, to_ms(now - PERIOD)):
        by_cluster[spell.cluster].append(spell)
    episodes = [
        episode
        for subject in subjects(rule, situation)
        for episode in _episodes(
            rule, subject, _truths(count, rule, subject, by_cluster[subject.cluster.pk], now), now
        )
    ]
    return sorted(episodes, key=lambda episode: episode.start, reverse=True)


def _truths(
    count: OutageCount, rule: Rule, subject: Subject, outages: list[Spell], now: datetime
) -> Iterator[tuple[datetime, bool]]:
    """Each moment at which the condition turns true or false."""
    changes: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for spell in relevant(rule, subject, outages):
        start, end = count.counts_during(spell, rule.threshold)
        start, end = max(start, to_ms(now - PERIOD)), min(end, to_ms(now) + 1)
        if start < end:
            changes[int(start)].append((spell.node, 1))
            changes[int(end)].append((spell.node, -1))
    counting: Counter[str] = Counter()
    needed, held = count.enough(rule, subject.size), False
    for time in sorted(changes):
        for node, change in changes[time]:
            counting[node] += change
            if not counting[node]:
                del counting[node]
        if held != (len(counting) >= needed):
            held = not held
            yield from_ms(time), held


def _episodes(
    rule: Rule, subject: Subject, truths: Iterator[tuple[datetime, bool]], now: datetime
) -> Iterator[Episode]:
    phase: Phase | None = None
    fired = None
    for (since, holds), (until, _) in pairwise([*truths, (now, False)]):
        moment: datetime | None = since
        while moment and moment <= min(until, now):
            phase = next_phase(phase, holds, rule.timing, moment)
            if phase and phase.state is AlertState.FIRING:
                fired = fired or moment
            elif fired:
                yield Episode(subject.label, fired, moment)
                phase = fired = None
            moment = phase.turns_at(rule.timing) if phase else None
    if fired:
        yield Episode(subject.label, fired, now)
