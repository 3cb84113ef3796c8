"""The histogram and the history chart, as the overview, cluster and report pages show them."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from django.utils import timezone

from fleet.charts import figures
from fleet.domain.status import OUT, STATUSES
from fleet.domain.time import floor_to
from fleet.queries.counts import Cell, node_tally
from fleet.queries.filters import AnyCase, Moment, Window
from fleet.queries.history import bounds, status_over_time, step_for
from fleet.queries.selection import UNSET, Selection
from fleet.web.links import link

RANGES = {
    "1h": timedelta(hours=1),
    "6h": timedelta(hours=6),
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
    "90d": timedelta(days=90),
}
Range = Annotated[Literal["1h", "6h", "24h", "7d", "30d", "90d"], AnyCase]
MAX_BARS = 20
_HEADROOM = 1.25

# Google's states borrow the colour of the status that is nearest in meaning.
_STATE_COLOURS = {
    **dict.fromkeys(("FAILED", "ERROR"), "down"),
    "REPAIRING": "repairing",
    "DELETING": "drained",
    "UPDATING": "maintenance",
    "SUSPENDING": "draining",
    **dict.fromkeys(("ACTIVE", "RUNNING"), "up"),
    **dict.fromkeys(("CREATING", "PREPARING"), "starting"),
    "SUSPENDED": "maintenance",
    "UNPROVISIONED": "off",
}

Bars = Sequence[tuple[str, dict[str, Any], list[Cell]]]
"""Each bar's label, the filter that finds its nodes, and its counts."""


class Period(Window):
    """The time that a page shows: a range up to now or up to `at`, or else `from` and `to`."""

    range: Range = "24h"
    at: Moment | None = None

    def bounds(self, now: datetime) -> tuple[datetime, datetime]:
        length = RANGES[self.range]
        # A past moment is shown with some of what came after it.
        end = min(self.end or (self.at + length / 4 if self.at else now), now)
        start = self.start if self.start and self.start < end else end - length
        return start, end

    def window(self, now: datetime) -> Window:
        start, end = self.bounds(now)
        return Window(start=start, end=end)


def status_histogram(bars: Bars) -> figures.Figure:
    def segments(query: dict[str, Any], cells: list[Cell]) -> list[figures.Segment]:
        return [
            figures.Segment(status, nodes, link("nodes", **query, status=status))
            for status, nodes in node_tally(cells).present()
        ]

    drawn = [(label, segments(query, cells)) for label, query, cells in bars[:MAX_BARS]]
    return figures.histogram(drawn, {status: status for status in STATUSES}, "nodes")


def state_histogram(bars: Bars) -> figures.Figure:
    def segments(query: dict[str, Any], cells: list[Cell]) -> list[figures.Segment]:
        counts: Counter[str] = Counter()
        for cell in cells:
            counts[cell.state or UNSET] += cell.nodes
        return [figures.Segment(s, n, link("nodes", **query, state=s)) for s, n in counts.items()]

    drawn = [(label, segments(query, cells)) for label, query, cells in bars[:MAX_BARS]]
    others = {
        s.series: "unknown" for _, each in drawn for s in each if s.series not in _STATE_COLOURS
    }
    return figures.histogram(drawn, _STATE_COLOURS | others, "nodes")


def history_chart(
    selection: Selection,
    window: Window,
    link_to: Callable[[datetime], str],
    marked: datetime | None = None,
) -> figures.Figure | None:
    start, end = bounds(window, selection)
    # Starting on a bucket's edge spares the exact arithmetic for a part of one.
    rows = status_over_time(selection, floor_to(start, step_for(selection, start, end)), end)
    if not rows:
        return None
    most_out = max(sum(getattr(row, status) for status in OUT) for row in rows)
    return figures.stacked_steps(
        edges=[*(row.time for row in rows), rows[-1].time + timedelta(seconds=rows[-1].seconds)],
        series={status: [getattr(row, status) for row in rows] for status in STATUSES},
        links=[link_to(row.time + timedelta(seconds=row.seconds // 2)) for row in rows],
        zone=timezone.get_current_timezone(),
        marked=marked,
        close_up=most_out * _HEADROOM or None,
    )
