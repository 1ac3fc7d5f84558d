"""Strength from form, without a look at the race's own prices.

Two logits read the same features. One learns to foresee the market's chances, which are far less noisy than
a result. The other learns the finishing order, and so sees what the market neglects. A third, fitted on the
winners, weighs the forecasts that those two made beforehand against a plain rating, so that a circuit on
which the shipped weights mislead soon falls back on that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from railbird.forecasting.refitting import TrainingSet, posteriors, strengths
from railbird.numerics.arrays import Floats, filled, one_blas_thread
from railbird.numerics.logit import Gaussian
from railbird.racing.features.matrix import Features
from railbird.racing.runs import Runs

# How far a circuit's weights are expected to lie from the shipped ones.
TEACHER_SD = {"market": 1.0, "results": 0.2}
# A market's tastes change from season to season. What wins races hardly does, and takes longer to learn.
TEACHER_HALF_LIFE_DAYS = {"market": 300.0, "results": 3000.0}
# Nothing is known of a factor of the user's own, so results may move it further.
OWN_SD = 0.4
BLEND_SD = (0.3, 0.3, 0.5, 0.05, 0.1)
# One window seldom moves the log chances this far, so the curvature on its eve usually serves.
DRIFT = 0.6
PLAIN_RATING = "past runs: ability by finish"
# Finishers share a race in proportion to exp(this × normal score): of twelve, 63%, 16%, 8%, ...
ORDER_SHARPNESS = 2.0
# The standard deviation of strength in an ordinary race.
USUAL_SPREAD = 0.7
# What a card can say of a runner beside its name and its price.
_OF_RUNNER = ("jockey", "trainer", "draw", "weight", "age", "official_rating")
CONDITIONS = (*_OF_RUNNER, "distance", "course", "surface", "going", "race_class")
# Weights differ with the evidence to hand, so a set is shipped for each combination of these. The first
# column of each stands for the rest.
EVIDENCE = {"prices": ("win_odds",), "times": ("finish_seconds",), "details": CONDITIONS}


class Weights(TypedDict):
    market: list[float]
    results: list[float]
    blend: list[float]


@dataclass(frozen=True)
class Form:
    strength: Floats
    # Windows × features: what each feature added to strength in each window, to first order.
    effects: Floats
    latest: Weights
    # The strengths without each of some themes.
    without: dict[str, Floats]


def evidence_of(runs: Runs) -> str:
    """The kinds of evidence on the first day, as in "prices+details". Later days must not decide it."""
    first = runs.table.head(int(np.searchsorted(runs.day, runs.day[0], side="right")))
    given = {column.name for column in first if column.null_count() < len(first)}
    return "+".join(kind for kind, columns in EVIDENCE.items() if columns[0] in given)


def order_shares(runs: Runs, *, timed: bool = False) -> Floats:
    """Each runner's share of its race by its finish: a target that learns from more than the winner.

    If it is `timed`, a known time counts as much as the order, since it also tells a neck from a furlong.
    """
    mark = (runs.score + filled(runs.pace, runs.score)) / 2 if timed else runs.score
    return runs.races.chances(ORDER_SHARPNESS * np.nan_to_num(mark))


def learn_form(
    runs: Runs, features: Features, windows: list[slice], start: Weights, spared: Sequence[str] = ()
) -> Form:
    """Each runner's strength, by weights that begin at `start` and learn from every earlier window."""
    live, values, is_own = features.live, features.values, np.char.startswith(features.themes, "+")
    targets = {"market": runs.market, "results": order_shares(runs, timed=True)}
    weights = np.array([start["market"], start["results"]])[:, None].repeat(len(windows), axis=1)
    learners = [
        posteriors(
            TrainingSet(
                values,
                target,
                runs.decided & ~np.isnan(target),
                Gaussian.around(held[0], np.maximum(TEACHER_SD[name], OWN_SD * is_own)),
                live,
                DRIFT,
                TEACHER_HALF_LIFE_DAYS[name],
            ),
            runs,
            windows,
        )
        for (name, target), held in zip(targets.items(), weights, strict=True)
    ]
    views = np.empty((1 + len(spared), len(learners), len(runs)))
    with one_blas_thread:
        for at, window in enumerate(windows):
            eves = [next(learner) for learner in learners]
            weights[:, at, live] = means = np.array([eve.mean for eve in eves])
            others = [[eve.mean_without(features.themes[live] == theme) for eve in eves] for theme in spared]
            views[:, :, window] = np.array([means, *others]) @ values[window].T

    plain = np.array(features.names) == PLAIN_RATING
    terms, *reduced = (_terms(runs, each, values[:, plain[live]].sum(axis=1)) for each in views)
    training = TrainingSet(terms, runs.won, runs.decided, Gaussian.around(start["blend"], BLEND_SD))
    strength, blend = strengths(training, runs, windows)
    effects = np.einsum("st,tsf->sf", blend[:, :2], weights) + np.outer(blend[:, 2], plain)
    latest = Weights(
        market=weights[0, -1].tolist(), results=weights[1, -1].tolist(), blend=blend[-1].tolist()
    )
    without = (strengths(replace(training, features=each), runs, windows)[0] for each in reduced)
    return Form(strength, effects, latest, dict(zip(spared, without, strict=True)))


def _terms(runs: Runs, views: Floats, rating: Floats) -> Floats:
    """The last two let the winners say whether standouts, and lopsided races, are overrated."""
    bounded = np.clip(np.mean(views, axis=0), -3, 3)
    spread = np.sqrt(runs.races.mean(bounded**2))
    return np.column_stack([*views, rating, bounded**2, bounded * (spread - USUAL_SPREAD)])
