"""The look that all charts share, and short ways to write their parts.

Colour never works alone: each series also has its own dash or shape.
"""

from collections.abc import Mapping
from typing import Any

import polars as pl

from railbird.report.charts.chart import Spec

INK, MUTED, FAINT, RULE = "#1c2530", "#566170", "#8a94a0", "#e6e8eb"
# From Okabe and Ito's palette for colour-blind readers.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9"
COLOURS = (BLUE, ORANGE, INK, GREEN, PINK, SKY)
DASHES = ([1, 0], [7, 3], [2, 3], [10, 3, 2, 3], [4, 4], [14, 4])
SHAPES = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down")

HEIGHT = 240
ROW = {"step": 24}
# The axis of a count.
WHOLE = {"format": ",d", "tickMinStep": 1}
# The most rows of a chart that has one for each name.
MOST_ROWS = 30
# Multiples of the starting bankroll: past one it takes a log scale, and that scale ends at the other.
MUCH_GROWTH, RUIN = 10, 0.01

_NOTES = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]
_IN_ORDER = {"field": "row", "op": "min"}
_LABELS = {"labelColor": MUTED, "labelFontSize": 12, "titleColor": MUTED, "titleFontSize": 12}
THEME: Spec = {
    "font": "Inter, system-ui, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    # Marks describe themselves to a screen reader. An axis would not notice that its data had changed.
    "axis": _LABELS | {"aria": False, "domain": False, "ticks": False, "gridColor": RULE, "labelPadding": 8},
    "axisX": {"titleFontWeight": 500, "titlePadding": 10, "labelSeparation": 10},
    "axisY": {"titleFontWeight": 500, "titlePadding": 10},
    "axisQuantitative": {"tickCount": 6, "grid": True},
    "axisTemporal": {"tickCount": 6},
    "legend": _LABELS
    | {"aria": False, "orient": "top", "symbolOpacity": 1, "title": None, "columnPadding": 14, "offset": 12},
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


def money(field: str, amounts: pl.DataFrame, start: float) -> Spec:
    """A bankroll's axis. Growth compounds, so much of it is drawn in proportion, with ruin at the foot."""
    values = amounts.to_numpy()
    labels: Spec = {"labelExpr": "datum.label && format(datum.value, datum.value < 1e7 ? ',~f' : '~e')"}
    if not (values > MUCH_GROWTH * start).any():
        return number(field, "Bankroll", axis=labels, scale={"zero": False})
    title = "Bankroll (log scale)"
    scale: Spec = {"type": "log", "nice": False}
    if values.min() < RUIN * start:
        scale |= {"domainMin": RUIN * start, "clamp": True}
        title = f"Bankroll (log scale, cut off at {RUIN * start:,g})"
    elif start >= 10 and values.max() < _NOTES[-1]:
        labels |= {"values": _NOTES, "tickCount": 7}
    return number(field, title, axis=labels, scale=scale)


def text(field: str, title: str) -> Spec:
    return {"field": field, "type": "nominal", "title": title}


def days(field: str) -> Spec:
    month, date = "%b %Y", "%-d %b"
    labels = {"format": {"quarter": month, "month": month, "week": date, "date": date, "hours": " "}}
    return {"field": field, "type": "temporal", "title": None, "scale": {"type": "utc"}, "axis": labels}


def day(field: str) -> Spec:
    """A date in a tooltip, which is the same day in every time zone."""
    return {"field": field, "timeUnit": "utcyearmonthdate", "title": "Date", "format": "%-d %b %Y"}


def names(field: str) -> Spec:
    """A row for each name, in the order of the data."""
    labels = {"labelColor": INK, "labelFontSize": 13, "labelLimit": 300, "grid": False}
    # Long names often differ only at the end, so the middle goes.
    labels["labelExpr"] = f"truncate(datum.label, {_by_screen(17, 38)['expr']}, 'center')"
    return {"field": field, "type": "nominal", "sort": _IN_ORDER, "title": None, "axis": labels}


def series(field: str, second: str, colours: Mapping[str, str] | None = None, **placing: str) -> Spec:
    """A colour for each value, repeated on a second channel: `strokeDash` or `shape`."""
    legend = {"columns": _by_screen(3 if colours else 2, 5), "labelLimit": 130, **placing}
    if second == "strokeDash":
        legend |= {"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2}
    styles = {
        "color": colours.values() if colours else COLOURS,
        second: SHAPES if second == "shape" else DASHES,
    }
    domain = {"domain": list(colours)} if colours else {}
    return {
        channel: {"field": field, "sort": _IN_ORDER, "scale": domain | {"range": [*each]}, "legend": legend}
        for channel, each in styles.items()
    }


def _by_screen(narrow: int, wide: int) -> Spec:
    """Naming `width` has Vega choose again when a phone is turned."""
    return {"expr": f"max(windowSize()[0], width) < 640 ? {narrow} : {wide}"}


def distinct(column: str, *within: str) -> pl.Expr:
    """Labels with any repeats numbered, since two rows of one name would be drawn as one."""
    repeat = pl.int_range(1, pl.len() + 1).over(column, *within)
    return pl.when(repeat > 1).then(pl.format("{} ({})", column, repeat)).otherwise(column)


def first_of(shown: int, total: int, noun: str) -> str:
    """The end of a caption whose chart leaves some out."""
    return f" Showing the first {shown} of {total:,} {noun}." if shown < total else ""


def baseline(channel: str, at: float = 0) -> Spec:
    """A reference line, at which `x` or `y` has this value."""
    return {"data": {"values": [{}]}} | layer(
        {"type": "rule", "color": FAINT}, **{channel: {"datum": at, "type": "quantitative"}}
    )


def band(x: Spec, low: Spec, high: str, colour: str, opacity: float) -> Spec:
    return layer({"type": "area", "color": colour, "opacity": opacity}, x=x, y=low, y2={"field": high})


def interval(y: Spec, low: Spec, high: str, **encoding: Any) -> Spec:
    """A line from one end of an estimate to the other."""
    mark = {"type": "rule", "strokeWidth": 3, "strokeCap": "round", "opacity": 0.45, "color": FAINT}
    return layer(mark, y=y, x=low, x2={"field": high}, **encoding)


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
