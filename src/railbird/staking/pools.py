"""Bets into a tote's pools, which move their own prices.

With takeout t, a price o in a pool of P means that W = (1 - t)P / o is on that ticket. After stakes of s on
it and S in the whole pool, it pays (1 - t)(P + S) / (W + s). Arrays may have further axes in front, for
several races.
"""

from dataclasses import dataclass, replace

import numpy as np

from railbird.numerics.arrays import Floats


@dataclass(frozen=True)
class Pools:
    # Outcomes × bets: 1 where the bet is paid. And bets × bets: 1 where two are in one pool.
    paid: Floats
    shared: Floats
    odds: Floats
    # The share of a stake that a winning ticket gets back from the pool; and W, which is infinite at fixed
    # odds.
    kept: Floats
    depth: Floats
    # Money that is in the pool already, and whose price new stakes move too.
    held: Floats

    def scaled(self, multiple: float) -> "Pools":
        return replace(self, depth=self.depth * multiple, held=self.held * multiple)

    def prices(self, stakes: Floats) -> Floats:
        """After these new stakes."""
        total = (self.shared @ stakes[..., None])[..., 0]
        prices: Floats = self.odds + (self.kept * total - self.odds * stakes) / (self.depth + stakes)
        return prices

    def change(self, stakes: Floats, prices: Floats) -> Floats:
        """What the move to these prices adds to each outcome's profit."""
        change: Floats = (self.paid @ ((self.held + stakes) * (prices - self.odds))[..., None])[..., 0]
        return change

    def slopes(self, stakes: Floats) -> Floats:
        """Outcomes × bets: the slope of that in each stake."""
        prices, share = self.prices(stakes), (self.held + stakes) / (self.depth + stakes)
        own = self.paid * (prices - self.odds - share * prices)[..., None, :]
        slopes: Floats = own + (self.paid * (share * self.kept)[..., None, :]) @ self.shared
        return slopes

    def bends(self, stakes: Floats) -> Floats:
        """How fast each bet's own slope falls, where it is paid."""
        room = self.depth + stakes
        bends: Floats = (
            2
            * np.maximum(1 - (self.held + stakes) / room, 0)
            * np.maximum(self.prices(stakes) - self.kept, 0)
            / room
        )
        return bends


def after_breakage(prices: Floats, unit: float) -> Floats:
    """Dividends are rounded down to the unit, but never below the stake.

    >>> after_breakage(np.array([2.38, 2.4, 0.97]), 0.1).round(9)
    array([2.3, 2.4, 1. ])
    """
    return np.maximum(np.floor(prices / unit + 1e-9) * unit if unit else prices, 1)
