"""Someone's own chances as forecasts, to be staked on as given or combined with the prices first."""

import numpy as np
import polars as pl

from railbird.betting.schemas import FORECASTS, SELECTION, Forecasts, conform
from railbird.forecasting.combination import Combination
from railbird.forecasting.contests import Contests
from railbird.forecasting.pricing import chance_columns, combine
from railbird.forecasting.refitting import refit_windows
from railbird.numerics.arrays import Flags

# Rounding, or a late withdrawal, can leave an event's chances this far from 1.
SLACK = 0.1


def user_forecasts(contests: Contests, wanted: Flags, *, combined: bool) -> tuple[Forecasts, Combination]:
    """The wanted runners' forecasts, from `p_yours` and `p_place_yours`; and the latest combination.

    Events with no forecast teach the market's chances too. Their runners have those, and are not `trusted`.
    """
    table, market = contests.table, pl.Series(contests.offered, nan_to_null=True)
    covered = has_forecast(contests)
    chance = table.with_columns(p_market=market).select(_whole_field()).to_series().to_numpy()
    windows = refit_windows(contests)
    both = combine(contests, chance, covered, windows)
    own = table.select(
        "p_place_yours",
        trusted=both.adds if combined else pl.col("p_yours").is_not_null() & pl.Series(covered),
        p_yours=chance,
        p_combination=pl.Series(np.where(np.isnan(contests.offered), np.nan, both.p_win), nan_to_null=True),
    ).filter(wanted)
    chances = chance_columns(contests, both.p_win if combined else chance, windows, wanted).hstack(own)
    if not combined:
        chances = chances.with_columns(p_place=pl.coalesce("p_place_yours", "p_place").clip("p_win"))
    return Forecasts(conform(chances, FORECASTS)), both.latest


def has_forecast(contests: Contests) -> Flags:
    return contests.races.mean(np.nan_to_num(contests.number("p_yours"))) > 0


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
