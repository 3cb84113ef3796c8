"""Plotly figures as plain dicts, which are twenty times cheaper to build than graph objects.

A trace's `meta` names its colour, and its `customdata` holds the link behind each point.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from html import escape
from typing import Any, NamedTuple

Figure = dict[str, Any]

_BAR_HEIGHT = 28
_TIME_AXIS = {
    "type": "date",
    "showgrid": False,
    "hoverformat": "%a %-d %b, %H:%M",
    "tickformatstops": [
        {"dtickrange": [None, 59_999], "value": "%H:%M:%S\n%a %-d %b"},
        {"dtickrange": [60_000, 86_399_999], "value": "%H:%M\n%a %-d %b"},
        {"dtickrange": [86_400_000, None], "value": "%-d %b"},
    ],
}


class Segment(NamedTuple):
    series: str
    amount: float
    link: str


def plain(text: str) -> str:
    """Plotly reads labels as markup, and hover text as a template."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def wall_time(moment: datetime, zone: tzinfo) -> str:
    """Plotly knows nothing of time zones, so it is given the viewer's clock."""
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M:%S}"


def histogram(
    bars: Sequence[tuple[str, Sequence[Segment]]], colours: Mapping[str, str], unit: str
) -> Figure:
    """One stacked bar for each label. `colours` gives each series' colour, and their order."""
    traces = []
    for series, colour in colours.items():
        points = [(y, s) for y, (_, parts) in enumerate(bars) for s in parts if s.series == series]
        if points:
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": plain(series),
                    "meta": colour,
                    "y": [position for position, _ in points],
                    "x": [segment.amount for _, segment in points],
                    "customdata": [segment.link for _, segment in points],
                    "width": 0.76,
                    "textfont": {"size": 11},
                    "texttemplate": "%{x:,.0f}",
                    "textposition": "inside",
                    "insidetextanchor": "middle",
                    "textangle": 0,
                    "hovertemplate": f"%{{x:,.0f}} {unit} {plain(series)}<extra></extra>",
                }
            )
    labels = [plain(label) for label, _ in bars]
    layout = {
        "barmode": "stack",
        "height": 30 + _BAR_HEIGHT * len(bars),
        "uniformtext": {"mode": "hide", "minsize": 11},
        "dragmode": False,
        "xaxis": {"fixedrange": True},
        "yaxis": {
            "tickvals": list(range(len(bars))),
            "ticktext": labels,
            "range": [len(bars) - 0.5, -0.5],
            "showgrid": False,
            "fixedrange": True,
        },
    }
    return {"data": traces, "layout": layout}


def stacked_steps(
    edges: Sequence[datetime],
    series: Mapping[str, Sequence[float]],
    links: Sequence[str],
    zone: tzinfo,
    marked: datetime | None,
    close_up: float | None,
) -> Figure:
    """Each series holds its value from one edge to the next, so there is one more edge.

    The viewer can cut the figure off at the height `close_up`, to make out its lowest series.
    """
    times = [wall_time(edge, zone) for edge in edges]
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "stackgroup": "nodes",
            "line": {"shape": "hv", "width": 0},
            "name": name,
            "meta": name,
            "x": times,
            "y": [*values, values[-1]],
            "hovertemplate": "%{y:,.1~f}",
        }
        for name, values in series.items()
        if any(values)
    ]
    marks = [wall_time(marked, zone)] if marked else []
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 2}}
    layout = {
        "height": 270,
        "shapes": [{**line, "x0": time, "x1": time} for time in marks],
        "hovermode": "x unified",
        "meta": {"links": [*links, *links[-1:]], "close_up": close_up},
        "xaxis": _TIME_AXIS,
        "yaxis": {"rangemode": "tozero", "fixedrange": True},
    }
    return {"data": traces, "layout": layout}


def columns(
    points: Sequence[tuple[datetime, Segment]],
    colours: Mapping[str, str],
    unit: str,
    zone: tzinfo,
) -> Figure:
    """A stem and a dot for each point, so that one of zero still shows."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": series,
            "meta": colour,
            "marker": {"size": 9, "symbol": "circle" if colour == "busy" else "x"},
            "x": [wall_time(time, zone) for time, _ in own],
            "y": [point.amount for _, point in own],
            "customdata": [point.link for _, point in own],
            "error_y": {
                "symmetric": False,
                "array": [0] * len(own),
                "arrayminus": [point.amount for _, point in own],
                "width": 0,
            },
            "hovertemplate": f"%{{x|%a %-d %b %H:%M}}: %{{y:,.1f}} {unit}<extra>{series}</extra>",
        }
        for series, colour in colours.items()
        if (own := [(time, point) for time, point in points if point.series == series])
    ]
    layout = {
        "height": 200,
        "xaxis": _TIME_AXIS,
        "yaxis": {"rangemode": "tozero", "fixedrange": True, "ticksuffix": f" {unit}"},
    }
    return {"data": traces, "layout": layout}
