"""The whole distribution of one round's profit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.staking.events import event_profits
from railbird.staking.markets import Market

# Past these counts, neighbouring profits merge at their mean: for the slate, and for one event.
MAX_PROFITS = 4096
MAX_PROFITS_OF_EVENT = 256


@dataclass(frozen=True)
class ProfitDistribution:
    """Profits, as shares of the bankroll, and their chances."""

    profit: Floats
    chance: Floats

    @property
    def chance_of_loss(self) -> float:
        return min(float(self.chance[self.profit < -1e-12].sum()), 1.0)

    def merged(self, most: int = MAX_PROFITS) -> "ProfitDistribution":
        """At most about this many profits, with the same mean. Losses stay apart from gains."""
        if len(self.profit) <= most:
            return self
        # Bins are even within a typical profit of the mean, and widen beyond it.
        deviation = self.profit - self.chance @ self.profit
        position = np.arcsinh(deviation / (self.chance @ np.abs(deviation) + 1e-300))
        position -= position.min()
        bins = (position * (most / (position.max() or 1))).astype(np.intp) + (self.profit >= -1e-12)
        chance = np.bincount(bins, self.chance).astype(float)
        kept = chance > 1e-18
        return ProfitDistribution(
            np.bincount(bins, self.chance * self.profit)[kept] / chance[kept], chance[kept]
        )

    def likely_profit(self, multiples: Floats) -> Floats:
        """LP when every stake is multiplied by each of these."""
        profits = self.merged()
        with np.errstate(divide="ignore"):
            return np.expm1(np.log1p(np.maximum(np.outer(multiples, profits.profit), -1)) @ profits.chance)

    def landmarks(self, most: float) -> tuple[float | None, float | None]:
        """The multiples of the stakes, up to `most`, at which LP is highest and at which it is back to 0."""
        coarse = np.geomspace(min(1, most / 10) / 1000, most, 60)
        lp = self.likely_profit(coarse)
        if lp.max() <= 0:
            return None, None

        def refined(index: int, miss: Callable[[Floats], Floats]) -> float:
            fine = np.linspace(coarse[max(index - 1, 0)], coarse[min(index + 1, len(coarse) - 1)], 60)
            return float(fine[miss(self.likely_profit(fine)).argmin()])

        even = refined(int((lp > 0).sum()), np.abs) if lp[-1] <= 0 else None
        return refined(int(lp.argmax()), np.negative), even


def profit_distribution(markets: list[Market], fractions: Floats, commission: float) -> ProfitDistribution:
    """Convolve the events. It is exact while all but the last have at most `MAX_PROFITS` joint outcomes."""
    profits = ProfitDistribution(np.zeros(1), np.ones(1))
    for chance, each in event_profits(markets, fractions, commission):
        profit, which = np.unique(each, return_inverse=True)
        profits = profits.merged()
        part = ProfitDistribution(profit, np.bincount(which, chance).astype(float))
        part = part.merged(MAX_PROFITS_OF_EVENT * MAX_PROFITS // len(profits.profit))
        profits = ProfitDistribution(
            np.add.outer(part.profit, profits.profit).ravel(), np.outer(part.chance, profits.chance).ravel()
        )
    return profits
