"""Strength from form, without a look at the race's own prices.

Two logits read the same features. One learns to foresee the market's chances, which are far less noisy than
a result. The other learns the finishing order, and so sees what the market neglects. A third, fitted on the
winners, weighs the forecasts that those two made beforehand against a plain rating, so that a circuit on
which the shipped weights mislead soon falls back on that.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from railbird.forecasting.refitting import TrainingSet, posteriors, strengths
from railbird.numerics.arrays import Floats, without_blas_threads
from railbird.numerics.logit import Gaussian
from railbird.progress import steps
from railbird.racing.features.matrix import Features
from railbird.racing.runs import Runs

# How far a circuit's weights are expected to lie from the shipped ones.
TEACHER_SD = {"market": 0.6, "results": 0.1}
BLEND_SD = (0.3, 0.3, 0.5, 0.05, 0.1)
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


def evidence_of(runs: Runs) -> str:
    """The kinds of evidence on the first day, as in "prices+details". Later days must not decide it."""
    first = runs.table.head(int(np.searchsorted(runs.day, runs.day[0], side="right")))
    given = {column.name for column in first if column.null_count() < len(first)}
    return "+".join(kind for kind, columns in EVIDENCE.items() if columns[0] in given)


def order_shares(runs: Runs) -> Floats:
    """Each runner's share of its race by its finish: a target that learns from more than the winner."""
    return runs.races.chances(ORDER_SHARPNESS * np.nan_to_num(runs.score))


def learn_form(runs: Runs, features: Features, windows: list[slice], start: Weights) -> Form:
    """Each runner's strength, by weights that begin at `start` and learn from every earlier window."""
    races, live, values = runs.races, features.live, features.values
    targets = {"market": runs.market, "results": order_shares(runs)}
    weights = np.array([start["market"], start["results"]])[:, None].repeat(len(windows), axis=1)
    priors = [
        Gaussian.around(held[0, live], TEACHER_SD[name]) for name, held in zip(targets, weights, strict=True)
    ]
    learners = [
        posteriors(TrainingSet(values, target, runs.decided & ~np.isnan(target), prior), runs, windows)
        for target, prior in zip(targets.values(), priors, strict=True)
    ]
    views = np.empty((len(learners), len(runs)))
    # These two are most of the work, so they take each window side by side.
    with without_blas_threads(), ThreadPoolExecutor() as pool:
        for at, window in enumerate(steps(windows, "Learning from form")):
            weights[:, at, live] = means = np.array(
                [posterior.mean for posterior in pool.map(next, learners)]
            )
            views[:, window] = means @ values[window].T

    # The last two terms let the winners say whether standouts, and lopsided races, are overrated.
    mean = np.mean(views, axis=0)
    bounded = np.clip(mean, -3, 3)
    spread = np.sqrt(races.mean(bounded**2))
    plain = np.array(features.names) == PLAIN_RATING
    terms = np.column_stack(
        [*views, values[:, plain[live]].sum(axis=1), bounded**2, bounded * (spread - USUAL_SPREAD)]
    )
    training = TrainingSet(terms, runs.won, runs.decided, Gaussian.around(start["blend"], BLEND_SD))
    strength, blend = strengths(training, runs, windows)
    effects = np.einsum("st,tsf->sf", blend[:, :2], weights) + np.outer(blend[:, 2], plain)
    latest = Weights(
        market=weights[0, -1].tolist(), results=weights[1, -1].tolist(), blend=blend[-1].tolist()
    )
    return Form(strength, effects, latest)
