"""What closing prices say of skill.

A closing price without its margin gives a chance q that is nearly the truth. So q - p has the mean of the
score won - p, with a small part of its noise, and Σ (q - p) / Σ p(1 - p) measures insight. What the closing
price misses is a further δ, which is near 0 unless the results say otherwise: its prior is narrow, with a
heavy tail.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from railbird.numerics.arrays import Floats, Ints

# These are judgements, and were not fitted. δ has the first sd, or with this chance the second.
USUAL_SD, TAIL_CHANCE, TAIL_SD = 0.025, 0.02, 0.3
# A price usually moves this far in log-odds, which counts as so many bets. Bets with no closing price may
# differ from the rest by as much.
USUAL_MOVE, PSEUDO_BETS = 0.15, 3
# How a margin falls on a market's prices is unsure by this share of it.
UNEVEN_MARGIN = 0.5
# An unknown book: its possible values, the mean of its logarithm before any results, and how many stand for
# it.
BOOKS, USUAL_MARGIN, STAND_INS = np.exp(np.linspace(0, 0.3, 301)), 0.08, 7
# So many markets settle what a file's closing prices add up to, and fewer than the second do not.
MARKETS_KEPT, FEWEST_BOOKS = 5_000, 3

VALUE_SUMS = ("clv_bets", "clv_sum", "clv_squares", "clv_with_margin")
_WEIGHT, _P = pl.col("weight"), 1 / pl.col("odds")


def with_closing_chance(bets: pl.DataFrame) -> pl.DataFrame:
    """`q` where there is a closing price at the line that was taken, and whether it `holds_margin` still."""
    q = pl.when(~pl.col("line_moved").fill_null(False) if "line_moved" in bets else True).then(
        1 / pl.col("closing_odds")
    )
    book = q + 1 / pl.col("closing_rival") if "closing_rival" in bets else pl.lit(None, pl.Float64)
    shown = (book - 1).abs().le(0.25).fill_null(False) & (book >= 0.9).fill_null(False)
    return bets.with_columns(q=pl.when(shown).then(q / book).otherwise(q), holds_margin=~shown)


def value_sums() -> list[pl.Expr]:
    """What adds up to the mean of odds / closing odds - 1 and its error, given each bet's `weight`."""
    value = pl.col("odds") * pl.col("q") - 1
    figures = (value.is_not_null(), value, value**2, value.is_not_null() & pl.col("holds_margin"))
    return [(_WEIGHT * each).fill_null(0).alias(name) for name, each in zip(VALUE_SUMS, figures, strict=True)]


def evidence_sums() -> list[pl.Expr]:
    """What adds up to a record's `Closing`, likewise."""
    gain, information = pl.col("q") - _P, _P * (1 - _P)
    figures = {
        "bets": pl.lit(1),
        "gain": gain,
        "information": information,
        "with_margin": pl.col("q") * pl.col("holds_margin"),
    }
    figures |= {"gain²": gain**2, "product": gain * information, "information²": information**2}
    known = pl.when(pl.col("q").is_not_null()).then(_WEIGHT)
    return [(known * figure).fill_null(0).alias(f"closing {name}") for name, figure in figures.items()]


def closing_line_value(totals: pl.DataFrame, book: float | None) -> pl.DataFrame:
    """The mean with Student's 95% interval, which takes two picks. A known margin is taken off."""
    from scipy.special import stdtrit

    count, total, squares, with_margin = (pl.col(name).fill_null(0) for name in VALUE_SUMS)
    freedom, place = np.unique(totals.select(count.round(6).floor() - 1).to_series(), return_inverse=True)
    student = pl.Series(stdtrit(freedom, 0.975)[place], nan_to_null=True)
    mean = pl.when(count > 0).then(total / count)
    reach = student * ((squares / count - mean**2).clip(0) / (count - 1)).sqrt()
    kept = 1 - with_margin / count * (1 - 1 / (book or 1))
    ends = {"clv": mean, "clv_low": mean - reach, "clv_high": mean + reach}
    return totals.select(**{name: (1 + each) * kept - 1 for name, each in ends.items()}, clv_bets=count)


def market_sides(bets: pl.DataFrame) -> pl.DataFrame | None:
    """The closing price of each `selection` of some markets. Any part of a file picks the same ones."""
    if not {"closing_odds", "event", "selection"} <= set(bets.columns):
        return None
    bets = bets.filter(pl.col("side").is_null()) if "side" in bets else bets
    # The sides of a handicap have opposite lines.
    names = [
        pl.col(name).cast(pl.String).str.strip_chars("+-")
        for name in ("event", "date", "market", "line")
        if name in bets
    ]
    market = pl.concat_str(names, separator="\0", ignore_nulls=True).hash()
    return first_markets(
        [bets.drop_nulls(["q", "event", "selection"]).select("selection", "closing_odds", market=market)]
    )


