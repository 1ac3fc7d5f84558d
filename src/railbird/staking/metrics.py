"""What a set of stakes can be expected to do."""

import math
from dataclasses import dataclass

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.options.groups import MAX_AVERSION
from railbird.staking.events import event_profits
from railbird.staking.markets import Market, outlay
from railbird.staking.wealth import Scenarios, Wealth

# The logarithm of a risk that is too small to work out further.
NEGLIGIBLE = math.log(1e-6)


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
    if not fractions.any() or not (laws := event_profits(markets, fractions, commission)):
        return Metrics()
    outcomes, profit = _end_to_end(laws)
    ev, tied = float(outcomes.chance @ profit), outlay(markets, fractions)
    worst = float(np.minimum.reduceat(profit, outcomes.starts).sum())
    if worst <= -1 + 1e-13:
        return Metrics(ev, -math.inf, worst, tied, math.inf)
    wealth = Wealth(outcomes, profit, aversion)
    # The integral's rounding must not lift growth past Jensen's bound.
    return Metrics(ev, min(wealth.log_growth, math.log1p(ev)), worst, tied, wealth.risk)


def risk_of_ever_losing(
    share: float, found: Metrics, markets: list[Market], fractions: Floats, commission: float
) -> float:
    """A bound on the chance that repeating these stakes for ever loses this share of the starting bankroll.

    It is (1 - share)^λ, for the λ above 0 at which E[W^-λ] = 1.
    """
    if found.worst >= 0 or found.log_growth <= 0:
        return float(found.worst < 0)
    outcomes, profit = _end_to_end(event_profits(markets, fractions, commission))
    # log E[W^-λ] / λ rises from -growth at 0, nearly in a line, so false position closes in fast.
    low, below, high = 0.0, -found.log_growth, min(NEGLIGIBLE / math.log1p(-share), MAX_AVERSION)
    if (above := Wealth(outcomes, profit, high).risk) <= 0:
        return float((1 - share) ** high)
    for _ in range(60):
        power = low - below * (high - low) / (above - below)
        risk = Wealth(outcomes, profit, power).risk
        if abs(risk) < 1e-4 * found.log_growth + 1e-14:
            break
        low, below, high, above = (
            (power, risk, high, above / 2) if risk < 0 else (low, below / 2, power, risk)
        )
    return float((1 - share) ** power)


def _end_to_end(laws: list[tuple[Floats, Floats]]) -> tuple[Scenarios, Floats]:
    return Scenarios.of([chance for chance, _ in laws]), np.concatenate([profit for _, profit in laws])
