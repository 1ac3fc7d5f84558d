"""Someone's own chances as forecasts, to be staked on as given or combined with the prices first."""

import numpy as np
import polars as pl

from railbird.betting.schemas import FORECASTS, SELECTION, Forecasts, Outcomes, Quotes, conform, with_prices
from railbird.forecasting.contests import Contests
from railbird.forecasting.pricing import chance_columns, combine
from railbird.forecasting.refitting import refit_windows

# Rounding, or a late withdrawal, can leave an event's chances this far from 1.
SLACK = 0.1


def user_forecasts(given: pl.DataFrame, quotes: Quotes, outcomes: Outcomes, *, combined: bool) -> Forecasts:
    """Whole fields for the events in which `given` has a `p_yours`, and perhaps a `p_place_yours`."""
    # Events with no forecast stay for now, as the market's chances are learned from them too.
    contests = Contests.of(with_prices(outcomes, quotes).join(given, on=SELECTION, how="left"))
    table, market = contests.table, pl.Series(contests.market, nan_to_null=True)
    covered = table.select((pl.col("p_yours").sum() > 0).over("event")).to_series().to_numpy()
    chance = table.with_columns(p_market=market).select(_whole_field()).to_series().to_numpy()
    windows = refit_windows(contests)
    both = combine(contests, chance, covered, windows)
    own = table.with_columns(
        trusted=both.adds if combined else pl.col("p_yours").is_not_null(),
        p_yours=chance,
        p_combination=pl.Series(np.where(np.isnan(contests.market), np.nan, both.p_win), nan_to_null=True),
    ).filter(covered)
    chances = chance_columns(contests, both.p_win if combined else chance, windows, covered).hstack(
        own.drop(SELECTION)
    )
    if not combined:
        chances = chances.with_columns(p_place=pl.coalesce("p_place_yours", "p_place").clip("p_win"))
    return Forecasts(conform(chances, FORECASTS))


def count_rescaled(runners: pl.DataFrame, given: pl.DataFrame) -> int:
    """In how many events the chances were far from 1 in all, with no runner left to take the rest."""
    chance = pl.col("p_yours")
    far = (chance.sum() > 1 + SLACK) | ((chance.sum() < 1 - SLACK) & chance.is_not_null().all())
    events = runners.select(SELECTION).join(given, on=SELECTION, how="left").group_by("event").agg(far=far)
    return int(events["far"].sum())


def _whole_field() -> pl.Expr:
    """Chances that sum to 1. Runners without a forecast share what the others leave, by their prices."""
    given = pl.col("p_yours")
    weight = pl.when(given.is_null()).then(pl.col("p_market").fill_null(1))
    filled = given.fill_null((1 - given.sum()).clip(0) * weight / weight.sum())
    return (filled / filled.sum()).fill_nan(1 / pl.len()).over("event")
