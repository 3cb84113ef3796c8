from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta

from fleet.alerts.conditions.subjects import UNRELIABLE, Subject, is_expected, subjects
from fleet.alerts.situation import Finding, Situation
from fleet.domain import hostlist
from fleet.domain.status import WORKING, Status
from fleet.domain.wording import clipped, counted
from fleet.queries.layout import configured_minimums
from fleet.queries.nodes import starting_since
from fleet.queries.offenders import OFFENDER_WINDOW, repeat_counts
from fleet.store.models import Rule


def starting_too_long(rule: Rule, situation: Situation) -> Iterator[Finding]:
    slow = starting_since(situation.selection, situation.now - timedelta(minutes=rule.threshold))
    if rule.ignore_expected:
        groups = situation.selection.groups
        slow = [
            (name, group) for name, group in slow if groups[group].provisioning not in UNRELIABLE
        ]
    return _naming_nodes(rule, situation, slow, f"starting for over {rule.threshold:g} min")


def repeat_offender(rule: Rule, situation: Situation) -> Iterator[Finding]:
    nodes = repeat_counts(situation.selection, situation.now - OFFENDER_WINDOW, rule.threshold)
    return _naming_nodes(
        rule, situation, nodes, f"with {rule.threshold:g} or more outages in 28 days"
    )


def below_configured(rule: Rule, situation: Situation) -> Iterator[Finding]:
    minimums = configured_minimums([cluster.pk for cluster in situation.clusters(rule)])
    for subject in subjects(rule, situation):
        wanted = {
            name: nodes
            for name, (nodes, provisioning) in minimums[subject.cluster.pk].items()
            if subject.holds(name) and not (rule.ignore_expected and provisioning in UNRELIABLE)
        }
        present = _present(rule, subject, situation)
        short = sum(max(0, nodes - present[name]) for name, nodes in wanted.items())
        configured = sum(wanted.values())
        if subject.stale:
            yield subject.finding(None)
        elif 100 * short > rule.threshold * configured:
            working = f"{configured - short:,} of {counted(configured, 'configured node')}"
            yield subject.finding(f"Only {working} working in {subject.label}")


def _present(rule: Rule, subject: Subject, situation: Situation) -> Counter[str]:
    present: Counter[str] = Counter()
    for cell in subject.cells:
        if cell.status in WORKING or (rule.ignore_expected and cell.status == Status.OFF):
            present[cell.group.nodeset] += cell.nodes
    if rule.ignore_expected:
        spells = situation.spells.get(subject.cluster.pk, [])
        present.update(each.group.nodeset for each in spells if not each.end and is_expected(each))
    return present


def _naming_nodes(
    rule: Rule, situation: Situation, nodes: list[tuple[str, int]], trouble: str
) -> Iterator[Finding]:
    """`nodes` holds the name and the group of each node that is in trouble."""
    by_group = defaultdict(list)
    for name, group in nodes:
        by_group[group].append(name)
    for subject in subjects(rule, situation):
        groups = {cell.group.pk for cell in subject.cells}
        names = [name for group in groups for name in by_group[group]]
        if subject.stale:
            yield subject.finding(None)
        elif names:
            listed = clipped(hostlist.fold(names), 200)
            yield subject.finding(
                f"{counted(len(names), 'node')} in {subject.label} {trouble}: {listed}"
            )
