from datetime import date

import numpy as np
import polars as pl
import pytest

from railbird import published_rating, rate_card
from railbird.forecasting.refitting import TrainingSet, refit_windows, strengths
from railbird.numerics.logit import Gaussian
from railbird.racing.features.matrix import NO_FACTORS, features_of
from railbird.racing.model import walk_forward as walking
from railbird.racing.model.form import evidence_of
from railbird.racing.model.shipped import shipped
from railbird.racing.runs import Runs

KEYS = ["event", "selection"]
CHANCES = ["p_form", "p_win", "p_place"]


def walk_forward(results, start):
    return walking.walk_forward(Runs.of(results), start).forecasts


@pytest.fixture(scope="module")
def results(simulated):
    """A circuit with every kind of column, whose prices ignore ability."""
    table, rng = simulated(days=170, heed=0.0), np.random.default_rng(0)
    race = pl.col("race_id")
    return table.with_columns(
        trainer=pl.col("horse").str.head(2),
        course=pl.format("course {}", race // 5 % 2),
        going=pl.format("going {}", race // 5 % 3),
        distance=1200 + race % 3 * 200,
        race_class=race % 4 + 1,
        weight=rng.integers(115, 135, len(table)),
    ).with_columns(finish_seconds=pl.col("distance") / 17 + pl.col("position") / 5 + race % 7 / 10)


@pytest.fixture(scope="module")
def day(results):
    return results["date"].unique().sort()[-12]


@pytest.fixture(scope="module")
def forecasts(results, read, day):
    return walk_forward(read(results), day)


def beside(results, forecasts):
    return results.with_columns(event=pl.col("race_id").cast(str), selection="horse").join(forecasts, on=KEYS)


def test_chances_add_up(forecasts):
    totals = forecasts.group_by("event").agg(pl.col(*CHANCES, "p_market", "p_published").sum())
    assert totals.drop("event").to_numpy() == pytest.approx(np.tile([1, 1, 3, 1, 1], (60, 1)))


def test_form_mends_a_market_that_neglects_it(results, forecasts):
    table, true = beside(results, forecasts), pl.col("p_true")
    ours, market = (
        table.select((true * (true / pl.col(c)).log()).sum()).item() for c in ("p_win", "p_market")
    )
    assert table["trusted"].all()
    assert ours < 0.8 * market


def test_form_adds_nothing_to_a_market_that_knows_all(simulated, read):
    table = walk_forward(read(simulated(days=170, heed=1.0)), date.min)
    assert not table["trusted"].any()
    assert table["p_win"].to_numpy() == pytest.approx(table["p_market"].to_numpy())


@pytest.mark.parametrize(("hidden", "chances"), [([], CHANCES), (["win_odds"], ["p_form"])])
def test_a_day_sees_neither_its_results_nor_row_order_nor_the_future(
    results, read, day, forecasts, hidden, chances
):
    scrambled = pl.col("position", "finish_seconds", *hidden).reverse().over("race_id")
    today = results.filter(date=day).with_columns(scrambled)
    cut = pl.concat([results.filter(pl.col("date") < day), today]).sample(fraction=1, shuffle=True, seed=1)
    both = walk_forward(read(cut), day).join(forecasts, on=KEYS)
    assert len(both) == len(today)
    for name in [*chances, "p_published"]:
        assert both[name].to_numpy() == pytest.approx(both[f"{name}_right"].to_numpy(), abs=1e-7)


@pytest.mark.parametrize("dated", [True, False])
def test_a_card_is_the_backtests_forecast_though_the_history_overlaps_it(results, day, forecasts, dated):
    card = results.filter(date=day).head(18).reverse().drop("position", "finish_seconds")
    result = rate_card(card if dated else card.drop("date"), results, method="published")
    both = result.table.join(forecasts, left_on=["race", "horse"], right_on=KEYS)
    assert (len(both), result.summary["date"], result.summary["history"]["later_races"]) == (18, day, 60)
    for ours, theirs in [(name, f"{name}_right") for name in ("rating", *CHANCES)]:
        assert both[ours].to_numpy() == pytest.approx(both[theirs].to_numpy(), abs=1e-7)


def test_the_published_rating_is_that_of_the_earlier_runs(results, day, forecasts):
    row = forecasts.row(0, named=True)
    past = results.filter(pl.col("date") < day, horse=row["selection"])
    hits, misses = past.filter(pl.col("position") <= 3), past.filter(pl.col("position") > 3)
    ages = [(day - runs["date"].max()).days for runs in (hits, misses)]
    assert row["rating"] == pytest.approx(published_rating(len(hits), len(misses), *ages, half_life=7))


def test_ragged_results_are_forecast(simulated, read):
    race, row = pl.col("race_id"), pl.int_range(pl.len()).over("race_id")
    unpriced, position = (race % 5 == 0) | ((race % 5 == 1) & (row == 0)), pl.col("position")
    ragged = simulated(days=30).with_columns(
        win_odds=pl.when(unpriced).then(None).when(race % 5 == 2, row == 0).then(1.0).otherwise("win_odds"),
        position=pl.when(race % 7 == 1).then(position.replace(2, 1)).when(race % 7 > 1).then(position),
        jockey=pl.when(row > 1).then("jockey"),
    )
    ragged = ragged.filter((race % 11 != 0) | (row == 0))
    table = walk_forward(read(ragged), date.min)
    assert len(table) == len(ragged)
    assert table.group_by("event").agg(pl.col("p_win").sum())["p_win"].to_numpy() == pytest.approx(1)
    assert np.isfinite(table.select(CHANCES).to_numpy()).all()


@pytest.mark.parametrize("rows", [1, 2, 9, 46])
def test_tiny_histories_are_forecast(simulated, read, rows):
    table = walk_forward(read(simulated(days=2).head(rows)), date.min)
    assert len(table) == rows
    assert table["p_win"].is_between(0, 1).all()


def test_nothing_is_forecast_after_the_end(results, read, forecasts):
    assert walk_forward(read(results), date.max).equals(forecasts.clear())


def test_the_shipped_weights_are_for_these_features_and_earlier_races(simulated, read):
    assert features_of(Runs.of(read(simulated(days=2)))).names == shipped()["features"]
    assert shipped()["fitted_on"][-10:] < "2023"


def test_an_even_margin_is_learned_from_earlier_days(simulated, read):
    table = simulated(days=900, runners=5, heed=1.0).with_columns(
        win_odds=(1 / pl.col("p_true") / 1.3).clip(1.01)
    )
    runs = Runs.of(read(table))
    even = runs.races.chances(-np.log(runs.number("win_odds")))
    assert runs.market[-500:] == pytest.approx(even[-500:])
    assert runs.market[:25].max() > even[:25].max() + 0.01


def test_form_keeps_up_with_a_plain_rating_where_the_other_columns_are_noise(results, read):
    runs = Runs.of(read(results.drop("win_odds", "finish_seconds")))
    study, late = (
        next(walking.studies([(slice(None), runs, refit_windows(runs))], evidence_of(runs), NO_FACTORS))[1],
        runs.day > np.median(runs.day),
    )
    plain = runs.past_of(runs.horse).means([runs.score], 365, 2).T
    training = TrainingSet(plain, runs.won, runs.decided, Gaussian.around([0.0], 2.0))
    ours, theirs = (
        -(runs.won * runs.races.log_chances(strength))[late].sum()
        for strength in (study.form.strength, strengths(training, runs, study.windows)[0])
    )
    assert ours < 1.005 * theirs
