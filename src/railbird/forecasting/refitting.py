"""Weights learned as the races go by, so that every forecast rests on earlier days only.

The days are cut into refit windows. After each, the weights' posterior takes in its results and becomes the
prior for the next (Laplace's approximation), so the whole history is passed over once. Old evidence fades.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from railbird.forecasting.contests import Contests
from railbird.numerics.arrays import Flags, Floats, Ints, without_blas_threads
from railbird.numerics.logit import Gaussian, fit_logit

# A window ends with the day on which it reaches this share of all races so far, or this many races.
WINDOW_SHARE, WINDOW_EVENTS = 0.1, 80
EVIDENCE_HALF_LIFE_DAYS = 2 * 365.0


def refit_windows(contests: Contests) -> list[slice]:
    """The rows of each window. Where one ends depends only on the races up to then."""
    first_rows = np.flatnonzero(np.diff(contests.day, prepend=-np.inf))
    races_before = np.searchsorted(contests.races.starts[contests.decided[contests.races.starts]], first_rows)
    windows, start, learned = [], 0, 0
    for row, races in zip(first_rows.tolist(), races_before.tolist(), strict=True):
        if races - learned >= np.clip(WINDOW_SHARE * learned, 1, WINDOW_EVENTS):
            windows.append(slice(start, row))
            start, learned = row, races
    return [*windows, slice(start, len(contests))]


@dataclass(frozen=True)
class TrainingSet:
    """What a logit is to learn. `target` is each runner's share of its race, and only `usable` rows count."""

    features: NDArray[np.floating]
    target: Floats
    usable: Flags
    prior: Gaussian


def posteriors(training: TrainingSet, contests: Contests, windows: list[slice]) -> Iterator[Gaussian]:
    """The posterior on the eve of each window."""
    posterior, then = training.prior, contests.day[0]
    for window in windows[:-1]:
        yield posterior
        rows = window.start + np.flatnonzero(training.usable[window])
        if len(rows):
            now = contests.day[rows[-1]]
            faded = posterior.toward(training.prior, kept=0.5 ** ((now - then) / EVIDENCE_HALF_LIFE_DAYS))
            features = training.features[rows].astype(np.float64)
            posterior = fit_logit(features, contests.races.among(rows), training.target[rows], faded)
            then = now
    yield posterior


def strengths(training: TrainingSet, contests: Contests, windows: list[slice]) -> tuple[Floats, Floats]:
    """Every runner's strength by the weights of its eve, and those weights, a row for each window."""
    strength, weights = np.empty(len(contests)), []
    with without_blas_threads():
        for window, posterior in zip(windows, posteriors(training, contests, windows), strict=True):
            strength[window] = training.features[window] @ posterior.mean
            weights.append(posterior.mean)
    return strength, np.array(weights)


def window_of_rows(windows: list[slice]) -> Ints:
    """The window of each row."""
    return np.repeat(np.arange(len(windows)), [window.stop - window.start for window in windows])
