"""Forecasts for every runner from earlier days only. A card and a backtest both come through here."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.betting.schemas import FORECASTS, Forecasts, conform
from railbird.forecasting.combination import PRIOR_SD, Combination, log_terms
from railbird.forecasting.pricing import chance_columns, combine
from railbird.forecasting.refitting import TrainingSet, refit_windows, strengths, stretches
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.logit import Gaussian
from railbird.numerics.threads import ahead
from railbird.racing.features.matrix import NO_FACTORS, Features, OwnFactors, features_of
from railbird.racing.model.form import Form, evidence_of, learn_form
from railbird.racing.model.shipped import form_weights
from railbird.racing.rating.rates import published_ratings
from railbird.racing.runs import Runs

# The prior for the published rating's weight in its logit.
RATING_SLOPE = Gaussian.around([0.0], 5.0)
STALE_DAYS = 365


@dataclass(frozen=True)
class Study:
    """What form says of every runner in a stretch of days."""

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

    def gains(self, theme: str) -> dict[str, Floats]:
        """What a theme adds to each runner's log chance: to form alone, and to form with the prices."""
        runs, races = self.runs, self.runs.races
        whole, rest = races.log_chances(self.form.strength), races.log_chances(self.form.without[theme])
        terms, priced = (
            np.column_stack([log_terms(np.exp(rest), runs.offered), whole - rest]),
            ~np.isnan(runs.offered),
        )
        with_it, without = (
            races.log_chances(
                strengths(
                    TrainingSet(
                        terms[:, :used],
                        runs.won,
                        runs.decided & priced,
                        Gaussian.around([0, 1, 0][:used], PRIOR_SD),
                    ),
                    runs,
                    self.windows,
                )[0]
            )
            for used in (3, 2)
        )
        return {"form": whole - rest, "market": with_it - without}


def studies(
    parts: Iterable[tuple[slice, Runs, list[slice]]], evidence: str, own: OwnFactors, *, weighed: bool = False
) -> Iterator[tuple[slice, Study]]:
    """Each stretch's rows and study. The next one's features are made while this one's weights are learned.

    If the user's factors are to be `weighed`, the form also has its strengths without each.
    """
    spared = [f"+{heading}" for heading in own.headings if weighed]
    for rows, runs, windows, features in ahead((*part, features_of(part[1], own)) for part in parts):
        form = learn_form(runs, features, windows, form_weights(evidence, features.names), spared)
        yield rows, Study(runs, windows, features, form)


class Foresight(NamedTuple):
    forecasts: Forecasts
    # For each runner and each `factor` of the user's, its `gains`.
    gains: pl.DataFrame


def walk_forward(whole: Runs, start: date, own: OwnFactors = NO_FACTORS) -> Foresight:
    """Forecast every runner from `start` on. The `rating` is the published one."""
    forecasts, gains, evidence = [pl.DataFrame(schema=FORECASTS)], [], evidence_of(whole)
    for _, study in studies(stretches(whole, {}, refit_windows(whole)), evidence, own, weighed=True):
        runs, windows, rating = study.runs, study.windows, published_ratings(study.runs)
        training, wanted = (
            TrainingSet(rating[:, None], runs.won, runs.decided, RATING_SLOPE),
            (runs.table["date"] >= start).to_numpy(),
        )
        chances = study.forecast(study.form.strength, wanted)[0].with_columns(
            p_combination=pl.when(pl.col("p_market") >= 0).then("p_win"),
            p_published=runs.races.chances(strengths(training, runs, windows)[0])[wanted],
            rating=rating[wanted],
        )
        forecasts.append(conform(chances, FORECASTS))
        for heading in own.headings:
            added = {
                name: pl.Series(each[wanted], nan_to_null=True)
                for name, each in study.gains(f"+{heading}").items()
            }
            gains.append(chances.select("event", "selection", factor=pl.lit(heading), **added))
    return Foresight(Forecasts(pl.concat(forecasts)), pl.concat(gains) if gains else pl.DataFrame())
