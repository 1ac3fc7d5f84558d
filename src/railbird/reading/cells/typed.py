"""Single values, as typed in an option or passed in Python."""

import math
import re
from datetime import date, datetime, timedelta

import polars as pl

from railbird.errors import InputError
from railbird.odds.spellings import OddsFormat
from railbird.reading.cells.dates import parse_dates
from railbird.reading.cells.distinct import Cells, DoubtError
from railbird.reading.cells.numbers import parse_numbers
from railbird.reading.cells.prices import PriceCells, doubt_between
from railbird.reading.options import DateOrder, check_options

_DAY = 86_400
_SECONDS = {
    "s sec secs second seconds": 1,
    "min mins minute minutes": 60,
    "h hr hrs hour hours": 3_600,
    "d day days": _DAY,
    "w wk wks week weeks": 7 * _DAY,
    "mo month months": 365.25 / 12 * _DAY,
    "y yr yrs year years": 365.25 * _DAY,
}
_UNITS = {unit: seconds for units, seconds in _SECONDS.items() for unit in units.split()}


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
    check_options({"odds_format": odds_format})
    prices, is_text = PriceCells.of(_cell(value), _small_numbers), isinstance(value, str)
    # Nobody writes a moneyline with decimals, so 150.0 is a way to say which is meant.
    unsure = is_text and not odds_format and not re.search(r"[.,]\d\d?$", str(value))
    formats = prices.formats("") if unsure else [odds_format or "decimal"]
    if len(formats) > 1:
        problem = doubt_between(prices, formats).problem.partition(" Pass")[0]
        raise InputError(f'{name} "{value}" {problem} Write +{value} for American or {value}.0 for decimal.')
    odds = prices.decimal(formats[0], signed=is_text).first()
    if not isinstance(odds, float):
        raise InputError(f'{name} "{value!s:.60}" must be above 1, written like 2.5, 6/4 or +150.')
    return odds


def typed_chance(value: str | float, *, name: str = "probability") -> float:
    """A share from 0 to 1, written as such or as a percentage.

    >>> typed_chance("55%"), typed_chance("0,55")
    (0.55, 0.55)
    >>> typed_chance(55)
    Traceback (most recent call last):
    railbird.errors.InputError: probability "55" must be from 0 to 1, like 0.55, or written like 55%.
    """
    text = str(value).strip()
    try:
        chance = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        chance = math.nan
    if not 0 <= chance <= 1:
        raise InputError(f'{name} "{text:.60}" must be from 0 to 1, like 0.55, or written like 55%.')
    return chance


def typed_duration(value: str | timedelta, *, name: str = "duration") -> timedelta:
    """A positive length of time, which must carry its unit.

    >>> typed_duration("7d"), typed_duration("1.5 hours")
    (datetime.timedelta(days=7), datetime.timedelta(seconds=5400))
    """
    found = re.fullmatch(r"(\d{1,12}(?:[.,]\d+)?|\.\d+)\s*([a-z]+)", str(value).strip().lower())
    duration = value
    if found and found[2] in _UNITS:
        seconds = float(found[1].replace(",", ".")) * _UNITS[found[2]]
        duration = timedelta(seconds=min(seconds, timedelta.max.days * _DAY))
    if not isinstance(duration, timedelta) or duration <= timedelta(0):
        raise InputError(
            f'{name} "{value!s:.60}" must be above 0 and carry a unit (s, min, h, d, w, mo or y), like 7d.'
        )
    return duration


def typed_day(value: str | date, *, name: str = "date", date_order: DateOrder | None = None) -> date:
    """A day in any spelling that a file may use.

    >>> typed_day("2025-03-14"), typed_day("14 March 2025")
    (datetime.date(2025, 3, 14), datetime.date(2025, 3, 14))
    """
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    check_options({"date_order": date_order})
    try:
        day = parse_dates(
            _cell(value), lambda fits: date_order or (fits[0] if len(fits) == 1 else None)
        ).first()
    except DoubtError:
        raise InputError(
            f'{name} "{value}" could have the day or the month first. Write it like 2025-03-14.'
        ) from None
    if not isinstance(day, date):
        raise InputError(f'{name} "{value!s:.60}" must be a date, like 2025-03-14.')
    return day
