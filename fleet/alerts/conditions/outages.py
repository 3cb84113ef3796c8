"""Conditions that count outages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil, inf

from fleet.alerts.conditions.node_check import NodeCheck, Truths, at_least
from fleet.alerts.conditions.subjects import Subject, particulars, relevant, share, subjects
from fleet.alerts.situation import BURST, Finding, Situation
from fleet.domain.time import HOUR
from fleet.queries.outages import Spell
from fleet.store.models import Rule


@dataclass(frozen=True)
class OutageCount(NodeCheck):
    counts_during: Callable[[Spell, float], tuple[float, float]]
    """The time in which an outage counts, given the rule's threshold."""
    needed: Callable[[float, int], float]
    """How many nodes must count, given the threshold and the number of nodes."""
    headline: str

    def enough(self, rule: Rule, size: int) -> int:
        return max(1, ceil(self.needed(rule.threshold, size)))

    def __call__(self, rule: Rule, situation: Situation) -> Iterator[Finding]:
        for subject in subjects(rule, situation):
            if subject.stale:
                yield subject.finding(None)
                continue
            time = situation.time_in(subject.cluster)
            counting = [
                spell
                for spell in relevant(rule, subject, situation.spells.get(subject.cluster.pk, []))
                if (period := self.counts_during(spell, rule.threshold))[0] <= time < period[1]
            ]
            nodes = len({spell.node for spell in counting})
            if nodes >= self.enough(rule, subject.size):
                headline = self.headline.format(
                    nodes=nodes, size=subject.size, limit=rule.threshold
                )
                yield subject.finding(f"{headline} {particulars(subject, counting, situation)}")

    def history(
        self, rule: Rule, situation: Situation, since: int
    ) -> Iterator[tuple[Subject, Truths]]:
        spells = situation.spells_since(since)
        for subject in subjects(rule, situation):
            periods = [
                (spell.node, *self.counts_during(spell, rule.threshold))
                for spell in relevant(rule, subject, spells.get(subject.cluster.pk, []))
            ]
            yield subject, at_least(self.enough(rule, subject.size), periods)


def _while_out(spell: Spell, threshold: float) -> tuple[float, float]:
    return spell.start, spell.end or inf


def _while_recent(spell: Spell, threshold: float) -> tuple[float, float]:
    return spell.start, spell.start + (BURST + 1 if spell.witnessed else 0)


def _once_overdue(spell: Spell, hours: float) -> tuple[float, float]:
    return spell.start + hours * HOUR, spell.end or inf


_OUT = "{nodes:,} of {size:,} nodes out"

NODES_OUT = OutageCount(_while_out, lambda nodes, size: nodes, _OUT)
SHARE_OUT = OutageCount(_while_out, share, _OUT)
NODES_LOST = OutageCount(_while_recent, lambda nodes, size: nodes, f"{_OUT} within 15 minutes")
OUT_TOO_LONG = OutageCount(_once_overdue, lambda hours, size: 1, _OUT + " for over {limit:g} h")
