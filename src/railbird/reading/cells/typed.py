"""Single values, as typed in an option or passed in Python."""

import re
from datetime import date, datetime

import polars as pl

from railbird.errors import bad_option
from railbird.options.groups import DateOrder, OddsFormat
from railbird.reading.cells.dates import parse_dates
from railbird.reading.cells.distinct import Cells, DoubtError
from railbird.reading.cells.numbers import parse_numbers
from railbird.reading.cells.prices import PriceCells, could_be


def _cell(value: object) -> pl.Series:
    return Cells.of(pl.Series([str(value)])).filled


def _small_numbers(text: pl.Series) -> pl.Series:
    """A lone mark is a decimal mark, except in a moneyline such as +1,200."""
    return parse_numbers(
        text, lambda _, cells: "," if cells.str.contains(r"^[0-9]+,|^[+-][0-9]+\.").any() else "."
    )


def typed_odds(value: str | float, *, name: str = "odds", odds_format: OddsFormat | None = None) -> float:
    """Decimal odds from text in any spelling. A number is decimal unless a format is given.

    >>> typed_odds("5/2"), typed_odds("-200"), typed_odds("1,85"), typed_odds("40c"), typed_odds(150)
    (3.5, 1.5, 1.85, 2.5, 150.0)
    """
    prices, is_text = PriceCells.of(_cell(value), _small_numbers), isinstance(value, str)
    # Nobody writes a moneyline with decimals, so 150.0 is a way to say which is meant.
    unsure = is_text and not odds_format and not re.search(r"[.,]\d\d?$", str(value))
    formats = prices.formats("") if unsure else [odds_format or "decimal"]
    if len(formats) > 1:
        raise bad_option(
            name, value, could_be(formats), f"Write +{value} for American or {value}.0 for decimal."
        )
    odds = prices.decimal(formats[0], signed=is_text).first()
    if not isinstance(odds, float):
        raise bad_option(name, value, "must be above 1, written like 2.5, 6/4 or +150.")
    return odds


def typed_day(
    value: str | date | None, name: str = "date", date_order: DateOrder | None = None
) -> date | None:
    """A day in any spelling that a file may use.

    >>> typed_day("2025-03-14"), typed_day("14 March 2025")
    (datetime.date(2025, 3, 14), datetime.date(2025, 3, 14))
    """
    # pandas's NaT is a date that does not equal itself.
    if value is None or (isinstance(value, date) and value == value):
        return value.date() if isinstance(value, datetime) else value
    try:
        day = parse_dates(
            _cell(value), lambda fits: date_order or (fits[0] if len(fits) == 1 else None)
        ).first()
    except DoubtError:
        raise bad_option(
            name, value, "could have the day or the month first.", "Write it like 2025-03-14."
        ) from None
    if not isinstance(day, date):
        raise bad_option(name, value, "must be a date, like 2025-03-14.")
    return day
