"""The bets that were on offer: the price to choose by, and apart from it, what each went on to pay."""

from collections.abc import Collection

import numpy as np
import polars as pl

from railbird.betting.payoffs import (
    payout,
)
from railbird.betting.settlement import EVENT, cut_for_non_runners, place_payout, place_share, win_share
from railbird.odds.finishing import place_chances

# A book this far under 100% has lost runners, most often the beaten ones, which flatters any bet in it.
LEAST_BOOK = 0.75


def offers(runs: pl.DataFrame, markets: Collection[str]) -> pl.DataFrame:
    """A row for each bet, with `market` (win or place), `price`, `odds` and `payout`.

    Bets are chosen at `price`, which no result can have touched. They are struck at `odds`, and a unit stake
    returns `payout`, which is null if the bet is void.
    """
    runners = runs.with_columns(
        win_odds=cut_for_non_runners(pl.col("win_odds"), pl.lit(1)),
        place_odds=cut_for_non_runners(pl.col("place_odds"), pl.col("places_paid")),
    ).filter("ran")
    runners = runners.filter((win_book() >= LEAST_BOOK).fill_null(True))
    wanted = [{"win": _win_offers, "place": _place_offers}[market] for market in markets]
    return (
        pl.concat(make(runners) for make in wanted)
        .filter(pl.col("price") > 1)
        .sort("date", EVENT, "selection")
    )


def chance_of_offer() -> pl.Expr:
    """The forecast chance that each bet is paid."""
    return pl.when(pl.col("market") == "place").then("p_place").otherwise("p_win")


def win_book() -> pl.Expr:
    return _book(pl.col("win_odds"))


def _book(odds: pl.Expr) -> pl.Expr:
    """The sum of the chances in a race's prices, or null if one is missing."""
    return pl.when(odds.is_not_null().all()).then((1 / odds).sum()).over(EVENT)


def _win_offers(runners: pl.DataFrame) -> pl.DataFrame:
    odds = pl.col("win_odds")
    return runners.with_columns(
        market=pl.lit("win"), price=_knowable(odds, pl.lit(1)), odds=odds, payout=payout(odds, win_share())
    )


def _place_offers(runners: pl.DataFrame) -> pl.DataFrame:
    """Prices that only some runners have are really dividends, as results give them for the placed."""
    odds, places = pl.col("place_odds"), pl.col("places_paid")
    quoted = odds.is_not_null().all().over(EVENT)
    runners = runners.with_columns(estimate=_estimated_place_prices(runners))
    pooled = place_payout(pl.coalesce("place_dividend", odds))
    return runners.with_columns(
        market=pl.lit("place"),
        price=pl.when(places < pl.len().over(EVENT)).then(
            _knowable(pl.when(quoted).then(odds).otherwise("estimate"), places)
        ),
        odds=pl.when(quoted).then(odds).when(pooled > 1).then(pooled).otherwise("estimate"),
        payout=pl.when(quoted).then(payout(odds, place_share())).otherwise(pooled),
    ).drop("estimate")


def _knowable(odds: pl.Expr, winners: pl.Expr) -> pl.Expr:
    """A whole market's prices. A book under 100% is scaled up, as nobody saw that sure win beforehand."""
    return odds * (_book(odds) / winners).clip(upper_bound=1)


def _estimated_place_prices(runners: pl.DataFrame) -> pl.Series:
    """What a place pool should pay if it agrees with the win prices and keeps the same margin."""
    priced = runners["p_market"].is_not_null()
    known = runners.filter(priced).select(
        "p_market",
        "places_paid",
        race=pl.col(EVENT).rank("dense") - 1,
        book=win_book(),
        discounts=pl.concat_arr("second_discount", "third_discount"),
    )
    win, places, race, book, discounts = (column.to_numpy() for column in known)
    estimate = np.full(len(runners), np.nan)
    estimate[priced.to_numpy()] = 1 / (
        book * place_chances(win, race.astype(np.int64), places, discounts=discounts)
    )
    return pl.Series(estimate, nan_to_null=True)
