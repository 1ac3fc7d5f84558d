"""Whether a price is worth taking, and why a horse stands where it does."""

from enum import StrEnum

import numpy as np
import polars as pl

from railbird.racing.card import CardForecast

# The article's longshots are at 10/1 or longer.
LONGSHOT_ODDS = 11.0
# Rounding alone can leave a whole book this little under 100%.
LEAST_BOOK = 0.999
# A place book this far short of the places paid is for fewer places than we think.
LEAST_PLACE_BOOK = 0.95
REASONS = 3
# A theme that moves a chance by less than about 5% of itself is not worth a mention.
LEAST_EFFECT = 0.05


class Standing(StrEnum):
    """Whether a race can be bet on, or else why not."""

    OPEN = "open"
    UNPRICED = "unpriced"
    # Prices that add up to under 100% mean a missing runner or a stale price, and so false edges.
    SHORT_BOOK = "short_book"
    LITTLE_FORM = "little_form"
    FORM_ADDS_NOTHING = "form_adds_nothing"
    NO_FORECAST = "no_forecast"
    TOO_GOOD = "too_good"


def judge_prices(card: pl.DataFrame, forecast: CardForecast, *, yours: bool) -> pl.DataFrame:
    """The chances against the prices. `max_stake` is 0 where nothing should be staked."""
    odds, edge, adds = pl.col("odds"), pl.col("edge"), pl.col("trusted")
    book = (1 / pl.col("win_odds")).sum().over("race")
    shut = Standing.NO_FORECAST if yours else Standing.LITTLE_FORM
    shut = (
        shut if forecast.combination.adds or forecast.chances["trusted"].any() else Standing.FORM_ADDS_NOTHING
    )
    place_book = pl.coalesce(1 / pl.col("place_odds"), "p_place").sum() / pl.col("p_place").sum()
    standing = (
        pl.when(pl.col("p_market").is_null())
        .then(pl.lit(Standing.UNPRICED.value))
        .when((book < LEAST_BOOK) | (place_book.over("race") < LEAST_PLACE_BOOK))
        .then(pl.lit(Standing.SHORT_BOOK.value))
        .when(adds.any().over("race"))
        .then(pl.lit(Standing.OPEN.value))
        .otherwise(pl.lit((Standing.TOO_GOOD if forecast.too_good else shut).value))
    )
    backable = (pl.col("standing") == Standing.OPEN.value) & (odds > 1)
    # Where part of the book is missing, so is the market's check on form, and every edge would be guesswork.
    priced = pl.when(pl.col("p_market").is_not_null())
    return (
        card.select(
            "race",
            "horse",
            "number",
            "bookmaker",
            "odds",
            "win_odds",
            "place_odds",
            "max_stake",
            date="given_date",
            places="places_paid",
        )
        .hstack(forecast.chances)
        .with_columns(standing=standing, edge=priced.then(pl.col("p_win") * odds - 1))
        .select(
            *("race", "horse", "p_form", "p_market", "p_win", "p_place", "places"),
            (1 / pl.col("p_win")).alias("fair_odds"),
            *("odds", "edge", "place_odds"),
            place_edge=priced.then(pl.col("p_place") * pl.col("place_odds") - 1),
            live_longshot=backable & (odds >= LONGSHOT_ODDS) & (edge > 0),
            standing="standing",
            max_stake=pl.when(~backable).then(0.0).otherwise("max_stake"),
            past_runs="past_runs",
            reasons=_reasons(forecast.effects),
            date="date",
            number="number",
            bookmaker="bookmaker",
        )
    )


def _reasons(effects: pl.DataFrame) -> pl.Series:
    """The themes that moved each horse most, as in "↑ jockey, ↓ draw"."""
    values = effects.to_numpy()
    top = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :REASONS]
    moved = np.take_along_axis(values, top, axis=1)
    words = pl.Series([f"{arrow} {theme}" for theme in effects.columns for arrow in "↑↓"])
    ranked = [
        pl.when(pl.Series(np.abs(effect) >= LEAST_EFFECT)).then(words.gather(2 * theme + (effect < 0)))
        for theme, effect in zip(top.T, moved.T, strict=True)
    ]
    return pl.select(pl.concat_str(ranked, separator=", ", ignore_nulls=True).replace("", None)).to_series()
