"""The look that all charts share, and short ways to write their parts.

Colour never works alone: each series also has its own dash or shape.
"""

from collections.abc import Sequence
from typing import Any

import polars as pl

from railbird.report.charts.chart import Spec

INK, MUTED, FAINT, RULE = "#1c2530", "#566170", "#8a94a0", "#e6e8eb"
# Okabe and Ito's colour-blind palette, with its orange darkened to show on white.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
COLOURS = (BLUE, ORANGE, INK, GREEN, PINK, SKY)
DASHES = ([1, 0], [7, 3], [2, 3], [10, 3, 2, 3], [4, 4], [14, 4])
SHAPES = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down")

HEIGHT = 240
ROW = {"step": 24}
# The most rows of a chart that has one for each name.
MOST_ROWS = 30

_LABELS = {"labelColor": MUTED, "labelFontSize": 12, "titleColor": MUTED, "titleFontSize": 12}
THEME: Spec = {
    "font": "Inter, system-ui, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "axis": _LABELS | {"domain": False, "ticks": False, "gridColor": RULE, "labelPadding": 8},
    "axisX": {"titleFontWeight": 500, "titlePadding": 10, "labelSeparation": 10},
    "axisY": {"titleFontWeight": 500, "titlePadding": 10},
    "axisQuantitative": {"tickCount": 6},
    "axisTemporal": {"tickCount": 6},
    "legend": _LABELS | {"orient": "top", "title": None, "columnPadding": 14, "offset": 12},
    "line": {"strokeWidth": 2, "strokeJoin": "round"},
    "point": {"filled": True, "size": 80, "opacity": 1},
    "text": {"color": INK, "fontSize": 12},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "subtitleColor": MUTED, "offset": 12},
}


def layer(mark: str | Spec, **encoding: Any) -> Spec:
    return {"mark": mark, "encoding": encoding}


def plot(data: str, *layers: Spec, height: int | Spec = HEIGHT, **more: Any) -> Spec:
    return {"data": {"name": data}, "height": height, "layer": list(layers), **more}


def number(field: str, title: str | None = None, format: str | None = None, **more: Any) -> Spec:
    """A numeric position or tooltip. The format is d3's."""
    labelled = {key: value for key, value in {"title": title, "format": format}.items() if value}
    return {"field": field, "type": "quantitative", **labelled, **more}


def axis(field: str, title: str, format: str, **scale: Any) -> Spec:
    return number(field, title, axis={"format": format}, scale=scale)


def text(field: str, title: str) -> Spec:
    return {"field": field, "type": "nominal", "title": title}


def days(field: str) -> Spec:
    return {"field": field, "type": "temporal", "title": None, "scale": {"type": "utc"}}


def day(field: str) -> Spec:
    """A date in a tooltip, which is the same day in every time zone."""
    return {"field": field, "timeUnit": "utcyearmonthdate", "title": "Date", "format": "%-d %b %Y"}


def names(field: str) -> Spec:
    """A row for each name, in the order of the data."""
    labels = {
        "labelColor": INK,
        "labelFontSize": 13,
        "labelLimit": {"expr": "windowSize()[0] < 600 ? 110 : 220"},
    }
    return {"field": field, "type": "nominal", "sort": None, "title": None, "axis": labels | {"grid": False}}


def series(field: str, values: Sequence[str], second: str, colours: Sequence[str] = COLOURS) -> Spec:
    """The colour of each value, repeated on a second channel: `strokeDash` or `shape`."""
    ranges: dict[str, Sequence[Any]] = {"color": colours, second: SHAPES if second == "shape" else DASHES}
    legend = {"columns": {"expr": "windowSize()[0] < 600 ? 2 : 6"}, "labelLimit": 130}
    if second == "strokeDash":
        legend |= {"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2}
    return {
        channel: {
            "field": field,
            "type": "nominal",
            "scale": {"domain": list(values), "range": list(styles[: len(values)])},
            "legend": legend,
        }
        for channel, styles in ranges.items()
    }


def baseline(channel: str, at: float = 0) -> Spec:
    """A reference line, at which `x` or `y` has this value."""
    return {"data": {"values": [{}]}} | layer({"type": "rule", "color": FAINT}, **{channel: {"datum": at}})


def band(x: Spec, low: Spec, high: str, colour: str, opacity: float) -> Spec:
    return layer({"type": "area", "color": colour, "opacity": opacity}, x=x, y=low, y2={"field": high})


def hover(x: Spec, y: Spec, tooltip: list[Spec]) -> Spec:
    """Unseen points that give a line its tooltips."""
    return layer({"type": "point", "size": 300, "opacity": 0, "aria": False}, x=x, y=y, tooltip=tooltip)


def picker(field: str, label: str, frame: pl.DataFrame) -> Spec:
    """A menu that shows the rows of one value of a field, where it has several."""
    options = frame[field].unique(maintain_order=True).to_list()
    if len(options) < 2:
        return {}
    menu = {"input": "select", "options": options, "name": label}
    return {
        "params": [{"name": f"picked_{field}", "value": options[0], "bind": menu}],
        "transform": [{"filter": f"datum.{field} === picked_{field}"}],
    }