def first_markets(parts: list[pl.DataFrame]) -> pl.DataFrame:
    sides = pl.concat(parts)
    last = sides["market"].unique().bottom_k(MARKETS_KEPT).max()
    return (
        sides.filter(pl.col("market") <= (last or 0))
        .group_by("market", "selection")
        .agg(pl.min("closing_odds"))
    )


def closing_book(sides: pl.DataFrame | None) -> float | None:
    """What a market's closing prices add up to, where the file shows every side of a few.

    A market with a side missing adds up to too little, so this leans to the higher books.
    """
    if sides is None:
        return None
    books = (
        sides.group_by("market")
        .agg(book=(1 / pl.col("closing_odds")).sum(), sides=pl.len())
        .filter(pl.col("sides") > 1)["book"]
    )
    whole = books.filter(books.is_between(0.98, 1.4))
    return (
        max(float(np.quantile(whole, 0.75)), 1.0) if len(whole) >= max(FEWEST_BOOKS, len(books) / 2) else None
    )


@dataclass(frozen=True)
class Closing:
    """A likelihood of each record's insight, which is flat where the variance is infinite."""

    # The insight that the prices show as they stand, and how much of it a margin would take away.
    shown: Floats
    exposure: Floats
    variance: Floats
    # Equally likely values of the book, or the one that is known.
    books: Floats

    @classmethod
    def of(cls, totals: pl.DataFrame, book: float | None, found: Floats, information: Floats) -> Self:
        """`found` is the insight that the results show, with this information."""
        names = ("bets", "gain", "information", "with_margin", "gain²", "product", "information²")
        bets, gain, total, with_margin, squares, product, weights = (
            totals[f"closing {name}"].fill_null(0).to_numpy() for name in names
        )
        known, total = bets > 1e-9, np.maximum(total, 1e-100)
        shown, count = gain / total, np.maximum(bets, 1e-9)
        residual = np.maximum(squares - 2 * shown * product + shown**2 * weights, 0)
        noise = (
            (residual + PSEUDO_BETS * USUAL_MOVE**2 * weights / count)
            * count
            / (count + PSEUDO_BETS - 1)
            / total**2
        )
        unseen = 1 - bets / np.maximum((totals["weight"] + totals["missing"]).to_numpy(), count)
        variance = noise * totals["design_effect"].to_numpy() + USUAL_SD**2 + (USUAL_MOVE * unseen) ** 2
        closing = cls(shown, with_margin / total, np.where(known, variance, np.inf), np.array([book or 1.0]))
        if book is None and with_margin.any():
            closing = replace(closing, books=closing._likely_books(found, information))
        uneven = UNEVEN_MARGIN * np.log(closing.books.mean()) * (with_margin > 0)
        between = closing.exposure * np.ptp(1 / closing.books) / STAND_INS / 2
        return replace(closing, variance=closing.variance + uneven**2 + between**2)

    def _likely_books(self, found: Floats, information: Floats) -> Floats:
        """The book is the same for the whole field, so all its results bear on it."""
        weight = 1 / (self.variance + 1 / np.maximum(information, 1e-100))
        gap, taken = self.shown - found, 1 - 1 / BOOKS
        precision = max(float(weight @ self.exposure**2), 1e-100)
        # No field is large enough to tell a margin from a δ that all its bettors share.
        variance = 1 / precision + USUAL_SD**2 * weight.sum() / precision
        log_density = (
            -((taken - weight @ (gap * self.exposure) / precision) ** 2) / variance / 2
            - np.log(BOOKS) / USUAL_MARGIN
        )
        below = np.exp(log_density - log_density.max()).cumsum()
        return np.interp((np.arange(STAND_INS) + 0.5) / STAND_INS, below / below[-1], BOOKS)

    def __getitem__(self, who: slice | Ints) -> "Closing":
        return Closing(self.shown[who], self.exposure[who], self.variance[who], self.books)

    def insight(self, book: float) -> Floats:
        return self.shown - self.exposure * (1 - 1 / book)

    def likelihood(self, insights: Floats, book: float) -> Floats:
        """At each of these insights (rows) for each record, up to a constant."""
        square, variance = (insights[:, None] - self.insight(book)) ** 2 / -2, np.minimum(self.variance, 1e12)
        wide = variance + TAIL_SD**2
        # The tail never falls to nothing, so that results can overrule any closing prices.
        tail = TAIL_CHANCE / (1 - TAIL_CHANCE) * np.sqrt(variance / wide) / (1 - square / wide) ** 1.5
        likelihood: Floats = np.exp(square / variance) + tail
        return likelihood
