"""Weights learned as the races go by, so that every forecast rests on earlier days only.

The days are cut into refit windows. After each, the weights' posterior takes in its results and becomes the
prior for the next (Laplace's approximation), so the whole history is passed over once. Old evidence fades.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from railbird.forecasting.contests import Contests
from railbird.forecasting.memory import Arrays, Memory
from railbird.numerics.arrays import Flags, Floats, Ints, one_blas_thread
from railbird.numerics.logit import Gaussian, fit_logit
from railbird.progress import steps

# The more races that weights rest on, the less a few more move them. So a window ends with the day on which
# it reaches this share of all races so far, or this many times their square root.
WINDOW_SHARE, WINDOW_ROOTS = 0.1, 1.5
EVIDENCE_HALF_LIFE_DAYS = 2 * 365.0
# Memory grows with this many rows, and not with the history.
STRETCH_ROWS = 30_000
C = TypeVar("C", bound=Contests)


def refit_windows(contests: Contests) -> list[slice]:
    """The rows of each window. Where one ends depends only on the races up to then."""
    first_rows = np.flatnonzero(np.diff(contests.day, prepend=-np.inf))
    races_before = np.searchsorted(contests.races.starts[contests.decided[contests.races.starts]], first_rows)
    windows, start, learned = [], 0, 0
    for row, races in zip(first_rows.tolist(), races_before.tolist(), strict=True):
        if races - learned >= max(1, min(WINDOW_SHARE * learned, WINDOW_ROOTS * learned**0.5)):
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
    # Which of the prior's weights the features are for, if not all. The others have never had anything to
    # learn.
    live: Flags | None = None
    # As `fit_logit` takes it.
    drift: float = 0
    half_life_days: float = EVIDENCE_HALF_LIFE_DAYS


def posteriors(training: TrainingSet, contests: Contests, windows: list[slice]) -> Iterator[Gaussian]:
    """The posterior of the live weights on the eve of each window."""
    return _posteriors(training, contests, windows, contests.memory.slot("weights"))


def _posteriors(
    training: TrainingSet, contests: Contests, windows: list[slice], slot: str
) -> Iterator[Gaussian]:
    memory, whole = contests.memory, training.prior
    live = np.arange(len(whole.mean)) if training.live is None else np.flatnonzero(training.live)
    then = memory.arrays.get(f"{slot} day", contests.day[:1])
    state = memory.arrays.get(slot, np.vstack([whole.mean, whole.precision])).copy()
    prior, posterior = (
        Gaussian(mean[live], precision[np.ix_(live, live)])
        for mean, precision in ((whole.mean, whole.precision), (state[0], state[1:]))
    )
    for window in windows:
        eve, rows = posterior, window.start + np.flatnonzero(training.usable[window])
        if len(rows) and (memory.closed or window is not windows[-1]):
            now = contests.day[rows[-1:]]
            faded = posterior.toward(prior, kept=0.5 ** ((now - then)[0] / training.half_life_days))
            features = training.features[window if len(rows) == window.stop - window.start else rows]
            posterior, then = (
                fit_logit(
                    features, contests.races.among(rows), training.target[rows], faded, drift=training.drift
                ),
                now,
            )
        if window is windows[-1]:
            state[0, live], state[np.ix_(live + 1, live)] = posterior.mean, posterior.precision
            memory.keep(slot, state)
            memory.keep(f"{slot} day", then)
        yield eve


def strengths(training: TrainingSet, contests: Contests, windows: list[slice]) -> tuple[Floats, Floats]:
    """Every runner's strength by the weights of its eve, and those weights, a row for each window."""
    strength, weights = np.empty(len(contests)), []
    with one_blas_thread:
        for window, posterior in zip(windows, posteriors(training, contests, windows), strict=True):
            strength[window] = training.features[window] @ posterior.mean
            weights.append(posterior.mean)
    return strength, np.array(weights)


def stretches(
    contests: C, arrays: Arrays, windows: Sequence[slice], ends: Collection[int] = ()
) -> Iterator[tuple[slice, C, list[slice]]]:
    """These windows a few at a time, as their rows, contests and own windows. The last stands alone.

    A stretch also ends at each of the rows in `ends`. The arrays must hold what came before, and are added
    to.
    """
    held: list[slice] = []
    for at, window in enumerate(steps(windows, "Studying the past")):
        held.append(window)
        rows = slice(held[0].start, window.stop)
        if at >= len(windows) - 2 or rows.stop - rows.start >= STRETCH_ROWS or rows.stop in ends:
            memory = Memory(arrays, closed=at < len(windows) - 1)
            yield (
                rows,
                contests.stretch(rows, memory),
                [slice(each.start - rows.start, each.stop - rows.start) for each in held],
            )
            held = []


def window_of_rows(windows: list[slice]) -> Ints:
    """The window of each row."""
    return np.repeat(np.arange(len(windows)), [window.stop - window.start for window in windows])
