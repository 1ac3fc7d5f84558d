"""Values written for people."""

import math
from typing import Any

import polars as pl

from railbird.report.view import Column, Style, Tabular

MISSING = "–"
# Past this, digits are noise and would not fit a column.
HUGE = 1e12

_FORMATS = {
    Style.NUMBER: ",.3f",
    Style.SIGNED: "+z,.3f",
    Style.FINE: "+z,.4f",
    Style.ODDS: ",.2f",
    Style.MONEY: "z,.2f",
    Style.PROFIT: "+z,.2f",
    Style.PERCENT: "z,.1%",
    Style.RETURN: "+z,.1%",
}


def written(value: Any, style: Style) -> str:
    """One value in a style. A chance is never rounded into a certainty.

    >>> written(1204.5, Style.PROFIT), written(6.5, Style.COUNT), written(None, Style.ODDS)
    ('+1,204.50', '6.5', '–')
    >>> [written(chance, Style.PERCENT) for chance in (0, 1e-9, 0.55, 0.99999, 1)]
    ['0.0%', '<0.1%', '55.0%', '>99.9%', '100.0%']
    """
    if value is None:
        return MISSING
    if style is Style.TEXT:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) >= HUGE:
        return f"{value:.2e}"
    if style is Style.CHANCE:
        return f"{100 * value:.{min(max(1, 2 - math.floor(math.log10(100 * value or 1))), 8)}f}%"
    if style is Style.COUNT:
        return f"{value:,.1f}".removesuffix(".0")
    if style is Style.PERCENT and 0 < value < 0.0005:
        return "<0.1%"
    if style is Style.PERCENT and 0.9995 <= value < 1:
        return ">99.9%"
    return format(value, _FORMATS[style])


def total_of(grid: Tabular, column: Column) -> str:
    """A cell of a table's last row, which is empty where the column has no total."""
    return written(grid.total[column.key], column.style) if grid.total and column.key in grid.total else ""


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "bet"), counted(1200, "bet")
    ('1 bet', '1,200 bets')
    """
    return f"{written(count, Style.COUNT)} {noun if count == 1 else plural or noun + 's'}"


def safe_side(price: pl.Expr, *, lay: pl.Expr | bool = False) -> pl.Expr:
    """A break-even price to two places: rounded up for a back, and down for a lay.

    >>> pl.select(safe_side(pl.lit(3.121))).item()
    3.13
    """
    hundredths = (100 * price).round(6)
    return pl.when(lay).then(hundredths.floor()).otherwise(hundredths.ceil()) / 100
