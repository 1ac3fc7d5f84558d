"""What a set of stakes can be expected to do."""

import math
from dataclasses import dataclass

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.staking.markets import Market, outlay
from railbird.staking.wealth import Scenarios, Wealth


@dataclass(frozen=True)
class Metrics:
    """All in shares of the bankroll."""

    ev: float = 0.0
    log_growth: float = 0.0
    worst: float = 0.0  # the lowest profit that can happen
    outlay: float = 0.0
    risk: float = 0.0  # log E[W^-λ] / λ: at most 0 within the loss limit

    @property
    def lp(self) -> float:
        return math.expm1(self.log_growth)


def metrics_of(
    markets: list[Market], fractions: Floats, commission: float, aversion: float | None = None
) -> Metrics:
    """The metrics of these shares of the bankroll, held bets among them."""
    markets = [market for market in markets if fractions[market.bets].any()]
    if not markets:
        return Metrics()
    outcomes = Scenarios.of([market.chance for market in markets])
    profit = np.concatenate([market.profit(fractions, commission) for market in markets])
    ev, tied = float(outcomes.chance @ profit), outlay(markets, fractions)
    worst = float(np.minimum.reduceat(profit, outcomes.starts).sum())
    if worst <= -1 + 1e-13:
        return Metrics(ev, -math.inf, worst, tied, math.inf)
    wealth = Wealth(outcomes, profit, aversion)
    # The integral's rounding must not lift growth past Jensen's bound.
    return Metrics(ev, min(wealth.log_growth, math.log1p(ev)), worst, tied, wealth.risk)
