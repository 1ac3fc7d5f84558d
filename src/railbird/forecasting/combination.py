"""Benter's (1994) combination, p ∝ form^α · market^β, and the test of whether α is anything."""

from dataclasses import asdict, dataclass
from typing import Self, TypedDict, cast

import numpy as np
from scipy.special import log_ndtr

from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.groups import Groups
from railbird.numerics.logit import Gaussian, fit_logit

# Until races show otherwise, the market is right: α = 0 and β = 1.
PRIOR_SD = 0.3
PRIOR = Gaussian.around([0.0, 1.0], PRIOR_SD)
# If α is 0, the Bayes factor ever reaches this with a chance of about 1 in this many, however often we look.
CONVINCING = 100.0
# A forecast of 0 for a winner is heavily penalised, but not infinitely.
LEAST_CHANCE = 1e-9


class Powers(TypedDict):
    alpha: float
    beta: float
    alpha_se: float
    beta_se: float
    races: int


@dataclass(frozen=True, kw_only=True)
class Combination:
    """The posterior of the two powers, and the races behind it."""

    alpha: float
    beta: float
    alpha_se: float
    beta_se: float
    races: int

    @classmethod
    def of(cls, posterior: Gaussian, races: int) -> Self:
        (alpha, beta), (alpha_se, beta_se) = posterior.mean.tolist(), posterior.sd.tolist()
        return cls(alpha=alpha, beta=beta, alpha_se=alpha_se, beta_se=beta_se, races=races)

    def summary(self) -> Powers:
        return cast(Powers, asdict(self))

    @property
    def log_bayes_factor(self) -> float:
        """The evidence for α > 0 against α = 0, by the Savage-Dickey ratio."""
        z = self.alpha / self.alpha_se
        return float(np.log(2 * self.alpha_se / PRIOR_SD) + z * z / 2 + log_ndtr(z))

    @property
    def adds(self) -> bool:
        """Whether the forecasts have been shown to know something that the prices do not."""
        return bool(self.log_bayes_factor > np.log(CONVINCING))

    @property
    def powers(self) -> tuple[float, float]:
        """The α and β to use. Without proof they leave the market as it is: a β alone invents edges."""
        return (self.alpha, self.beta) if self.adds else (0.0, 1.0)


def log_terms(chance: Floats, market: Floats) -> Floats:
    """The two features of the combination."""
    return np.log(np.maximum(np.column_stack([chance, market]), LEAST_CHANCE))


def fit_combination(chance: Floats, market: Floats, race: Ints, won: Floats) -> Combination:
    """Fit α and β to forecasts that were made before their races.

    `race` holds codes from 0, in any row order, and `won` is true or 1 for each winner. Races with no winner,
    one runner or a NaN are passed over.

    >>> market, won = np.tile([0.5, 0.5], 300), np.tile([1, 0, 1, 0, 0, 1], 100)
    >>> fit = fit_combination(np.tile([2 / 3, 1 / 3], 300), market, np.arange(600) // 2, won)
    >>> round(fit.alpha, 2), fit.adds
    (0.75, True)
    """
    order = np.argsort(race, kind="stable")
    races, terms = Groups.of(np.asarray(race, np.int64)[order]), log_terms(chance, market)[order]
    winner = np.asarray(won, np.float64)[order]
    winners = races.spread(races.totals(winner))
    usable = (
        races.everyone(~np.isnan(terms.sum(axis=1))) & (winners > 0) & np.repeat(races.sizes > 1, races.sizes)
    )
    if not usable.any():
        return Combination.of(PRIOR, 0)
    kept = races.among(usable)
    return Combination.of(fit_logit(terms[usable], kept, winner[usable] / winners[usable], PRIOR), len(kept))
