"""The bets that were on offer: the price to choose by, and apart from it, what each went on to pay."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from railbird.betting.frames import in_order
from railbird.betting.payoffs import BET_TYPES, payout, profit
from railbird.betting.settlement import EVENT, cut_for_non_runners, place_payout, place_share, win_share
from railbird.odds.finishing import Law, place_chances

# A book this far under 100% has lost runners, most often the beaten ones, which flatters any bet in it.
LEAST_BOOK = 0.75
_PLACES = pl.col("places_paid")


@dataclass(frozen=True, kw_only=True)
class Terms:
    # Whether bets are chosen at early prices, and if so whether they are paid at the final ones.
    early: bool = False
    paid_at_final: bool = False
    # The share of the odds that an each-way bet pays for a place, if not the usual one.
    place_fraction: float | None = None

    @property
    def paid_early(self) -> bool:
        return self.early and not self.paid_at_final


def offers(runs: pl.DataFrame, markets: Collection[str], terms: Terms) -> pl.DataFrame:
    """A row for each bet, whose `market` is one of `BET_TYPES`.

    Bets are chosen at `price`, which nothing later can have touched, for an expected `value` on a stake of 1.
    They are struck at `odds`, up to the money `available`, and a unit stake returns `payout`, which is null
    if the bet is void. `closing` is the chance of being paid that the final prices give.
    """
    cuts = {
        "win_odds": pl.lit(1),
        "early_odds": pl.lit(1),
        "place_odds": _PLACES,
        "early_place_odds": _PLACES,
    }
    withdrawn = not runs["ran"].all()
    runners = runs.with_columns(
        cut_for_non_runners(pl.col(name), winners).alias(name)
        for name, winners in cuts.items()
        if withdrawn and runs[name].count()
    )
    runners = runners.filter("ran").with_columns(
        book=book_of(pl.col("early_odds" if terms.early else "win_odds"))
    )
    makers = {"win": _win_offers, "place": _place_offers, "each_way": _each_way_offers}
    made = (
        makers[market](runners, terms).with_columns(market=pl.lit(market), value=_value(market))
        for market in markets
    )
    whole = (pl.col("book") >= LEAST_BOOK).fill_null(True) & pl.col("whole")
    open_to_bets = pl.concat(made, how="diagonal").filter(pl.col("price") > 1, whole)
    return in_order(open_to_bets, "date", "fixture", EVENT, "selection")


def chance_of_offer() -> pl.Expr:
    """The forecast chance that each bet is paid in full."""
    return pl.when(pl.col("market") == "place").then("p_place").otherwise("p_win")


def book_of(odds: pl.Expr) -> pl.Expr:
    """The sum of the chances in a race's prices, or null if one is missing."""
    return pl.when(odds.is_not_null().all()).then((1 / odds).sum()).over(EVENT)


def _value(market: str) -> pl.Expr:
    if_won, if_placed = BET_TYPES[market].payouts(pl.col("price"), pl.col("place_fraction"))
    return pl.col("p_win") * if_won + (pl.col("p_place") - pl.col("p_win")) * if_placed


def _win_offers(runners: pl.DataFrame, terms: Terms) -> pl.DataFrame:
    chosen, paid = ("early_odds" if early else "win_odds" for early in (terms.early, terms.paid_early))
    runners = runners.with_columns(price=pl.col(chosen) * pl.col("book").clip(upper_bound=1))
    odds = pl.col("price") if chosen == paid else pl.when(book_of(pl.col(paid)).is_not_null()).then(paid)
    return runners.with_columns(odds=odds).with_columns(
        payout=payout(pl.col("odds"), win_share()),
        available=f"available at {paid}",
        closing="p_final",
        place_fraction=0.0,
    )


def _place_offers(runners: pl.DataFrame, terms: Terms) -> pl.DataFrame:
    """Prices that only some runners have are really dividends, as results give them for the placed."""
    seen, final = pl.col("early_place_odds" if terms.early else "place_odds"), pl.col("place_odds")
    # A book under 100% is scaled up, as nobody saw that sure win beforehand.
    runners = runners.with_columns(
        estimate=_estimated_place_prices(runners),
        quoted=seen * (book_of(seen) / _PLACES).clip(upper_bound=1),
        final_book=book_of(final),
    )
    as_chosen = pl.col("quoted").is_not_null() & (not terms.paid_at_final)
    fixed = pl.when(as_chosen).then("quoted").when(pl.col("final_book").is_not_null()).then(final)
    pooled = place_payout(pl.coalesce("place_dividend", final))
    return runners.with_columns(
        price=pl.when(pl.len().over(EVENT) > _PLACES).then(pl.coalesce("quoted", "estimate")),
        odds=pl.coalesce(fixed, pl.when(pooled > 1).then(pooled), "estimate"),
        payout=pl.when(fixed.is_not_null()).then(payout(fixed, place_share())).otherwise(pooled),
        available=pl.coalesce(
            f"available at {name}" for name in ("place_odds", "early_place_odds", "win_odds")
        ),
        closing=(_PLACES / final / pl.col("final_book")).clip(upper_bound=0.999),
        place_fraction=0.0,
    )


def _each_way_offers(runners: pl.DataFrame, terms: Terms) -> pl.DataFrame:
    """Bookmakers usually pay a quarter of the odds for two places, and a fifth for more."""
    usual = pl.when(_PLACES == 2).then(1 / 4).otherwise(1 / 5)
    for_place = 1 + profit(pl.col("place_fraction"), pl.col("odds"))
    return (
        _win_offers(runners, terms)
        .with_columns(place_fraction=pl.lit(terms.place_fraction, pl.Float64).fill_null(usual))
        .with_columns(
            price=pl.when(_PLACES.is_between(1, pl.len().over(EVENT), "none")).then("price"),
            payout=(pl.col("payout") + payout(for_place, place_share())) / 2,
            closing=pl.lit(None, pl.Float64),
        )
    )


def _estimated_place_prices(runners: pl.DataFrame) -> pl.Series:
    """What a place pool should pay if it agrees with the win prices and keeps the same margin."""
    priced = runners["p_market"].is_not_null()
    known = runners.filter(priced).select(
        "p_market",
        "places_paid",
        race=pl.col(EVENT).rank("dense") - 1,
        book=pl.col("book").clip(1),
        law=pl.concat_arr(Law._fields),
    )
    win, places, race, book, law = (column.to_numpy() for column in known)
    estimate = np.full(len(runners), np.nan)
    estimate[priced.to_numpy()] = 1 / (book * place_chances(win, race.astype(np.int64), places, law))
    return pl.Series(estimate, nan_to_null=True)
