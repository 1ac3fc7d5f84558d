"""Numbers as they are written: with currency signs, thousands marks, decimal commas and brackets."""

import math
import re
from collections.abc import Callable, Iterable

import polars as pl

from railbird.reading.cells.distinct import DoubtError, where
from railbird.wording import Advice

_CURRENCY = (
    r"(?:[a-z]{0,2}\$|\p{Sc}|usd[tc]?|eur|gbp|aud|cad|nzd|hkd|brl|nok|sek|dkk|chf|pln|czk|huf|zar|inr|jpy|mxn"
    r"|btc|ron|lei|kr\.?|zł|kč|ft|rs\.?|units?|u|pts?|points?|[.,]-)"
)
_GROUPED = r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2,3})*,[0-9]{3})"
_WITH_POINT = rf"^[+-]?(?:(?:[0-9]*|{_GROUPED})\.[0-9]+|[0-9]+\.?|{_GROUPED})(?:e[+-]?[0-9]+)?$"
_DOTTED = r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+"
_WITH_COMMA = rf"^[+-]?(?:(?:[0-9]*|{_DOTTED}),[0-9]+|{_DOTTED})(?:e[+-]?[0-9]+)?$"
# 1,250 and 1.250 are the only shape that reads both ways.
_DOUBTFUL = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_SHOWS_MARK = re.compile(r"[^\w.,/:]*\d(?:[\d\s]|[.,]\d{3})*([.,])\d{1,2}[^\w.,/:]*")


def mark_among(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells show beyond doubt.

    >>> mark_among(["1.250", "€ 12,50", "06.09.25", "Over 2.5"])
    {','}
    """
    return {found[1] for cell in cells if len(cell) < 30 and (found := _SHOWS_MARK.fullmatch(cell))}


def _bare(text: pl.Series) -> pl.Series:
    bare = (
        pl.first()
        .str.replace_many(list("−–—－＋．，０１２３４５６７８９"), list("----+.,0123456789"))
        .str.replace_all(r"([0-9])[\s'’]([0-9]{3})", "${1}${2}")
        .str.replace_all(r"([0-9])[\s'’]([0-9]{3})", "${1}${2}")
        .str.replace(
            rf"^'?([(+-]?)\s*{_CURRENCY}?\s*([(+-]?)\s*(.*?)\s*{_CURRENCY}?(\)?)\s*{_CURRENCY}?$",
            "${1}${2}${3}${4}",
        )
        .str.replace(r"^\(\+(.*)\)$", "${1}")
        .str.replace(r"^(?:\(-?(.*)\)|([^-]+)-)$", "-${1}${2}")
        .str.replace("^(-?[0-9]{1,2})p$", "${1}e-2")  # pence
    )
    return text.to_frame().select(bare).to_series()


def _cast(text: pl.Series) -> pl.Series:
    return text.cast(pl.Float64, strict=False)


def _with_point(text: pl.Series) -> pl.Series:
    return _cast(text.str.extract(_WITH_POINT, 0).str.replace_all(",", "", literal=True))


def _with_comma(text: pl.Series) -> pl.Series:
    return _cast(
        text.str.extract(_WITH_COMMA, 0).str.replace_all(".", "", literal=True).str.replace(",", ".")
    )


def parse_numbers(values: pl.Series, settle: Callable[[set[str], pl.Series], str | None]) -> pl.Series:
    """Lower-case text as finite numbers, and null where it is none.

    Most cells read only one way. For the rest `settle` gives the decimal mark, from the marks that the
    column's other cells show and the doubtful cells themselves.

    >>> parse_numbers(pl.Series(["(£1,200.50)", "7,5 €", "1 000", "2.500", "ten"]), lambda *_: ",").to_list()
    [-1200.5, 7.5, 1000.0, 2500.0, None]
    """
    numbers = _cast(values)
    if values.dtype == pl.String:
        text, by_point = values, numbers
        if numbers.null_count() > values.null_count():
            odd = numbers.is_null() & values.is_not_null()
            text = where(odd, values, _bare, values)
            by_point = where(odd, text, _with_point, numbers)
            numbers = where(odd & by_point.is_null(), text, _with_comma, by_point)
        if (doubtful := text.str.contains(_DOUBTFUL)).any():
            doubtful, pointed = doubtful.fill_null(False), by_point.is_not_null()
            marked = text.str.contains("[.,]") & numbers.is_not_null() & ~doubtful
            shown = {mark for mark, cells in ((".", pointed), (",", ~pointed)) if (marked & cells).any()}
            mark = settle(shown, text.filter(doubtful))
            if mark is None:
                problem = "is ambiguous: its mark could set off thousands or decimals."
                raise DoubtError(doubtful, problem, Advice("decimal_mark", ".", ","))
            numbers = where(doubtful, text, _with_comma if mark == "," else _with_point, numbers)
    return (
        numbers if math.isfinite(numbers.sum()) else numbers.set(~numbers.is_finite().fill_null(True), None)
    )
