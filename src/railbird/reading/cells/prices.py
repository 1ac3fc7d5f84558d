"""Prices. Fractions, signed moneylines and marked cents speak for themselves; bare numbers do not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from railbird.odds.spellings import from_fraction, from_number
from railbird.options.groups import OddsFormat
from railbird.reading.cells.distinct import extremes, repeated, where
from railbird.reading.tables.roles import plain

# One kind of price sets a column's format when it outnumbers the other by this much.
DOMINANCE = 5
# Past this, the other side of a price rounds to a certainty.
LONGEST_ODDS = 1e15
# There are only so many whole numbers from 20 to 99, however many prices a column has.
_WHOLE_LONGSHOTS = 80
_CENTS = r"^([0-9]{1,2}(?:[.,][0-9]+)?)\s*(?:¢|c|cents?|%)$"
_HINTS: dict[OddsFormat, tuple[str, ...]] = {
    "american": ("american", "moneyline", "usodds", "oddsus"),
    "cents": ("cents", "contract", "share"),
    "fractional": ("fraction",),
    "hong_kong": ("hkodds", "oddshk", "hongkong", "hkprice"),
    "malay": ("malay",),
    "indonesian": ("indoodds", "oddsindo", "indonesia"),
    "decimal": ("dec", "bsp"),
}
EXCEL_DATE = r"(?i)^(?:[0-9]+[-/.][0-9]+[-/.][0-9]{2}|[0-9]+[-. ]+[a-z]{3}|[a-z]{3}[- ][0-9]|[3-5][0-9]{4}$)"
MADE_A_DATE = "looks like a fraction that a spreadsheet made into a date.", "Format it as text and retype it."


class Cents(Enum):
    """How far the rest of a table suggests that prices from 1 to 99 are in cents."""

    NO = auto()
    IF_PRICED = auto()
    MAYBE = auto()
    LIKELY = auto()


@dataclass(frozen=True, kw_only=True)
class _Census:
    """How many of a column's prices are of each kind."""

    signed: int
    evident: int
    # Bare numbers under 1, from 1 to 100, and from 100 up.
    below: int
    short: int
    long: int
    # Those that are not whole, and those from 20 to 99.
    broken: int
    longshots: int
    # Negative numbers above -1, and from there to -100.
    malay: int
    indonesian: int

    def formats(self, cents: Cents, *, priced: bool) -> Sequence[OddsFormat]:
        signed, evident, short, long = self.signed, self.evident, self.short, self.long
        if self.malay > 1 and DOMINANCE * self.malay > self.below + short + signed:
            return ["malay"]
        if self.indonesian > 1 and DOMINANCE * self.indonesian > short + signed and self.broken:
            return ["indonesian", "decimal"]
        if signed > DOMINANCE * short or (signed and not long and not short):
            return ["american"]
        if long and (signed * DOMINANCE > short or (long > DOMINANCE * short and not self.broken)):
            return ["american", "decimal"] if not evident or signed else ["fractional", "decimal", "american"]
        if self.below > 1 and not short and not evident:
            return ["cents"] if priced else ["cents", "hong_kong"]
        if self.below > 1 and DOMINANCE * self.below > short and not evident:
            return ["hong_kong", "decimal"]
        if short and not self.broken and evident >= short:
            return ["fractional", "decimal"]
        return ["cents", "decimal"] if self._like_cents(cents, priced) else ["decimal"]

    def _like_cents(self, cents: Cents, priced: bool) -> bool:
        if self.long or self.evident or not self.longshots:
            return False
        share = self.longshots / min(self.short, _WHOLE_LONGSHOTS) if self.short else 0
        if cents is Cents.LIKELY and priced:
            return share > 1 / 4
        suspect = priced if cents is Cents.IF_PRICED else cents is not Cents.NO
        return suspect and not self.broken and share > 1 / 2 and self.longshots > 2


