from dataclasses import dataclass
from datetime import datetime

from fleet.domain.status import Status
from fleet.domain.time import HOUR, from_ms, to_ms
from fleet.queries.filters import RowId, Window
from fleet.queries.lookups import found
from fleet.queries.paging import Page, Paging, page_of_rows
from fleet.store.models import Node


class TimelineFilter(Window):
    node: RowId


@dataclass(slots=True)
class SpanRow:
    start: datetime
    end: datetime
    hours: float
    status: Status
    reason: str


def get_node(pk: int) -> Node:
    return found(
        Node.objects.select_related("cluster", "group", "shared_with").filter(pk=pk), "node"
    )


def list_spans(matching: TimelineFilter, now: datetime, paging: Paging) -> Page[SpanRow]:
    rows = timeline(get_node(matching.node), matching, now)
    return page_of_rows(rows, lambda row: (-to_ms(row.start),), paging)


def timeline(node: Node, window: Window, now: datetime) -> list[SpanRow]:
    """A node's spans within a window, oldest first, with unobserved time cut out as unknown."""
    start = to_ms(window.start) if window.start else 0
    end = to_ms(min(window.end or now, now))
    cluster = node.cluster
    closed = node.spans.filter(end__gt=start, start__lt=end).order_by("end")
    spans = list(closed.values_list("start", "end", "status", "reason"))
    if node.left is None:
        spans.append((node.start, end, node.status, node.reason))
    in_window = cluster.gaps.filter(end__gt=start, start__lt=end).order_by("start")
    gaps = list(in_window.values_list("start", "end"))
    if cluster.is_stale(now) and cluster.history_end:
        gaps.append((cluster.history_end, end))

    rows = []

    def add(since: int, until: int, status: str, reason: str) -> None:
        since, until = max(since, start), min(until, end)
        if since < until:
            hours = (until - since) / HOUR
            rows.append(SpanRow(from_ms(since), from_ms(until), hours, Status(status), reason))

    for since, until, status, reason in spans:
        for gap_start, gap_end in gaps:
            if since <= gap_start < until:
                add(since, gap_start, status, reason)
                add(gap_start, gap_end, Status.UNKNOWN, "Not observed")
                since = gap_end
        add(since, until, status, reason)
    return rows
