"""McFadden's conditional logit: a runner wins with a chance in proportion to exp(features · weights)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg.lapack import dpotrf, dpotrs

from railbird.errors import SolverError
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.groups import Groups

MAX_STEPS = 100
# In nats. Newton's method squares its error, so the step that follows leaves nothing to matter.
CLOSE = 1e-4
# A step is slow if it leaves this share of the last one's gain still to be made.
SLOW = 0.5
_UNSETTLED = "The race model's weights did not settle. Check the results for impossible values."


@dataclass(frozen=True)
class Gaussian:
    """A normal distribution over weights."""

    mean: Floats
    precision: Floats

    @classmethod
    def around(cls, mean: ArrayLike, sd: ArrayLike) -> Self:
        """Independent weights with these means and standard deviations."""
        centre = np.asarray(mean, dtype=np.float64)
        return cls(centre, np.eye(len(centre)) / np.square(sd))

    @property
    def sd(self) -> Floats:
        sd: Floats = np.sqrt(np.diag(np.linalg.inv(self.precision)))
        return sd

    def toward(self, prior: "Gaussian", *, kept: float) -> "Gaussian":
        """The distribution if all that was learned since the prior counted for only this share."""
        precision = kept * self.precision + (1 - kept) * prior.precision
        pull = (1 - kept) * prior.precision @ (prior.mean - self.mean)
        return Gaussian(self.mean + _solver(precision)(pull), precision)

    def mean_without(self, dropped: Flags) -> Floats:
        """The mean if these weights were held at 0, with the others making up for them as they can."""
        mean, kept = np.where(dropped, 0.0, self.mean), ~dropped
        pull = self.precision[np.ix_(kept, dropped)] @ self.mean[dropped]
        mean[kept] += np.linalg.solve(self.precision[np.ix_(kept, kept)], pull)
        return mean


def _solver(precision: Floats) -> Callable[[Floats], Floats]:
    root, failed = dpotrf(precision.T, lower=True, clean=False)
    if failed:
        raise SolverError(_UNSETTLED)
    return lambda vector: dpotrs(root, vector, lower=True)[0] if len(vector) else vector


def _curvature(features: NDArray[np.floating], races: Groups, chance: Floats) -> Floats:
    """The negated Hessian of Σ won · log chance, where `won` sums to 1 in each race.

    It has the features' precision, which moves a step but not the mode that the steps lead to.
    """
    scaled = features * (root := np.sqrt(chance, dtype=features.dtype))[:, None]
    means = np.add.reduceat(scaled * root[:, None], races.starts)
    curvature: Floats = scaled.T @ scaled - means.T @ means
    return curvature


def fit_logit(
    features: NDArray[np.floating], races: Groups, won: Floats, prior: Gaussian, *, drift: float = 0
) -> Gaussian:
    """The posterior mode of the weights and the curvature there, by Newton's method with step halving.

    `won` is each runner's share of its race: 1 for a winner, a half in a dead heat. The curvature is
    most of the work, so it is kept until the log chances have moved by `drift` in root mean square, or
    the steps have ceased to shrink fast, as they do where a few races decide a weight.

    >>> favourite, won = np.tile([[1.0], [0.0]], (4, 1)), np.array([1.0, 0, 1, 0, 1, 0, 0, 1])
    >>> fit = fit_logit(favourite, Groups(np.full(4, 2)), won, Gaussian.around([0], 1e6))
    >>> np.exp(fit.mean).round(4)
    array([3.])
    """

    exact = features.astype(np.float64, copy=False)

    def log_posterior(weights: Floats) -> tuple[float, Floats]:
        log_chance, gap = races.log_chances(exact @ weights), weights - prior.mean
        return float(won @ log_chance - gap @ prior.precision @ gap / 2), log_chance

    weights = prior.mean
    height, log_chance = log_posterior(weights)
    curved_at, gains = np.full(len(won), np.inf), [np.inf, np.inf]
    for _ in range(MAX_STEPS):
        chance = np.exp(log_chance)
        if gains[-1] > SLOW * gains[-2] or not (log_chance - curved_at) ** 2 @ chance < drift**2 * len(races):
            curvature, curved_at = _curvature(features, races, chance) + prior.precision, log_chance
            solve = _solver(curvature)
        step = solve(slope := (won - chance) @ exact - prior.precision @ (weights - prior.mean))
        gains.append(float(slope @ step))
        if gains[-1] < CLOSE:
            return Gaussian(weights + step, curvature)
        while (reached := log_posterior(weights + step))[0] < height:
            step = step / 2
        weights, (height, log_chance) = weights + step, reached
    raise SolverError(_UNSETTLED)
