"""The availability report. Rows by node come from spans, and all wider ones from rollups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Annotated, Any, Literal, Self

from django.db.models import Count, Exists, F, OuterRef, Q
from django.db.models.functions import Coalesce, Greatest

from fleet.domain.availability import Account, AvailabilityRow
from fleet.domain.names import natural_key
from fleet.domain.status import Status
from fleet.domain.tally import Tally
from fleet.domain.time import from_ms
from fleet.queries.filters import AnyCase, Filter, Window
from fleet.queries.history import bounds, node_time
from fleet.queries.nodes import held_at
from fleet.queries.outages import outages_during
from fleet.queries.paging import Page, Paging, page_of_query, page_of_rows
from fleet.queries.periods import ReportWindow
from fleet.queries.planned import planned_time
from fleet.queries.retention import require_detail
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.expressions import among, integer_sum
from fleet.store.models import Node, NodeGroup, Price, Span

Part = tuple[int, int]
"""A group, and one of its nodes or 0 for all of them."""

_DEPTHS = {"fleet": 0, "project": 1, "cluster": 2, "nodeset": 3}


class ReportFilter(GroupFilter, ReportWindow):
    by: Annotated[Literal["fleet", "project", "cluster", "nodeset", "node"], AnyCase] = "fleet"

    def pinned(self, now: datetime) -> Self:
        start, end = map(from_ms, bounds(self.window(now), select(self, now)))
        window = {"month": "", "start": start, "end": end}
        return self.model_copy(update=window) if start < end else self


@dataclass(slots=True)
class PriceRow:
    machine_type: str
    per_hour: float | None


def list_availability(
    matching: ReportFilter, now: datetime, paging: Paging
) -> Page[AvailabilityRow]:
    selection = select(matching, now)
    if matching.by == "node":
        return by_node(selection, matching.window(now), paging)
    return Report(selection, matching.window(now)).page(matching.by, paging)


class Report:
    """A window's node-time and outages, read once and added up at any level above the node."""

    def __init__(self, selection: Selection, window: Window, nodes: Collection[int] = ()) -> None:
        self._selection = selection
        start, end = bounds(window, selection)
        self._time = (
            _of_nodes(selection, nodes, start, end) if nodes else _of_groups(selection, start, end)
        )
        self._prices = dict(Price.objects.values_list("machine_type", "per_hour"))
        outages = outages_during(selection, start, end)
        outages = outages.filter(among("node", nodes)) if nodes else outages
        self._planned: Counter[Part] = Counter()
        for group, node_id, ms in planned_time(selection, nodes, start, end):
            self._planned[group, node_id if nodes else 0] += ms
        began = Q(start__gte=start, started_after__isnull=False)
        counted = outages.values_list("group", "cause", *(["node"] if nodes else []))
        self._outages = [
            ((group, node[0] if node else 0), cause, count, failures)
            for group, cause, *node, count, failures in counted.annotate(
                all=Count("pk"), failures=Count("pk", filter=began)
            )
        ]

    def total(self) -> AvailabilityRow:
        return self.page("fleet", Paging()).rows[0]

    def page(self, by: str, paging: Paging) -> Page[AvailabilityRow]:
        depth = _DEPTHS[by]
        accounts = self.accounts(lambda part: self.names(part[0])[:depth])
        if not depth:
            accounts.setdefault((), Account())

        def order(names: Any) -> tuple[Any, ...]:
            return (0, *map(natural_key, names), *names)

        page = page_of_rows(accounts, order, paging)
        return page.map(lambda names: accounts[names].row(*names))

    def names(self, group: int) -> tuple[str, str, str]:
        cluster = self._selection.cluster_of(group)
        return cluster.project, cluster.name, self._selection.groups[group].nodeset

    def main_groups(self) -> dict[int, int]:
        """For each node, the group in which it spent most of the window."""
        groups: dict[int, int] = {}
        for (group, node), time in self._time.items():
            other = groups.setdefault(node, group)
            if other != group and (time.total, group) > (self._time[other, node].total, other):
                groups[node] = group
        return groups

    def accounts(self, key: Callable[[Part], Hashable]) -> dict[Any, Account]:
        accounts: defaultdict[Hashable, Account] = defaultdict(Account)
        for part, time in self._time.items():
            group = self._selection.groups[part[0]]
            accounts[key(part)].add_time(
                time,
                min(self._planned.get(part, 0), time.out),
                gpus=group.gpus,
                reserved=group.provisioning == "reserved",
                price=self._prices.get(group.machine_type),
            )
        for part, *outages in self._outages:
            accounts[key(part)].add_outages(*outages)
        return accounts


