"""Fewer nodes work than are configured."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import inf
from operator import itemgetter

from fleet.alerts.conditions.node_check import NodeCheck, Truths, in_step
from fleet.alerts.conditions.subjects import UNRELIABLE, Subject, is_expected, share, subjects
from fleet.alerts.situation import Finding, Situation
from fleet.domain.status import POSITION, WORKING, Status
from fleet.domain.wording import counted
from fleet.queries.layout import configured_minimums
from fleet.queries.lookback import Minimums, censuses, past_minimums
from fleet.queries.outages import Spell
from fleet.store.models import Rule

_Timeline = Iterable[tuple[float, Mapping[str, int]]]
"""A number of nodes for each node set, from each time on."""


class BelowConfigured(NodeCheck):
    def __call__(self, rule: Rule, situation: Situation) -> Iterator[Finding]:
        minimums = configured_minimums([cluster.pk for cluster in situation.clusters(rule)])
        for subject in subjects(rule, situation, minimums):
            pk = subject.cluster.pk
            excused = _excused(rule, situation.spells.get(pk, []))
            present = Counter(spell.group.nodeset for spell in excused if not spell.end)
            for cell in subject.cells:
                if cell.status in _present_statuses(rule):
                    present[cell.group.nodeset] += cell.nodes
            wanted = _wanted(rule, subject, minimums[pk])
            if subject.stale:
                yield subject.finding(None)
            elif short := _shortfall(rule, wanted, present):
                configured = sum(wanted.values())
                working = f"{configured - short:,} of {counted(configured, 'configured node')}"
                yield subject.finding(f"Only {working} working in {subject.label}")

    def history(
        self, rule: Rule, situation: Situation, since: int
    ) -> Iterator[tuple[Subject, Truths]]:
        minimums = past_minimums([cluster.pk for cluster in situation.clusters(rule)])
        spells = situation.spells_since(since)
        today = {pk: versions[-1][1] for pk, versions in minimums.items()}
        for subject in subjects(rule, situation, today):
            pk = subject.cluster.pk
            wanted = [(time, _wanted(rule, subject, each)) for time, each in minimums[pk]]
            if any(any(each.values()) for _, each in wanted):
                present = _past_presence(rule, situation, pk, spells.get(pk, []), since)
                yield subject, _truths(rule, wanted, present)


def _wanted(rule: Rule, subject: Subject, minimums: Minimums) -> dict[str, int]:
    return {
        name: nodes
        for name, (nodes, provisioning) in minimums.items()
        if subject.holds(name) and not (rule.ignore_expected and provisioning in UNRELIABLE)
    }


def _present_statuses(rule: Rule) -> tuple[Status, ...]:
    return (*WORKING, Status.OFF) if rule.ignore_expected else WORKING


def _excused(rule: Rule, spells: list[Spell]) -> list[Spell]:
    """The outages whose nodes count as present."""
    return [spell for spell in spells if rule.ignore_expected and is_expected(spell)]


def _shortfall(rule: Rule, wanted: Mapping[str, int], present: Mapping[str, int]) -> int:
    """How many nodes are missing, if that is more than the rule allows."""
    short = sum(max(0, nodes - present.get(name, 0)) for name, nodes in wanted.items())
    return short if short > share(rule.threshold, sum(wanted.values())) else 0


def _past_presence(
    rule: Rule, situation: Situation, cluster: int, spells: list[Spell], since: int
) -> _Timeline:
    groups = situation.selection.groups
    counted_as_present = itemgetter(*(POSITION[status] for status in _present_statuses(rule)))
    changes: defaultdict[float, Counter[str]] = defaultdict(Counter)
    for spell in _excused(rule, spells):
        changes[spell.start][spell.group.nodeset] += 1
        changes[spell.end or inf][spell.group.nodeset] -= 1
    totals: Counter[str] = Counter()
    excused = []
    for time in sorted(changes.keys() - {inf}):
        totals.update(changes[time])
        excused.append((time, dict(totals)))
    for time, counts, also in in_step(censuses(cluster, since), excused):
        if counts is not None:
            present = dict(also or {})
            for group, amounts in counts.items():
                nodeset = groups[group].nodeset
                present[nodeset] = present.get(nodeset, 0) + sum(counted_as_present(amounts))
            yield time, present


def _truths(rule: Rule, wanted: _Timeline, present: _Timeline) -> Truths:
    for time, wanted_then, present_then in in_step(wanted, present):
        if wanted_then is not None and present_then is not None:
            yield time, bool(_shortfall(rule, wanted_then, present_then))
