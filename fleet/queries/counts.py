"""How many nodes have each status. Most filters are answered without reading a single node."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, TypeVar

from django.db.models import Count

from fleet.domain import census
from fleet.domain.names import natural_key
from fleet.domain.status import STATUSES, Status
from fleet.domain.tally import Tally
from fleet.domain.time import to_ms
from fleet.queries.history import censuses_at
from fleet.queries.nodes import NodeFilter, matching_nodes
from fleet.queries.selection import UNSET, Selection, attribute_values, select
from fleet.store.models import NodeGroup

KeyT = TypeVar("KeyT", bound=Hashable)


class Cell(NamedTuple):
    group: NodeGroup
    status: str
    last_status: str
    state: str
    nodes: int


@dataclass(slots=True)
class Histogram:
    total: int
    counts: dict[str, int]
    """Every status, with zero where no node has it."""
    gpus: dict[str, float]


def count_nodes(matching: NodeFilter, selection: Selection) -> list[Cell]:
    blind = selection.blind_at(matching.at)
    rows: Iterable[tuple[int, str, str, int]]
    if matching.q or matching.reason or matching.sub_block:
        nodes = matching_nodes(matching, selection, blind)
        rows = nodes.values_list("shown_group", "held_status", "state").annotate(Count("pk"))
    elif matching.at:
        rows = _counts_at(selection, matching.at)
    else:
        rows = (row for cluster in selection.clusters.values() for row in cluster.counts)
    cells = (
        Cell(group, Status.UNKNOWN if group.cluster_id in blind else held, held, state, nodes)
        for pk, held, state, nodes in rows
        if (group := selection.groups.get(pk))
    )
    return [
        cell
        for cell in cells
        if (not matching.status or cell.status in matching.status)
        and (not matching.state or (cell.state.lower() or UNSET) in matching.state)
    ]


def node_tally(cells: Iterable[Cell]) -> Tally:
    tally = Tally()
    for cell in cells:
        tally.add(cell.status, cell.nodes)
    return tally


def gpu_tally(cells: Iterable[Cell]) -> Tally:
    tally = Tally()
    for cell in cells:
        tally.add(cell.status, cell.nodes * cell.group.gpus)
    return tally


def cells_by(cells: Iterable[Cell], key: Callable[[NodeGroup], KeyT]) -> dict[KeyT, list[Cell]]:
    grouped = defaultdict(list)
    for cell in cells:
        grouped[key(cell.group)].append(cell)
    return grouped


def breakdown(cells: Iterable[Cell], attribute: str) -> dict[str, list[Cell]]:
    """A node in several partitions is in each of their rows, so rows can exceed the total."""
    grouped = defaultdict(list)
    for cell in cells:
        for value in attribute_values(cell.group, attribute):
            grouped[value].append(cell)
    return {value: grouped[value] for value in sorted(grouped, key=natural_key)}


def histogram(matching: NodeFilter, now: datetime) -> Histogram:
    cells = count_nodes(matching, select(matching, now))
    counts = node_tally(cells).whole_counts()
    return Histogram(sum(counts.values()), counts, gpu_tally(cells).by_status())


def _counts_at(selection: Selection, moment: datetime) -> Iterator[tuple[int, str, str, int]]:
    for packed in censuses_at(selection, to_ms(moment)).values():
        for group, counts in census.unpack(packed).items():
            yield from ((group, s, "", n) for s, n in zip(STATUSES, counts, strict=True) if n)