@dataclass(frozen=True)
class PriceCells:
    """What each distinct cell says on its own."""

    # Decimal odds of the cells that are fractions or marked as cents.
    evident: pl.Series
    bare: pl.Series
    plus: pl.Series

    @classmethod
    def of(cls, values: pl.Series, numbers: Callable[[pl.Series], pl.Series]) -> "PriceCells":
        nothing = repeated(None, len(values))
        if values.dtype != pl.String:
            return cls(nothing, numbers(values), repeated(False, len(values)))
        odd = values.is_not_null() & values.cast(pl.Float64, strict=False).is_null()
        # A price may have another form of itself after it, as in "6/4 (2.50)".
        values = where(odd, values, lambda text: text.str.replace(r"(\S)\s*\(.*\)$", "${1}"), values)
        evident = where(odd, values, _evident, nothing)
        bare = values.set(evident.is_not_null(), None).str.strip_chars("@x ")
        figures = numbers(bare)
        if evident.count():
            # Among fractions, this is the day number of one that a spreadsheet took for a date.
            figures = figures.set(figures.is_between(36_000, 60_000).fill_null(False), None)
        return cls(evident, figures, values.str.starts_with("+").fill_null(False))

    def decimal(self, written: OddsFormat, *, signed: bool = True) -> pl.Series:
        """Decimal odds with bare numbers in this format, and null for whatever is not a price above 1."""
        bare = pl.col("bare")
        odds = from_number(bare, written)
        if written == "american":
            odds = odds.fill_null(pl.when(bare.is_between(1, 100) & (bare % 1 != 0)).then(bare))
        elif (
            signed
            and written not in ("malay", "indonesian")
            and (self.plus.any() or (self.bare <= -100).any())
        ):
            odds = pl.when((bare < 0) | pl.col("plus")).then(from_number(bare, "american")).otherwise(odds)
        if self.evident.count():
            odds = pl.col("evident").fill_null(odds)
        decimal = self.bare if odds is bare else pl.DataFrame(vars(self)).select(odds).to_series()
        if all(1 < end < LONGEST_ODDS for end in extremes(decimal) or ()):
            return decimal
        return decimal.set(~decimal.is_between(1, LONGEST_ODDS, "none").fill_null(True), None)

    def formats(self, heading: str, cents: Cents = Cents.IF_PRICED) -> Sequence[OddsFormat]:
        """The formats that the bare numbers could be in."""
        bare = pl.col("bare")
        signed = (bare <= -100) | pl.col("plus")
        counts = pl.DataFrame(vars(self)).select(
            signed=signed.sum(),
            evident=pl.col("evident").count(),
            below=bare.is_between(0, 1, "none").sum(),
            short=(bare.is_between(1, 100, "none") & ~signed).sum(),
            long=((bare >= 100) & ~signed).sum(),
            broken=((bare % 1 != 0) & (bare > 1)).sum(),
            longshots=bare.filter(bare.is_between(20, 99)).n_unique(),
            malay=bare.is_between(-1, 0, "none").sum(),
            indonesian=bare.is_between(-100, -1, "none").sum(),
        )
        possible = _Census(**counts.row(0, named=True)).formats(cents, priced="price" in plain(heading))
        hinted = [name for name, words in _HINTS.items() if any(word in plain(heading) for word in words)]
        chosen = [name for name in hinted if name in possible or name not in ("american", "decimal")]
        in_doubt = len(possible) > 1 and self.differ(possible).any()
        return chosen[:1] or (possible if in_doubt else possible[:1])

    def differ(self, formats: Sequence[OddsFormat]) -> pl.Series:
        """The cells that the first two formats read differently."""
        return self.decimal(formats[0]).ne_missing(self.decimal(formats[1]))


def _evident(text: pl.Series) -> pl.Series:
    cents = pl.first().str.extract(_CENTS).str.replace(",", ".").cast(pl.Float64)
    return text.to_frame().select(from_fraction(pl.first()).fill_null(100 / cents)).to_series()


def could_be(formats: Sequence[OddsFormat]) -> str:
    names = {"american": "American", "hong_kong": "Hong Kong", "indonesian": "Indonesian"}
    return f"is ambiguous: it could be {' or '.join(names.get(each, each) for each in formats)}."
