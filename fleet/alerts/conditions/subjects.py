"""The nodes that a rule judges together, and the sentence that says what happened to them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fleet.alerts.situation import Finding, Situation
from fleet.domain import hostlist, reasons
from fleet.domain.scopes import EACH_NODESET
from fleet.domain.status import Cause
from fleet.domain.wording import clipped, counted
from fleet.queries.counts import Cell
from fleet.queries.outages import Spell
from fleet.store.models import Cluster, Rule

UNRELIABLE = ("spot", "flex_start")


@dataclass(frozen=True)
class Subject:
    """A cluster, or one of its node sets."""

    cluster: Cluster
    nodeset: str
    cluster_cells: list[Cell]
    hidden: Collection[tuple[str, str]]
    stale: bool

    @property
    def label(self) -> str:
        return "/".join(filter(None, [self.cluster.cluster_id, self.nodeset]))

    @property
    def cells(self) -> list[Cell]:
        return [cell for cell in self.cluster_cells if self.holds(cell.group.nodeset)]

    @property
    def size(self) -> int:
        return sum(cell.nodes for cell in self.cells)

    def holds(self, nodeset: str) -> bool:
        return self.nodeset in ("", nodeset) and (self.cluster.name, nodeset) not in self.hidden

    def finding(self, summary: str | None) -> Finding:
        name = self.cluster.name
        return Finding(f"{name}/nodesets/{self.nodeset}" if self.nodeset else name, summary, name)


def subjects(
    rule: Rule, situation: Situation, configured: Mapping[int, Iterable[str]] | None = None
) -> Iterator[Subject]:
    """`configured` names each cluster's node sets that count even while they list no node."""
    for cluster in situation.clusters(rule):
        cells = situation.cells.get(cluster.pk, [])
        nodesets = (
            {*(cell.group.nodeset for cell in cells), *(configured or {}).get(cluster.pk, ())}
            if rule.nodeset == EACH_NODESET
            else {rule.nodeset}
        )
        for nodeset in sorted(nodesets):
            stale = cluster.pk in situation.selection.stale
            yield Subject(cluster, nodeset, cells, situation.hidden, stale)


def relevant(rule: Rule, subject: Subject, spells: Iterable[Spell]) -> list[Spell]:
    return [
        spell
        for spell in spells
        if subject.holds(spell.group.nodeset) and not (rule.ignore_expected and is_expected(spell))
    ]


def is_expected(spell: Spell) -> bool:
    """Spot and flex-start nodes are taken back, and wait for capacity, as a matter of course."""
    unreliable = spell.group.provisioning in UNRELIABLE
    return spell.cause == Cause.PREEMPTED or (unreliable and spell.cause != Cause.HARDWARE)


def particulars(subject: Subject, spells: Sequence[Spell], situation: Situation) -> str:
    """Such as: in train-a (112 GPUs), mostly “XID 79”, train-a-gpu-[3-9], during update 7f3a."""
    nodes = {spell.node: spell for spell in spells}
    gpus = sum(spell.group.gpus for spell in nodes.values())
    parts = [f"in {subject.label}" + (f" ({counted(gpus, 'GPU')})" if gpus else "")]
    reason, giving = reasons.commonest(Counter(spell.reason for spell in nodes.values()))
    if reason:
        how_many = (
            ""
            if giving == len(nodes)
            else "mostly "
            if 2 * giving > len(nodes)
            else f"{giving} with "
        )
        parts.append(f"{how_many}“{clipped(reason, 120)}”")
    parts.append(clipped(hostlist.fold(nodes), 200))
    if operation := situation.running.get(subject.cluster.name):
        parts.append(f"during {operation.verb or 'operation'} {operation.short_id}")
    return ", ".join(parts)


def share(percent: float, nodes: int) -> float:
    """Rounded, or 8.8% of 375 would be a hair over 33."""
    return round(percent * nodes / 100, 6)
