"""Forecasts for every runner from earlier days only. A card and a backtest both come through here."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from railbird.betting.schemas import FORECASTS, Forecasts, conform
from railbird.forecasting.combination import Combination
from railbird.forecasting.pricing import chance_columns, combine
from railbird.forecasting.refitting import TrainingSet, refit_windows, strengths
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.logit import Gaussian
from railbird.racing.features.matrix import Features, features_of
from railbird.racing.model.form import Form, evidence_of, learn_form
from railbird.racing.model.shipped import form_weights
from railbird.racing.rating.rates import published_ratings
from railbird.racing.runs import Runs

# The prior for the published rating's weight in its logit.
RATING_SLOPE = Gaussian.around([0.0], 5.0)
STALE_DAYS = 365


@dataclass(frozen=True)
class Study:
    """What form says of every runner."""

    runs: Runs
    windows: list[slice]
    features: Features
    form: Form

    def forecast(self, strength: Floats, wanted: Flags) -> tuple[pl.DataFrame, Combination]:
        """The wanted runners' chances from these strengths and the prices, and the latest combination."""
        runs, p_form = self.runs, self.runs.races.chances(strength)
        # Unless half of a race has a recent run, form is mostly ignorance.
        informed = runs.races.mean(np.where(self.features.days_off <= STALE_DAYS, 1.0, 0.0)) >= 0.5
        combined = combine(runs, p_form, informed, self.windows)
        chances = chance_columns(runs, combined.p_win, self.windows, wanted)
        return chances.with_columns(p_form=p_form[wanted], trusted=combined.adds[wanted]), combined.latest


def study_form(runs: Runs) -> Study:
    features, windows = features_of(runs), refit_windows(runs)
    start = form_weights(evidence_of(runs), features.names)
    return Study(runs, windows, features, learn_form(runs, features, windows, start))


def walk_forward(results: pl.DataFrame, start: date) -> Forecasts:
    """Forecast every runner from `start` on. The `rating` is the published one."""
    runs = Runs.of(results)
    wanted = (runs.table["date"] >= start).to_numpy()
    if not wanted.any():
        return Forecasts(pl.DataFrame(schema=FORECASTS))
    study, rating = study_form(runs), published_ratings(runs)
    training = TrainingSet(rating[:, None], runs.won, runs.decided, RATING_SLOPE)
    chances = study.forecast(study.form.strength, wanted)[0].with_columns(
        p_combination=pl.when(pl.col("p_market") >= 0).then("p_win"),
        p_published=runs.races.chances(strengths(training, runs, study.windows)[0])[wanted],
        rating=rating[wanted],
    )
    return Forecasts(conform(chances, FORECASTS))
