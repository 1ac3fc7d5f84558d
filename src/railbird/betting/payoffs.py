"""What a bet pays. Each function takes numbers, arrays or polars expressions alike."""

from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

from railbird.numerics.arrays import Floats

Amount = TypeVar("Amount", float, Floats, pl.Expr)


def payout(odds: Amount, won: Any, refunded: Any = 0) -> Amount:
    """What a stake of 1 returns when these shares of it are paid at the odds and are handed back.

    >>> payout(3.0, 1), payout(3.0, 0.5), payout(3.0, 0.5, refunded=0.5)  # a win, a dead heat, a half win
    (3.0, 1.5, 2.0)
    """
    returned: Amount = odds * won + refunded
    return returned


def profit(stake: Any, returned: Amount) -> Amount:
    """The profit on a stake of which each unit has this payout. A lay is a negative stake."""
    made: Amount = stake * (returned - 1)
    return made


def liability(odds: Amount) -> Amount:
    """What a layer risks for each unit of the backer's stake, which is what the backer stands to win."""
    return profit(1, odds)


def lay_as_back(odds: Amount) -> Amount:
    """The price of the other side: a lay is a back at these odds, with its liability as the stake."""
    return odds / liability(odds)


def after_commission(net: Amount, rate: float) -> Amount:
    """A market's profit, less the exchange's share if it is a win.

    >>> after_commission(100.0, 0.05), after_commission(-100.0, 0.05)
    (95.0, -100.0)
    """
    return net - rate / 2 * (net + abs(net)) if rate else net


def net_odds(odds: Amount, rate: float) -> Amount:
    """The price that a market's only bet really gets."""
    return 1 + after_commission(profit(1, odds), rate) if rate else odds


@dataclass(frozen=True)
class BetType:
    """How a stake is divided between a selection's win and its place."""

    on_win: float
    on_place: float
    # Whether the place is paid at a fraction of the odds, and not at the odds themselves.
    has_terms: bool = False

    def payouts(self, odds: Amount, place_fraction: Any) -> tuple[Amount, Amount]:
        """What a stake of 1 returns if the selection wins, and if it is only placed.

        >>> BET_TYPES["each_way"].payouts(11.0, 0.2)
        (7.0, 1.5)
        """
        placed = payout(1 + profit(place_fraction, odds) if self.has_terms else odds, self.on_place)
        return payout(odds, self.on_win) + placed, placed


BET_TYPES = {"win": BetType(1, 0), "place": BetType(0, 1), "each_way": BetType(0.5, 0.5, has_terms=True)}
