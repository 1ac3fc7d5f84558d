"""Expectations over independent events, without their joint outcomes.

Wealth is W = 1 + Σ Y_m, so its Laplace transform L(t) = E[e^-tW] is a product over events, and

    E[log W] = ∫ (e^-t - L(t)) dt/t          E[W^-λ] = ∫ t^λ L(t) dt/t / Γ(λ)

The trapezoid rule in u, with t ∝ exp(u - e^-u), gives both to about 14 digits.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from railbird.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Scenarios:
    """The outcomes of every event, end to end."""

    chance: Floats
    event: Ints  # of each outcome
    starts: Ints  # of each event

    @classmethod
    def of(cls, chances: list[Floats]) -> "Scenarios":
        sizes = np.array([len(chance) for chance in chances])
        return cls(np.concatenate(chances), np.arange(len(sizes)).repeat(sizes), sizes.cumsum() - sizes)


class Wealth:
    """The transform of wealth, given each outcome's profit. The worst case must leave something."""

    def __init__(self, outcomes: Scenarios, profit: Floats, aversion: float | None) -> None:
        worst = np.minimum.reduceat(profit, outcomes.starts)
        floor = 1 + float(worst.sum())
        ceiling = 1 + float(np.maximum.reduceat(profit, outcomes.starts).sum())
        self.t, self._width = _nodes(min(floor, 1), max(ceiling, 1), aversion or 1)

        # Profits count from each event's worst, so that nothing overflows.
        terms = np.exp((worst[outcomes.event] - profit)[:, None] * self.t)
        terms *= outcomes.chance[:, None]
        factors = np.add.reduceat(terms, outcomes.starts)
        terms /= factors[outcomes.event]
        log_transform = np.log(factors).sum(0) - floor * self.t
        self._mass = self._width * np.exp(log_transform)

        # Outcomes × nodes: chances reweighted by e^-tW. A slope in an outcome's profit is `tilted`
        # times a weight for each node, and a curvature has the same weights times t.
        self.tilted: Floats = terms
        self.growth_weights: Floats = self._mass * self.t
        # log E[W^-λ] / λ, which is at most 0 within the loss limit. The weights are of its negative.
        self.risk = 0.0
        self.safety_weights: Floats = self.growth_weights
        if aversion:
            exponent = aversion * np.log(self.t) + log_transform
            top = exponent.max()
            share = self._width * np.exp(exponent - top)
            total = share.sum()
            self.risk = float(top + math.log(total) - math.lgamma(aversion)) / aversion
            self.safety_weights = share * self.t / (total * aversion)

    @property
    def log_growth(self) -> float:
        return float((self._width * np.exp(-self.t) - self._mass).sum())


def _nodes(floor: float, ceiling: float, power: float) -> tuple[Floats, Floats]:
    """Values of t that cover every wealth between the two, and each one's width in log t."""
    step = min(0.25, 0.5 / math.sqrt(power))
    scale = 3 * ceiling
    reach = (34 + power + 8 * math.sqrt(power)) * scale / floor
    first = -math.log(32 / min(max(power, 0.05), 1))
    t, width = _grid(first, step, math.ceil((math.log(reach) - first) / step) + 1)
    return t / scale, width


@lru_cache(maxsize=256)
def _grid(first: float, step: float, count: int) -> tuple[Floats, Floats]:
    u = first + step * np.arange(count)
    return np.exp(u - np.exp(-u)), step * (1 + np.exp(-u))
