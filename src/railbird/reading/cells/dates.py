"""Dates in the usual spellings. The day is taken as written, whatever time or zone follows it."""

from collections.abc import Callable
from datetime import date

import polars as pl

from railbird.options.groups import DateOrder
from railbird.reading.cells.distinct import DoubtError, where
from railbird.wording import Advice

# How months begin in English, French, German, Spanish, Portuguese, Italian, Dutch and the Nordic languages.
_MONTHS = (
    "jan jän ene gen", "feb fev fév", "mar mär mrz mrt maa", "apr abr avr", "may mai mag mei maj",
    "jun juin giu", "jul juil lug", "aug ago aoû aou", "sep set", "oct okt out ott", "nov",
    "dec dez dic déc des",
)  # fmt: skip
_MONTH_OF = {start: number for number, starts in enumerate(_MONTHS, 1) for start in starts.split()}
_MONTH = rf"({'|'.join(_MONTH_OF)})[a-zà-ÿ]*"
_DAY = r"([0-9]{1,2})(?:st|nd|rd|th|er|º)?"
_GAP = r"(?:[\s,./-]|de |of )*"
_YEAR = r"([0-9]{4}|[0-9]{2})(?:$|[^0-9:])"
_NUMERIC = r"(?:^|[^0-9:])([0-9]{1,4})\s*([-/.年 ])\s*([0-9]{1,2})\s*[-/.月 ]\s*([0-9]{1,4})(?:$|[^0-9:])"
_DATE_AFTER_TIME = r":.*(?:[ ,][0-9]{4}|[0-9][-/.][0-9]+[-/.][0-9]|[0-9][- ][a-zA-Z]{3,}[- ][0-9])"
# Two-digit years below this are of the present century.
_PIVOT = 70
_EXCEL_EPOCH = date(1899, 12, 30)


def without_time(column: pl.Series) -> pl.Series:
    """Timestamps cut before the hour, so that few are distinct. One that ends with its date stays whole.

    >>> without_time(pl.Series(["1/2/25 9:30", "2025-02-01T09:30", "9:30 1/2/25"])).to_list()
    ['1/2/25', '2025-02-01T', '9:30 1/2/25']
    """
    if column.dtype != pl.String or not column.str.contains(":", literal=True).any():
        return column
    text = pl.first()
    hour = text.str.find(":", literal=True).cast(pl.Int32) - 2
    cut = pl.when(hour > 2, ~text.str.contains(_DATE_AFTER_TIME)).then(text.str.head(hour))
    return column.to_frame().select(cut.otherwise(text)).to_series()


def parse_dates(values: pl.Series, settle: Callable[[list[DateOrder]], DateOrder | None]) -> pl.Series:
    """Lower-case text, serial numbers or timestamps as dates, and null where they are none.

    `settle` chooses among the orders of day, month and year that fit the most cells.

    >>> cells = pl.Series(["19-ott-25 14:59", "jun 24, 2025", "13/01/2025", "45658"])
    >>> parse_dates(cells, lambda orders: orders[0]).cast(str).to_list()
    ['2025-10-19', '2025-06-24', '2025-01-13', '2025-01-01']
    """
    if values.dtype in (pl.Date, pl.Datetime):
        return values.dt.date()
    if values.dtype != pl.String:
        return _counted(values)
    days = values.str.extract(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}", 0).str.to_date("%Y-%m-%d", strict=False)
    for spelling in (_counted, _worded):
        days = where(days.is_null() & values.is_not_null(), values, spelling, days)
    rest = days.is_null() & values.is_not_null()
    try:
        return where(rest, values, lambda text: _numeric(text, settle), days)
    except DoubtError as doubt:
        doubt.doubtful = rest.clone().scatter(rest.arg_true(), doubt.doubtful)
        raise


def _day(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    year = year.cast(pl.Int32)
    year = (
        pl.when(year < _PIVOT)
        .then(year + 2000)
        .when(year < 100)
        .then(year + 1900)
        .when(year > 1800)
        .then(year)
    )
    return pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)


def _counted(values: pl.Series) -> pl.Series:
    """A spreadsheet's day number, yyyymmdd, or Unix time in seconds or milliseconds."""
    count = pl.col("count")
    epoch_day = (
        pl.when(count.is_between(20_000, 80_000))
        .then(count + (_EXCEL_EPOCH - date(1970, 1, 1)).days)
        .when(count.is_between(5e8, 5e9))
        .then(count / 86_400)
        .when(count.is_between(5e11, 5e12))
        .then(count / 86_400_000)
    )
    packed = pl.when(count.is_between(19e6, 22e6)).then(count).cast(pl.Int64).cast(pl.String)
    days = (
        epoch_day.floor().cast(pl.Int32).cast(pl.Date).fill_null(packed.str.to_date("%Y%m%d", strict=False))
    )
    if values.dtype == pl.String:
        values = values.str.replace(",", ".").str.replace(r"^([0-9]{8})[t ].*", "${1}")
    return values.cast(pl.Float64, strict=False).to_frame("count").select(days).to_series()


def _worded(text: pl.Series) -> pl.Series:
    def read(pattern: str, year: int, month: int, day: int) -> pl.Expr:
        parts = pl.first().str.extract_groups(pattern).struct
        return _day(parts[year], parts[month].replace_strict(_MONTH_OF, default=None), parts[day])

    days = pl.coalesce(
        read(rf"^([0-9]{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}", 0, 1, 2),
        read(rf"(?:^|[^0-9:]){_DAY}{_GAP}{_MONTH}{_GAP}{_YEAR}", 2, 1, 0),
        read(rf"{_MONTH}{_GAP}{_DAY}[\s,./-]+(?:[0-9]+:[0-9:]+ (?:[a-z]+ )?)?{_YEAR}", 2, 0, 1),
    )
    return text.to_frame().select(days).to_series()


def _numeric(text: pl.Series, settle: Callable[[list[DateOrder]], DateOrder | None]) -> pl.Series:
    parts = text.str.extract_groups(_NUMERIC).struct.rename_fields(["a", "mark", "b", "c"]).struct.unnest()
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year_first = pl.when(a.str.len_bytes() == 4).then(_day(a, b, c))
    readings = parts.select(
        dmy=year_first.otherwise(_day(c, b, a)), mdy=year_first.otherwise(_day(c, a, b)), ymd=_day(a, b, c)
    )
    # Nobody puts the month first with dots, and a short year comes first only where nothing else fits.
    usual: list[DateOrder] = ["dmy"] if (parts["mark"] == ".").all() else ["dmy", "mdy"]
    most = max(readings[order].count() for order in usual)
    fitting = [order for order in usual if readings[order].count() == most]
    if not most:
        fitting = ["mdy" if readings["mdy"].count() > readings["ymd"].count() else "ymd"]
    differ = readings["dmy"].ne_missing(readings["mdy"])
    mixed = len(usual) > 1 and all(
        (readings[x].is_null() & readings[y].is_not_null()).any() for x, y in (usual, usual[::-1])
    )
    order = settle(usual if mixed else fitting) or (None if differ.any() else fitting[0])
    if order is None:
        raise DoubtError(
            differ, "is ambiguous: the day or the month could come first.", Advice("date_order", "dmy", "mdy")
        )
    return readings[order]
