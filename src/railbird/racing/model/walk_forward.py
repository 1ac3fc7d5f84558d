"""Forecasts for every runner from earlier days only. A card and a backtest both come through here."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from railbird.forecasting.combination import Combination
from railbird.forecasting.pricing import chances_of_a_place, learn_combinations, learn_discounts, win_chances
from railbird.forecasting.refitting import TrainingSet, refit_windows, strengths, window_of_rows
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.logit import Gaussian
from railbird.racing.features.matrix import Features, features_of
from railbird.racing.model.form import Form, evidence_of, learn_form
from railbird.racing.model.shipped import shipped
from railbird.racing.rating.rates import published_ratings
from railbird.racing.runs import Runs

# The prior for the published rating's weight in its logit.
RATING_SLOPE = Gaussian.around([0.0], 5.0)
STALE_DAYS = 365
COLUMNS = ("p_form", "p_market", "p_win", "p_place", "p_published", "published_rating")


@dataclass(frozen=True)
class Study:
    """What form says of every runner."""

    runs: Runs
    windows: list[slice]
    features: Features
    form: Form

    @property
    def informed(self) -> Flags:
        """Whether at least half of the race has a recent run. Elsewhere form is mostly ignorance."""
        return self.runs.races.mean(np.where(self.features.days_off <= STALE_DAYS, 1.0, 0.0)) >= 0.5


@dataclass(frozen=True)
class Forecast:
    p_form: Floats
    p_win: Floats
    p_place: Floats
    # Whether p_win departs from the market, because form has been shown to add to it.
    form_adds: Flags
    # The one in force on the last day.
    combination: Combination

    def columns(self, runs: Runs) -> dict[str, pl.Series]:
        chances = {
            "p_form": self.p_form,
            "p_market": runs.market,
            "p_win": self.p_win,
            "p_place": self.p_place,
        }
        columns = {name: pl.Series(values, nan_to_null=True) for name, values in chances.items()}
        return columns | {"form_adds": pl.Series(self.form_adds)}


def study_form(runs: Runs) -> Study:
    features, windows = features_of(runs), refit_windows(runs)
    return Study(
        runs, windows, features, learn_form(runs, features, windows, shipped()["form"][evidence_of(runs)])
    )


def forecast(study: Study, strength: Floats, wanted: Flags) -> Forecast:
    """Chances from these strengths and the prices. Place chances are worked out for the wanted races only."""
    runs, window = study.runs, window_of_rows(study.windows)
    p_form, informed = runs.races.chances(strength), study.informed
    combinations = learn_combinations(runs, p_form, informed, study.windows)
    adds = np.array([each.adds for each in combinations])[window] & informed & ~np.isnan(runs.market)
    powers = np.where(adds[:, None], np.array([each.powers for each in combinations])[window], (0.0, 1.0))
    p_win = win_chances(runs, p_form, powers)
    p_place = chances_of_a_place(runs, p_win, learn_discounts(runs, p_win, study.windows)[window], wanted)
    return Forecast(p_form, p_win, p_place, adds & (runs.field > 1), combinations[-1])


def walk_forward(runs: pl.DataFrame, start: date) -> pl.DataFrame:
    """Forecast every runner from `start` on, each day from earlier days only.

    `runs` is the table of `reading.results`. The answer has `race_id`, `horse_id`, `p_form`, `p_market`
    (null unless the whole race is priced), `p_win`, `p_place`, `published_rating`, `p_published` (that
    rating through a logit) and `form_adds`. Where `form_adds` is false, no bet should be made.
    """
    ordered = Runs.of(runs)
    wanted = (ordered.table["date"] >= start).to_numpy()
    if not wanted.any():
        schema = {"race_id": pl.String, "horse_id": pl.String, **dict.fromkeys(COLUMNS, pl.Float64)}
        return pl.DataFrame(schema=schema | {"form_adds": pl.Boolean})
    study, rating = study_form(ordered), published_ratings(ordered)
    training = TrainingSet(rating[:, None], ordered.won, ordered.decided, RATING_SLOPE)
    return (
        ordered.table.with_columns(
            **forecast(study, study.form.strength, wanted).columns(ordered),
            p_published=ordered.races.chances(strengths(training, ordered, study.windows)[0]),
            published_rating=rating,
        )
        .filter(wanted)
        .select("race_id", "horse_id", *COLUMNS, "form_adds")
    )