def by_node(selection: Selection, window: Window, paging: Paging) -> Page[AvailabilityRow]:
    """The nodes that spent some of the window in the selected groups."""
    start, end = bounds(window, selection)
    if start >= end:
        return Page([])
    require_detail(start)
    nodes, there = Node.objects.all(), Q(start__lt=end)
    if not selection.whole_fleet:
        nodes = nodes.filter(cluster__in={group.cluster_id for group in selection.groups.values()})
        there &= among("group", selection.groups)
    earlier = Span.objects.filter(there, node=OuterRef("pk"), end__gt=start)
    nodes = nodes.filter(Q(there, left=None) | Exists(earlier))
    columns = nodes.values_list("sort_key", "id", "name")
    page = page_of_query(columns, ["sort_key", "id"], paging, lambda node: node[:2])
    if not page.rows:
        return Page([])
    report = Report(selection, window, [node[1] for node in page.rows])
    accounts, groups = report.accounts(itemgetter(1)), report.main_groups()
    names = {group: report.names(group) for group in set(groups.values())}
    rows = [accounts[pk].row(*names[groups[pk]], name) for _, pk, name in page.rows]
    return Page(rows, page.next)


def list_prices(matching: Filter, now: datetime, paging: Paging) -> Page[PriceRow]:
    """Every machine type that has been seen or priced."""
    prices = dict(Price.objects.values_list("machine_type", "per_hour"))
    seen = NodeGroup.objects.exclude(machine_type="").values_list("machine_type", flat=True)
    rows = (PriceRow(name, prices.get(name)) for name in {*seen.distinct(), *prices})
    return page_of_rows(rows, lambda row: (natural_key(row.machine_type), row.machine_type), paging)


def _of_groups(selection: Selection, start: int, end: int) -> dict[Part, Tally]:
    return {(group, 0): time for group, time in node_time(selection, start, end).items()}


def _of_nodes(
    selection: Selection, nodes: Collection[int], start: int, end: int
) -> dict[Part, Tally]:
    totals: defaultdict[Part, Tally] = defaultdict(Tally)
    for node, group, status, length, watched in _clipped_spans(selection, nodes, start, end):
        if group in selection.groups:
            tally = totals[group, node]
            tally.add(status, watched)
            if length > watched:
                tally.add(Status.UNKNOWN, length - watched)
    return totals


def _clipped_spans(
    selection: Selection, nodes: Collection[int], start: int, end: int
) -> Iterator[tuple[int, int, str, int, int]]:
    """Node, group and status, with the time within the window and how much of it was watched."""
    watch_starts, watch_ends = selection.watch_times(start), selection.watch_times(end)
    by_clock = defaultdict(list)
    own = Node.objects.filter(among("pk", nodes))
    for node, cluster in own.values_list("pk", "cluster"):
        by_clock[watch_starts[cluster]].append(node)
    for low, ids in by_clock.items():
        ended = Span.objects.filter(among("node", ids), end__gt=start, end__lte=end)
        yield from ended.values_list("node", "group", "status").annotate(
            length=integer_sum(F("end") - Greatest("start", start)),
            watched=integer_sum(F("watch_end") - Greatest("watch_start", low)),
        )
    cut_short = held_at(from_ms(end)).filter(among("pk", nodes))
    for node, cluster, group, status, since, watched_since in cut_short.values_list(
        *("pk", "cluster", "shown_group", "held_status"),
        *(Coalesce(f"span__{name}", name) for name in ("start", "watch_start")),
    ):
        if since < end:
            watched = watch_ends[cluster] - max(watched_since, watch_starts[cluster])
            yield node, group, status, end - max(since, start), watched
