"""Conditions that hold while any one node is in some trouble."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import ceil

from fleet.alerts.conditions.node_check import NodeCheck, Truths, at_least
from fleet.alerts.conditions.subjects import UNRELIABLE, Subject, subjects
from fleet.alerts.situation import Finding, Situation
from fleet.domain import hostlist
from fleet.domain.time import MINUTE
from fleet.domain.wording import clipped, counted
from fleet.queries.lookback import Period, repeat_offences, slow_starts
from fleet.store.models import Rule


@dataclass(frozen=True)
class NodeTrouble(NodeCheck):
    periods: Callable[[Rule, Situation, int], Iterable[Period]]
    """At least those that last beyond the given time."""
    wording: str

    def __call__(self, rule: Rule, situation: Situation) -> Iterator[Finding]:
        for subject, periods in self._by_subject(rule, situation, situation.time):
            time = situation.time_in(subject.cluster)
            if subject.stale:
                yield subject.finding(None)
            elif names := {each.node for each in periods if each.start <= time < each.end}:
                trouble = self.wording.format(limit=rule.threshold)
                listed = clipped(hostlist.fold(names), 200)
                yield subject.finding(
                    f"{counted(len(names), 'node')} in {subject.label} {trouble}: {listed}"
                )

    def history(
        self, rule: Rule, situation: Situation, since: int
    ) -> Iterator[tuple[Subject, Truths]]:
        for subject, periods in self._by_subject(rule, situation, since):
            yield subject, at_least(1, ((each.node, each.start, each.end) for each in periods))

    def _by_subject(
        self, rule: Rule, situation: Situation, since: int
    ) -> Iterator[tuple[Subject, list[Period]]]:
        groups, by_cluster = situation.selection.groups, defaultdict(list)
        for period in self.periods(rule, situation, since):
            by_cluster[groups[period.group].cluster_id].append(period)
        for subject in subjects(rule, situation):
            own = by_cluster[subject.cluster.pk]
            yield subject, [each for each in own if subject.holds(groups[each.group].nodeset)]


def _starting_too_long(rule: Rule, situation: Situation, since: int) -> Iterator[Period]:
    groups = situation.selection.groups
    for period in slow_starts(situation.selection, since, round(rule.threshold * MINUTE)):
        if not (rule.ignore_expected and groups[period.group].provisioning in UNRELIABLE):
            yield period


def _offending(rule: Rule, situation: Situation, since: int) -> Iterator[Period]:
    return repeat_offences(since, max(1, ceil(rule.threshold)))


STARTING_TOO_LONG = NodeTrouble(_starting_too_long, "starting for over {limit:g} min")
REPEAT_OFFENDER = NodeTrouble(_offending, "with {limit:g} or more outages in 28 days")
