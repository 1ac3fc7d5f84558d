"""The in-the-money rating: a cautious quantile of a beta distribution over a horse's rate of placing.

The published form follows the article "Up-Down Votes To In-The-Money Finishes", after Evan Miller's Bayesian
average ratings. The default form keeps the quantile, and mends the prior and the decay.
"""

from dataclasses import dataclass

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.numerics.beta_quantile import beta_quantile
from railbird.racing.runs import Runs

PUBLISHED_HALF_LIFE_DAYS = 7.0
PUBLISHED_PSEUDO_EVENTS = 5.0
LOSS_MULTIPLE = 5.0
# The default prior is worth this many runs at the field's rate of placing.
PRIOR_RUNS = 3.0
# The half-lives, in days, that a history chooses among, and the log-normal spread about the shipped one.
HALF_LIVES = 15.0 * 2 ** np.arange(0, 7.5, 0.5)
HALF_LIFE_SD = 0.5


@dataclass(frozen=True)
class Rate:
    """Beta(a, b) for each horse's rate of placing."""

    a: Floats
    b: Floats

    def quantile(self, share: float | Floats) -> Floats:
        return beta_quantile(self.a, self.b, share)

    def rating(self, loss_multiple: float | Floats) -> Floats:
        """The best estimate when overrating costs this many times as much as underrating."""
        return self.quantile(1 / (1 + loss_multiple))


def published_rate(
    counts: tuple[Floats, Floats],
    ages: tuple[Floats, Floats],
    half_life: float | Floats,
    pseudo: tuple[float | Floats, float | Floats],
) -> Rate:
    """Beta(a + 1, b + 1), with a = (placed + pseudo) · 2^(-age / half-life), and b from the unplaced."""
    with np.errstate(over="ignore"):
        a, b = (
            (n + extra) * np.exp2(-age / half_life)
            for n, age, extra in zip(counts, ages, pseudo, strict=True)
        )
    return Rate(a + 1, b + 1)


def both_ages(since_placed: Floats, since_unplaced: Floats) -> tuple[Floats, Floats]:
    """A missing age is the horse's other age, or 0 when it has neither."""
    latest = np.nan_to_num(np.fmin(since_placed, since_unplaced))
    placed, unplaced = (np.where(np.isnan(age), latest, age) for age in (since_placed, since_unplaced))
    return placed, unplaced


def default_rate(placed: Floats, unplaced: Floats, field_rate: Floats, prior_runs: float) -> Rate:
    """Decayed counts on top of a prior that is centred on the field's rate, and does not decay."""
    return Rate(placed + prior_runs * field_rate, unplaced + prior_runs * (1 - field_rate))


def field_rate(runs: Runs) -> Floats:
    """The share of each runner's field that places, kept off 0 and 1."""
    return np.clip(runs.number("places_paid") / runs.field, 0.05, 0.75)


def published_ratings(runs: Runs) -> Floats:
    """The article's rating, at its own settings, on the morning of each run."""
    placed = runs.number("placed") == 1
    pasts = [runs.past_of(runs.horse, kind) for kind in (placed, ~placed)]
    hits, misses = (past.sums([np.ones(len(runs))], np.inf)[0] for past in pasts)
    ages, pseudo = both_ages(*(past.days_since for past in pasts)), PUBLISHED_PSEUDO_EVENTS
    rate = published_rate((hits, misses), ages, PUBLISHED_HALF_LIFE_DAYS, (pseudo, pseudo))
    return rate.rating(LOSS_MULTIPLE)


def learn_half_life(runs: Runs, expected: float) -> float:
    """The half-life in days at which the default rate best foretold places: its posterior geometric mean."""
    past, placed = runs.past_of(runs.horse), runs.number("placed")
    hits, tries = (
        past.sums([values] * len(HALF_LIVES), HALF_LIVES) for values in (placed, np.ones_like(placed))
    )
    chance = (hits + PRIOR_RUNS * field_rate(runs)) / (tries + PRIOR_RUNS)
    fit = np.log(np.where(placed == 1, chance, 1 - chance)) @ runs.decided
    fit += runs.memory.carried("half-lives", fit)
    fit -= (np.log(HALF_LIVES / expected) / HALF_LIFE_SD) ** 2 / 2
    return float(np.exp(np.average(np.log(HALF_LIVES), weights=np.exp(fit - fit.max()))))
