"""What changed between two moments, for whoever takes over."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Self

from django.db.models import Q

from fleet.domain import hostlist, reasons
from fleet.domain.backups import bad_runs
from fleet.domain.errors import UserError
from fleet.domain.names import natural_key, short_name
from fleet.domain.status import OUT
from fleet.domain.time import from_ms, to_ms
from fleet.queries.backups import BackupFilter, matching_backups
from fleet.queries.filters import ClusterFilter, Window
from fleet.queries.ledger import Ledger
from fleet.queries.nodes import held_at
from fleet.queries.operations import OperationFilter, list_operations
from fleet.queries.paging import Page, Paging, every_row, page_of_rows
from fleet.queries.retention import require_detail
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.expressions import among
from fleet.store.models import Node, Outage

DEFAULT_LENGTH = timedelta(hours=24)
LONGEST = timedelta(days=92)


class ChangeKind(StrEnum):
    NEWLY_OUT = "newly_out"
    STILL_OUT = "still_out"
    UNKNOWN = "unknown"
    RECOVERED = "recovered"
    FAILED_AND_CAME_BACK = "failed_and_came_back"
    ADDED = "added"
    REMOVED = "removed"
    OPERATION = "operation"
    BACKUP_FAILED = "backup_failed"

    @property
    def heading(self) -> str:
        special = {
            "unknown": "Could not be seen",
            "operation": "Operations",
            "backup_failed": "Backups failed",
        }
        return special.get(self, self.replace("_", " ").capitalize())


class ChangeFilter(ClusterFilter, Window):
    """The last 24 hours, by default."""

    def moments(self, now: datetime) -> tuple[datetime, datetime]:
        end = min(self.end or now, now)
        start = min(self.start or end - DEFAULT_LENGTH, end)
        if end - start > LONGEST:
            raise UserError(f"Compare moments at most {LONGEST.days} days apart.")
        return start, end

    def pinned(self, now: datetime) -> Self:
        start, end = self.moments(now)
        return self.model_copy(update={"start": start, "end": end}) if start < end else self


@dataclass(slots=True)
class ChangeRow:
    kind: ChangeKind
    cluster: str
    nodes: int | None
    subject: str
    """A hostlist, or the name of an operation or a Lustre instance."""
    detail: str
    time: datetime | None = None


_NodeChange = tuple[ChangeKind, int, str, str]
"""With the cluster's id, the node's name and its reason."""


def list_changes(matching: ChangeFilter, now: datetime, paging: Paging) -> Page[ChangeRow]:
    ranks = {kind: rank for rank, kind in enumerate(ChangeKind)}

    def order(row: ChangeRow) -> tuple[int, int, bytes, str, str]:
        time, subject = (to_ms(row.time), row.subject) if row.time else (0, "")
        return ranks[row.kind], time, natural_key(row.cluster), row.cluster, subject

    return page_of_rows(_changes(matching, now), order, paging)


def _changes(matching: ChangeFilter, now: datetime) -> Iterator[ChangeRow]:
    start, end = matching.moments(now)
    if start == end:
        return
    scope = matching.model_dump(exclude={"start", "end"})
    selection = select(GroupFilter(**scope), now)
    yield from _node_changes(selection, start, end)
    for each in every_row(list_operations, OperationFilter(**scope, start=start, end=end), now):
        detail = f"{each.verb or 'operation'} {each.state}" + (
            f": {each.error}" if each.error else ""
        )
        yield ChangeRow(ChangeKind.OPERATION, each.target, None, each.name, detail, each.created_at)
    ledger = Ledger(now, start)
    wanted = {(row.cluster, row.lustre) for row in matching_backups(BackupFilter(**scope), ledger)}
    for plan in ledger.plans:
        for lustre in (each for each in plan.lustres if (plan.cluster.name, each) in wanted):
            for run in bad_runs(plan.schedule, ledger.evidence(plan, lustre), start, end, now):
                detail = f"{run.state}: {run.detail}"
                yield ChangeRow(
                    ChangeKind.BACKUP_FAILED, plan.cluster.name, None, lustre, detail, run.due
                )


def _node_changes(selection: Selection, start: datetime, end: datetime) -> Iterator[ChangeRow]:
    require_detail(to_ms(start))
    blind = selection.blind_at(end)
    # By name, so that the lives of a cluster that was made again share their rows.
    found: defaultdict[tuple[ChangeKind, str], dict[str, str]] = defaultdict(dict)
    for kind, pk, name, reason in (
        *_comings_and_goings(selection, start, end),
        *_failures_and_recoveries(selection, blind, start, end),
    ):
        found[kind, selection.clusters[pk].name][name] = reason
    for (kind, cluster), nodes in found.items():
        reason, giving = reasons.commonest(Counter(nodes.values()))
        detail = reason if giving == len(nodes) or not reason else f"{giving} with {reason}"
        yield ChangeRow(kind, cluster, len(nodes), hostlist.fold(nodes), detail)
    for cluster in {selection.clusters[pk].name for pk in blind}:
        yield ChangeRow(ChangeKind.UNKNOWN, cluster, None, "", "Its nodes were not being listed")


def _failures_and_recoveries(
    selection: Selection, blind: set[int], start: datetime, end: datetime
) -> Iterator[_NodeChange]:
    """Of the nodes that were there at the end."""
    outages = Outage.objects.filter(
        selection.holds(), Q(end=None) | Q(end__gt=to_ms(start)), start__lte=to_ms(end)
    ).exclude(cluster__in=blind)
    by_node = defaultdict(list)
    for node, began, reason in outages.order_by("start").values_list("node", "start", "reason"):
        by_node[node].append((began, reason))
    present = held_at(end).filter(among("pk", by_node))
    for node, cluster, name, status, reason in present.values_list(
        "pk", "cluster", "name", "held_status", "held_reason"
    ):
        was_out = by_node[node][0][0] <= to_ms(start)
        if status in OUT:
            yield ChangeKind.STILL_OUT if was_out else ChangeKind.NEWLY_OUT, cluster, name, reason
        else:
            kind = ChangeKind.RECOVERED if was_out else ChangeKind.FAILED_AND_CAME_BACK
            yield kind, cluster, name, by_node[node][-1][1]


def _comings_and_goings(
    selection: Selection, start: datetime, end: datetime
) -> Iterator[_NodeChange]:
    """Nodes that were there when Fleet first looked at an older cluster were not added then."""
    since, baselines = to_ms(start), {}
    for pk, each in selection.clusters.items():
        older = not each.created_at or each.created_at <= start
        baselines[pk] = max(since, each.history_start or 0) if older else since
    by_baseline = defaultdict(list)
    nodes = Node.objects.filter(selection.holds(), Q(joined__gt=since) | Q(left__gt=since))
    for pk, cluster, joined, left in nodes.values_list("pk", "cluster", "joined", "left"):
        if (left or joined) > baselines[cluster] and baselines[cluster] <= to_ms(end):
            by_baseline[baselines[cluster]].append(pk)
    for first, moved in by_baseline.items():
        before, after = (
            set(held_at(moment).filter(among("pk", moved)).values_list("cluster", "name"))
            for moment in (from_ms(first), end)
        )
        yield from ((ChangeKind.ADDED, pk, name, "") for pk, name in after - before)
        yield from ((ChangeKind.REMOVED, pk, name, "") for pk, name in before - after)


def hand_over_note(rows: list[ChangeRow], start: datetime, end: datetime) -> str:
    """Markdown, with all text from Google inside code spans, where it stays text."""

    def code(text: str) -> str:
        return f"`{' '.join(text.replace('`', chr(39)).split())}`" if text else ""

    lines = [f"# Hand-over: {start:%a %d %b %H:%M} to {end:%a %d %b %Y %H:%M %Z}"]
    for kind in ChangeKind:
        if own := [row for row in rows if row.kind is kind]:
            lines += ["", f"## {kind.heading}", ""]
        for row in own:
            subject = row.subject if row.nodes else short_name(row.subject)
            count = f"({row.nodes})" if row.nodes else ""
            parts = [code(short_name(row.cluster)), count, code(subject), code(row.detail)]
            lines.append("- " + " ".join(filter(None, parts)))
    return "\n".join(lines if rows else [*lines, "", "Nothing changed."]) + "\n"
