"""The availability report. Rows by node come from spans, and all wider ones from rollups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from django.db.models import Count, Q
from django.db.models.functions import Greatest, Least

from fleet.domain.availability import Account, AvailabilityRow
from fleet.domain.names import natural_key
from fleet.domain.status import Status
from fleet.domain.tally import Tally
from fleet.domain.time import from_ms
from fleet.queries.filters import AnyCase, Filter, Window
from fleet.queries.history import bounds, node_time
from fleet.queries.outages import outages_during
from fleet.queries.paging import Page, Paging, page_of_query, page_of_rows
from fleet.queries.periods import ReportWindow
from fleet.queries.planned import planned_time
from fleet.queries.retention import require_detail
from fleet.queries.selection import GroupFilter, Selection, select
from fleet.store.fields import integer_sum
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
        outages = outages.filter(node__in=nodes) if nodes else outages
        self._planned: Counter[Part] = Counter()
        for group, node_id, ms in planned_time(selection, outages, start, end):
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
    """A node that has no time in the window has no row, so a page can be short."""
    start, _ = bounds(window, selection)
    nodes = Node.objects.filter(Q(left=None) | Q(left__gt=start), cluster__in=selection.clusters)
    columns = nodes.values_list("cluster_id", "sort_key", "id", "name", "group", named=True)
    page = page_of_query(columns, ["cluster_id", "sort_key", "id"], paging)
    if not page.rows:
        return Page([])
    report = Report(selection, window, [node.id for node in page.rows])
    accounts = report.accounts(lambda part: part[1])
    rows = []
    for node in page.rows:
        if node.id in accounts:
            cluster, group = selection.clusters[node.cluster_id], selection.groups.get(node.group)
            nodeset = group.nodeset if group else None
            rows.append(accounts[node.id].row(cluster.project, cluster.name, nodeset, node.name))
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
    for group, node, status, length, watched in _clipped_spans(selection, nodes, start, end):
        if group in selection.groups:
            tally = totals[group, node]
            tally.add(status, watched)
            if length > watched:
                tally.add(Status.UNKNOWN, length - watched)
    return totals


def _clipped_spans(
    selection: Selection, nodes: Collection[int], start: int, end: int
) -> Iterator[tuple[int, int, str, int, int]]:
    """Group, node and status, with the time within the window and how much of it was watched."""
    if start >= end:
        return
    require_detail(start)
    watch_starts, watch_ends = selection.watch_times(start), selection.watch_times(end)
    by_clock = defaultdict(list)
    own = Node.objects.filter(pk__in=nodes, cluster__in=selection.clusters)
    for node in own.values_list(
        "id", "cluster", "group", "status", "start", "watch_start", "left", named=True
    ):
        low, high = watch_starts[node.cluster], watch_ends[node.cluster]
        by_clock[low, high].append(node.id)
        if node.left is None and node.start < end:
            length, watched = end - max(node.start, start), high - max(node.watch_start, low)
            yield node.group, node.id, node.status, length, watched
    for (low, high), ids in by_clock.items():
        spans = Span.objects.filter(node__in=ids, end__gt=start, start__lt=end)
        yield from spans.values_list("group", "node", "status").annotate(
            length=integer_sum(Least("end", end) - Greatest("start", start)),
            watched=integer_sum(Least("watch_end", high) - Greatest("watch_start", low)),
        )
