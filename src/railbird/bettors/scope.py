"""Which bets count, in which slice, and for how much."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

BAND_EDGES = (1.5, 2, 3, 5, 10, 20)
BANDS = ("under 1.5", "1.5 to 2", "2 to 3", "3 to 5", "5 to 10", "10 to 20", "20 or more")
BLANK = "(blank)"
_BY_ODDS = ("odds", "oddsband", "band", "price", "priceband")
_BY_DATE = {"day": "%Y-%m-%d", "date": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}


@dataclass(frozen=True, kw_only=True)
class Scope:
    # The first and last days whose bets count.
    since: date | None = None
    as_of: date | None = None
    # The age at which a bet counts for half in skill.
    half_life: timedelta | None = None
    # A column of the file, a span of the calendar or "odds".
    by: str | None = None

    @property
    def _by(self) -> str:
        return re.sub(r"[\W_]", "", self.by or "").lower()

    @property
    def needs_dates(self) -> bool:
        return bool(self.since or self.as_of or self.half_life) or self._by in _BY_DATE

    @property
    def file_column(self) -> str | None:
        """The further column that the file must have for slicing."""
        return None if self._by in (*_BY_DATE, *_BY_ODDS) else self.by

    def within(self, bets: pl.DataFrame) -> pl.DataFrame:
        if not (self.since or self.as_of):
            return bets
        return bets.filter(pl.col("date").is_between(self.since or date.min, self.as_of or date.max))

    def slices(self, bets: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """The names of the slices in order, and each bet's place among them."""
        if self._by in _BY_DATE:
            values, name = bets["date"], pl.first().dt.strftime(_BY_DATE[self._by])
        elif self._by in _BY_ODDS:
            values = bets.select(pl.sum_horizontal(pl.col("odds") >= edge for edge in BAND_EDGES)).to_series()
            name = pl.first().replace_strict(dict(enumerate(BANDS)), return_dtype=pl.String)
        else:
            values, name = bets["slice"].cast(pl.String).fill_null(BLANK), pl.first()
        distinct = values.unique()
        names = distinct.to_frame().select(slice=name).to_series()
        places = values.replace_strict(distinct, names.rank("dense") - 1).cast(pl.Int64)
        return names.unique().sort(), places

    def slice_order(self) -> pl.Expr:
        return pl.col("slice").cast(pl.Enum(BANDS)) if self._by in _BY_ODDS else pl.col("slice")

    def halvings_a_day(self) -> float:
        return timedelta(days=1) / self.half_life if self.half_life else 0.0
