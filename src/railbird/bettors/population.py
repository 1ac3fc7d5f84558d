"""The level and spread of insight in a field of bettors, and its share of outsiders.

Each record enters through its score s (wins beyond those expected at the field's pooled insight) and its
information I. Given insight θ away from the pooled one, s has mean I·θ and variance I however short the
record, so a million accounts of three bets each teach the right spread. The three unknowns get a posterior
on a grid that closes in on them, which serves one bettor as it does a million.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from railbird.bettors.insight import PUBLISHED_SD, find_peaks
from railbird.bettors.records import Records
from railbird.numerics.arrays import Floats
from railbird.numerics.logistic import expit

# Before any bets, the level is Student's t, between a fair price (0) and a 5% margin (-0.1). The spread's
# density is Student's times the spread, with its median near 0.1: one that peaks at 0 gives intervals that
# are too short. The share of outsiders is Beta(1, ORDINARY).
USUAL_LEVEL = -0.04
LEVEL_SCALE = 0.05
SPREAD_SCALE = 0.07
FREEDOM = 4
ORDINARY = 80

# The grid's axes are asinh(level), asinh(spread), both in the units above, and logit(share).
LOWEST = np.array([-5.5, 0.0, -16.0])
HIGHEST = np.array([5.5, np.arcsinh(PUBLISHED_SD / SPREAD_SCALE), 1.0])
POINTS = np.array([14, 15, 8])
# The grid reaches this many posterior sds to each side.
REACH = 4.0
# The grid settles within ten zooms, unless one freak record has rival explanations. Then any of them serves.
MOST_ZOOMS = 20

# Past this much information (some 500 bets) a record says little more about the field.
SATURATION = 100.0


@dataclass(frozen=True, kw_only=True)
class Population:
    """The posterior `weight` on a grid, and the values along its three axes."""

    weight: Floats
    level: Floats
    spread: Floats
    outsiders: Floats
    # The standard error of one typical bettor's insight.
    typical_error: float
    # The log-likelihood that the field gains when its bettors may differ.
    separation: float

    def mean(self, values: Floats) -> float:
        return float((self.weight * values).sum())

    def spread_interval(self) -> tuple[float, float]:
        """The central 95% of the spread's posterior."""
        weight = self.weight.sum(axis=(0, 2))
        low, high = np.interp([0.025, 0.975], weight.cumsum() - weight / 2, self.spread.ravel())
        return float(low), float(high)


class _Strata(NamedTuple):
    """Bettors with like records, taken together: how many, and their means of I, s and s²."""

    bettors: Floats
    information: Floats
    score: Floats
    square: Floats

    def log_likelihood(self, offset: Floats | float, variance: Floats | float) -> Floats:
        """Of each stratum (last axis), if its insight is N(offset, variance) from the pooled one."""
        widening = 1 + self.information * variance
        fit = variance * self.square + 2 * offset * self.score - offset**2 * self.information
        return (fit / widening - np.log(widening)) / 2


def fit_population(records: Records) -> Population:
    """The posterior of the field's level, spread and share of outsiders."""
    pool = records.pooled(1 / (1 + records.information(0.0) / SATURATION))
    pooled = float(find_peaks(pool).mode[0])
    strata = _strata(records.wins - records.expected_wins(pooled), records.information(pooled))
    low, high = LOWEST, HIGHEST
    for _ in range(MOST_ZOOMS):
        axes = [a + (b - a) * (np.arange(n) + 0.5) / n for a, b, n in zip(low, high, POINTS, strict=True)]
        field = _on_grid(strata, pooled, *np.ix_(*axes))
        closer_low, closer_high = _closer(field.weight, axes, high - low)
        if (np.abs(closer_low - low) + np.abs(closer_high - high) < 0.3 * (high - low)).all():
            break
        low, high = closer_low, closer_high
    return field


def _strata(score: Floats, information: Floats) -> _Strata:
    information = np.maximum(information, 1e-12)
    # A record beyond even an outsider's reach, such as a list of winners only, must not bend the field.
    furthest = 4 * np.sqrt(information * (1 + information * PUBLISHED_SD**2))
    score = np.clip(score, -furthest - 1, furthest + 1)
    surprise = score / np.sqrt(information * (1 + information / SATURATION / 10))
    size = np.rint(3 * np.log(information / information.min()))
    stratum = (size * 81 + np.clip(np.rint(4 * surprise), -40, 40) + 40).astype(np.intp)
    bettors = np.bincount(stratum).astype(np.float64)
    seen = bettors > 0
    means = [np.bincount(stratum, values)[seen] / bettors[seen] for values in (information, score, score**2)]
    return _Strata(bettors[seen], *means)


def _on_grid(strata: _Strata, pooled: float, first: Floats, second: Floats, third: Floats) -> Population:
    level, spread = USUAL_LEVEL + LEVEL_SCALE * np.sinh(first), SPREAD_SCALE * np.sinh(second)
    share = expit(third)
    log_prior = _log_student(first) + _log_student(second) + np.log(spread)
    log_prior = log_prior + np.log(share) + ORDINARY * np.log1p(-share)

    outsider = strata.log_likelihood(-pooled, PUBLISHED_SD**2)
    ordinary = strata.log_likelihood(level[..., None] - pooled, spread[..., None] ** 2)
    ratio = np.exp(np.clip(ordinary - outsider, -100, 100))
    fit = (np.log(share[..., None] + (1 - share[..., None]) * ratio) * strata.bettors).sum(axis=-1)

    common = (strata.bettors @ strata.score) / (strata.bettors @ strata.information)
    fit_if_alike = (strata.log_likelihood(common, 0.0) - outsider) @ strata.bettors
    weight = np.exp(fit + log_prior - (fit + log_prior).max())
    say = strata.bettors * strata.information / (SATURATION + strata.information)
    return Population(
        weight=weight / weight.sum(),
        level=level,
        spread=spread,
        outsiders=share,
        typical_error=float(np.average(strata.information, weights=say) ** -0.5),
        separation=float(fit.max() - fit_if_alike),
    )


def _log_student(axis: Floats) -> Floats:
    """The log density of asinh(t), for Student's t."""
    density: Floats = np.cosh(axis) * (1 + np.sinh(axis) ** 2 / FREEDOM) ** (-(FREEDOM + 1) / 2)
    return np.log(density)


def _closer(weight: Floats, axes: list[Floats], widths: Floats) -> tuple[Floats, Floats]:
    """The next grid's corners. It follows the posterior, and shrinks only by as much as this one can see."""
    margins = [weight.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]
    mean = np.array([margin @ axis for margin, axis in zip(margins, axes, strict=True)])
    variance = np.array([m @ (axis - at) ** 2 for m, axis, at in zip(margins, axes, mean, strict=True)])
    reach = np.hypot(REACH * np.sqrt(variance), 1.5 * widths / POINTS)
    # A peak at the rim may lie beyond it.
    at_rim = np.array([margin.argmax() in (0, len(margin) - 1) for margin in margins])
    at_limit = (mean - LOWEST < widths / POINTS * 2) | (HIGHEST - mean < widths / POINTS * 2)
    reach = np.where(at_rim & ~at_limit, np.maximum(reach, widths), reach)
    return np.maximum(mean - reach, LOWEST), np.minimum(mean + reach, HIGHEST)
