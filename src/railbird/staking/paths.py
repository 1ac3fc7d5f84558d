"""Many bankrolls through many rounds, holding only where each has got to."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from railbird.numerics.arrays import Floats, Ints
from railbird.progress import steps
from railbird.staking.distribution import ProfitDistribution

QUANTILES = {"p05": 0.05, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p95": 0.95}
CHECKPOINTS = 50
# Wealth is held below the first so that it cannot overflow, and is reported as infinite above the second.
CEILING, BOUNDLESS = 1e280, 1e200


@dataclass(frozen=True)
class Strategy:
    """Stakes that follow the bankroll; or with a `flat_outlay`, that stay put while it can cover them."""

    profits: ProfitDistribution
    flat_outlay: float | None = None
    # The bankroll past which stakes grow no more, because the market would not take them.
    room: float = np.inf


class Walk:
    """The bankrolls of one strategy, which start at 1."""

    def __init__(self, strategy: Strategy, paths: int) -> None:
        profits = strategy.profits.merged()
        order = profits.profit.argsort()
        self._profit = np.maximum(profits.profit[order], -1)
        cumulative = profits.chance[order].cumsum()
        self._edges = np.append(0, cumulative / cumulative[-1] * paths)
        self._flat_outlay, self._room = strategy.flat_outlay, strategy.room
        self._peak, self._work = np.ones(paths), np.empty(paths)
        self.wealth, self.lowest = np.ones(paths), np.ones(paths)
        self.least_of_peak = np.ones(paths)  # 1 less the worst drawdown
        self.fan = [self._quantiles()]

    def play(self, tickets: Ints, offset: float) -> None:
        """One round. Each path draws a ticket, and each profit holds its chance's share of the tickets.

        The random offset rounds those shares without bias, however rare the profit.
        """
        edges = (self._edges + offset).astype(np.intp)
        free = self._flat_outlay is None and self._room == np.inf
        prizes = 1 + self._profit if free else self._profit
        drawn = prizes.repeat(edges[1:] - edges[:-1]).take(tickets, out=self._work, mode="clip")
        wealth = self.wealth
        if free:
            wealth *= drawn
        else:
            flat = self._flat_outlay
            drawn *= np.minimum(wealth, self._room) if flat is None else wealth >= flat - 1e-12
            wealth += drawn
        np.maximum(self._peak, wealth, out=self._peak)
        if self._peak.max() > CEILING:
            np.minimum(wealth, CEILING, out=wealth)
            np.minimum(self._peak, CEILING, out=self._peak)
        np.minimum(self.lowest, wealth, out=self.lowest)
        np.minimum(self.least_of_peak, np.divide(wealth, self._peak, out=drawn), out=self.least_of_peak)

    def record(self) -> None:
        self.fan.append(self._quantiles())

    def _quantiles(self) -> Floats:
        ranks = [int(share * len(self.wealth)) for share in QUANTILES.values()]
        values = np.sort(self.wealth)[ranks].clip(0)
        return np.where(values > BOUNDLESS, np.inf, values)


def checkpoints(rounds: int) -> list[int]:
    """The rounds at which quantiles are recorded, from 0 to the last."""
    return sorted({rounds * step // CHECKPOINTS for step in range(CHECKPOINTS + 1)})


def walk(strategies: Mapping[str, Strategy], *, rounds: int, paths: int, seed: int) -> dict[str, Walk]:
    """Play every strategy with the same luck."""
    rng = np.random.default_rng(seed)
    walks = {name: Walk(strategy, paths) for name, strategy in strategies.items()}
    for start, stop in steps(list(pairwise(checkpoints(rounds))), "Simulating"):
        for _ in range(start, stop):
            tickets, offset = rng.integers(paths, size=paths), rng.random()
            for each in walks.values():
                each.play(tickets, offset)
        for each in walks.values():
            each.record()
    return walks
