"""The rules under which stakes are chosen."""

import math
from dataclasses import dataclass

import numpy as np

from railbird.errors import InputError
from railbird.numerics.arrays import Floats, checked_number

# The integral behind the loss limit needs nodes in proportion to the square root of its exponent.
MAX_AVERSION = 5_000


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Grow fastest with at most `max_loss_chance` of ever losing `max_loss` of the starting bankroll.

    `kelly`, where given, replaces that limit with a multiple of the growth-optimal stakes.
    """

    kelly: float | None = None
    max_loss: float = 0.5
    max_loss_chance: float = 0.1
    commission: float = 0.0  # share of each market's net win
    # Money: the cap on the day's outlay, held bets included; the smallest bet; the unit of stakes.
    max_total: float | None = None
    min_stake: float = 0.0
    round_to: float = 0.01

    def __post_init__(self) -> None:
        share = "above 0 and below 1, as in 0.1 for 10%"
        rules = {
            "kelly": (lambda k: (k > 0) & (k <= 2), "above 0 and at most 2, as in 0.5 for half Kelly"),
            "max_loss": (lambda x: (x > 0) & (x < 1), share),
            "max_loss_chance": (lambda x: (x > 0) & (x < 1), share),
            "commission": (lambda x: (x >= 0) & (x < 1), "at least 0 and below 1, as in 0.05 for 5%"),
            "max_total": (lambda x: x >= 0, "an amount of money, 0 or more"),
            "min_stake": (lambda x: x >= 0, "an amount of money, 0 or more"),
            "round_to": (lambda x: x >= 1e-9, "an amount of money above 0, as in 0.01"),
        }
        for name, (holds, rule) in rules.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, checked_number(name, value, holds, rule))
        if (self.aversion or 0) > MAX_AVERSION:
            raise InputError(
                f"max_loss {self.max_loss:g} with max_loss_chance {self.max_loss_chance:g} leaves next to "
                "nothing to stake. Raise either."
            )

    @property
    def aversion(self) -> float | None:
        """The λ for which E[W^-λ] ≤ 1 keeps the loss limit (Busseti, Ryu and Boyd), if it applies.

        >>> round(Policy().aversion, 4)
        3.3219
        """
        return None if self.kelly else math.log(self.max_loss_chance) / math.log1p(-self.max_loss)

    def rounded(self, money: Floats) -> Floats:
        """Stakes rounded down to the unit, and 0 where that is under the minimum.

        >>> Policy(round_to=0.5, min_stake=2).rounded(np.array([1.9, 2.0, 7.99]))
        array([0. , 2. , 7.5])
        """
        stakes = (np.floor(money / self.round_to * (1 + 1e-15)) * self.round_to).round(9)
        return np.where(stakes >= self.min_stake, stakes, 0.0)
