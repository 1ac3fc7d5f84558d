"""Closing-line value: odds taken / closing odds - 1, the return to expect if the closing price is fair."""

import numpy as np
import polars as pl

SUMS = ("clv_bets", "clv_sum", "clv_squares")
# A few thousand markets settle what a file's closing prices add up to.
BETS_FOR_BOOK = 100_000
FEWEST_BOOKS = 3


def closing_sums(share: pl.Expr) -> list[pl.Expr]:
    """Figures that add up to each bettor's mean and its error, given each bet's share of its pick."""
    value = pl.col("odds") / pl.col("closing_odds") - 1
    weight = pl.col("bets") * value.is_not_null() * share
    return [(weight * value.fill_null(0) ** power).alias(name) for power, name in enumerate(SUMS)]


def closing_line_value(totals: pl.DataFrame) -> pl.DataFrame:
    """The mean with Student's 95% interval, which takes two picks."""
    from scipy.special import stdtrit

    count, total, squares = (pl.col(name).fill_null(0) for name in SUMS)
    freedom, place = np.unique(totals.select(count.round(6).floor() - 1).to_series(), return_inverse=True)
    student = pl.Series(stdtrit(freedom, 0.975)[place], nan_to_null=True)
    mean = pl.when(count > 0).then(total / count)
    margin = student * ((squares / count - mean**2).clip(0) / (count - 1)).sqrt()
    return totals.select(clv=mean, clv_low=mean - margin, clv_high=mean + margin, clv_bets=count)


def closing_book(bets: pl.DataFrame) -> float | None:
    """What the closing prices of a market add up to, where the file shows every side of a few markets."""
    if not {"closing_odds", "event", "selection"} <= set(bets.columns):
        return None
    bets = bets.head(BETS_FOR_BOOK).drop_nulls(["closing_odds", "event", "selection"])
    if "line" in bets.columns:
        # The sides of a handicap have opposite lines.
        bets = bets.with_columns(pl.col("line").cast(pl.String).str.strip_chars("+-"))
    if "side" in bets.columns:
        bets = bets.filter(pl.col("side").cast(pl.String).ne_missing("lay"))
    market = [column for column in ("event", "date", "market", "line") if column in bets.columns]
    books = (
        bets.group_by(*market, "selection")
        .agg(pl.col("closing_odds").median())
        .group_by(market)
        .agg(book=(1 / pl.col("closing_odds")).sum(), sides=pl.len())
        .filter(pl.col("sides") > 1, pl.col("book").is_between(0.98, 1.4))["book"]
    )
    return float(np.median(books)) if len(books) >= FEWEST_BOOKS else None
