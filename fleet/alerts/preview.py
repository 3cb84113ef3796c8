"""How often a node rule would have fired, going by the stored history."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from operator import itemgetter

from fleet.alerts.conditions import CONDITIONS
from fleet.alerts.conditions.node_check import NodeCheck, Truths, in_step
from fleet.alerts.situation import Situation
from fleet.domain.alerting import Phase, next_phase
from fleet.domain.notices import AlertState
from fleet.domain.time import from_ms, to_ms
from fleet.queries.lookback import staleness
from fleet.store.models import Rule

PERIOD = timedelta(days=30)

_Turn = tuple[datetime, bool | None]


@dataclass(frozen=True)
class Episode:
    subject: str
    start: datetime
    end: datetime


def preview(rule: Rule, now: datetime) -> list[Episode] | None:
    """Newest first, or None for another kind of rule. Shares are of each cluster's present size."""
    check = CONDITIONS[rule.condition].check
    if not isinstance(check, NodeCheck):
        return None
    since = to_ms(now - PERIOD)
    episodes = [
        Episode(subject.label, start, end)
        for subject, truths in check.history(rule, Situation(now), since)
        for start, end in _firing(
            rule, _turns(truths, staleness(subject.cluster, since), since, to_ms(now)), now
        )
    ]
    return sorted(episodes, key=lambda episode: episode.start, reverse=True)


def _turns(truths: Truths, stale: Truths, since: int, until: int) -> Iterator[_Turn]:
    """Each moment of the period at which the condition turns true, false or unknown."""
    steps = {
        max(time, since): None if is_stale else bool(holds)
        for time, holds, is_stale in in_step(truths, stale)
        if time <= until
    }
    for holds, run in groupby(steps.items(), itemgetter(1)):
        yield from_ms(int(next(run)[0])), holds


def _firing(
    rule: Rule, turns: Iterator[_Turn], now: datetime
) -> Iterator[tuple[datetime, datetime]]:
    phase: Phase | None = None
    fired = None
    for (since, holds), (until, _) in pairwise([*turns, (now + timedelta.resolution, None)]):
        moment: datetime | None = since
        while moment and moment < until:
            phase = next_phase(phase, holds, rule.timing, moment)
            if phase and phase.state is AlertState.FIRING:
                fired = fired or moment
            elif fired:
                yield fired, moment
                phase = fired = None
            moment = phase.turns_at(rule.timing) if phase else None
    if fired:
        yield fired, now
