"""The chances that a replay scores and stakes on: Railbird's own, or the user's in their place.

Both give the runs `p_win` and `p_place` to stake on where they are `trusted`, and every model's column.
"""

from datetime import date

import numpy as np
import polars as pl

from railbird.betting.settlement import RACE
from railbird.forecasting.combination import Combination, fit_combination
from railbird.forecasting.pricing import learn_combinations, win_chances
from railbird.forecasting.refitting import refit_windows, window_of_rows
from railbird.odds.finishing import place_chances
from railbird.racing.model.walk_forward import walk_forward
from railbird.racing.runs import Runs

RUNNER = [RACE, "horse_id"]
# Rounding, or a late withdrawal, can leave a race's chances this far from 1.
SLACK = 0.1


def our_forecasts(runs: pl.DataFrame, start: date) -> pl.DataFrame:
    """The runs from `start` on, forecast as a card would have been on the day."""
    return (
        runs.filter(pl.col("date") >= start)
        .join(walk_forward(runs, start), on=RUNNER, how="left", maintain_order="left")
        .rename({"form_adds": "trusted"})
        .with_columns(
            p_yours=pl.lit(None, pl.Float64), p_combined=pl.when(pl.col("p_market") >= 0).then("p_win")
        )
    )


def your_forecasts(
    ours: pl.DataFrame, runs: pl.DataFrame, given: pl.DataFrame, *, combine: bool
) -> pl.DataFrame:
    """The races of `ours` that the user forecast, staked on as given or else combined with the prices."""
    listed = pl.col("p_yours").is_not_null()
    runners = Runs.of(runs.join(given, on=RUNNER, how="left"))
    # Races with no forecast stay for now, as the market's chances are learned from them too.
    chance, covered = (
        column.to_numpy()
        for column in runners.table.with_columns(p_market=pl.Series(runners.market, nan_to_null=True)).select(
            _whole_field(), covered=(pl.col("p_yours").sum() > 0).over(RACE)
        )
    )
    windows = refit_windows(runners)
    combinations, window = learn_combinations(runners, chance, covered, windows), window_of_rows(windows)
    combined = win_chances(runners, chance, np.array([each.powers for each in combinations])[window])
    staked = combined if combine else chance
    implied = pl.Series(place_chances(staked, runners.races.codes, runners.table["places_paid"].to_numpy()))
    columns = runners.table.select(
        *RUNNER,
        p_yours=chance,
        p_combined=np.where(np.isnan(runners.market), np.nan, combined),
        p_win=staked,
        p_place=implied if combine else pl.col("p_place_yours").fill_null(implied).clip(pl.Series(staked)),
        trusted=np.array([each.adds for each in combinations])[window] if combine else listed,
    )
    return (
        ours.drop(columns.columns[len(RUNNER) :])
        .join(columns.filter(covered).fill_nan(None), on=RUNNER, how="left", maintain_order="left")
        .filter(listed.any().over(RACE))
    )


def rescaled_races(runners: pl.DataFrame, given: pl.DataFrame) -> int:
    """In how many races the user's chances were far from 1 in all, with no runner left to take the rest."""
    chance = pl.col("p_yours")
    far = (chance.sum() > 1 + SLACK) | ((chance.sum() < 1 - SLACK) & chance.is_not_null().all())
    races = runners.select(RUNNER).join(given, on=RUNNER, how="left").group_by(RACE).agg(far=far)
    return int(races["far"].sum())


def against_the_market(runners: pl.DataFrame, column: str) -> Combination | None:
    """Benter's test of these forecasts over all the scored races, if any had prices."""
    priced = runners.drop_nulls("p_market")
    if priced.is_empty():
        return None
    chance, market, race, won = priced.select(column, "p_market", pl.col(RACE).rank("dense") - 1, "share")
    return fit_combination(chance.to_numpy(), market.to_numpy(), race.to_numpy(), won.to_numpy())


def _whole_field() -> pl.Expr:
    """Chances that sum to 1. Runners without a forecast share what the others leave, by their prices."""
    given = pl.col("p_yours")
    weight = pl.when(given.is_null()).then(pl.col("p_market").fill_null(1))
    filled = given.fill_null((1 - given.sum()).clip(0) * weight / weight.sum())
    return (filled / filled.sum()).fill_nan(1 / pl.len()).over(RACE)
