"""The bets on offer, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from railbird.betting.payoffs import BET_TYPES, liability, profit
from railbird.numerics.arrays import Flags, Floats, Ints

# An expected profit per unit staked below this is rounding, not an edge.
NO_EDGE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Bets:
    """One item for each bet. A bet may be part on the win and part on the place.

    Markets are independent, and one selection at most wins each. Whatever chance the listed
    selections leave belongs to the rest of the field. Nothing is checked here.
    """

    market: Ints  # codes from 0, in any order
    selection: Ints  # codes, which the bets on one runner share
    probability: Floats  # that the selection wins
    p_place: Floats  # that it wins or is placed
    places: Ints
    lay: Flags
    # What a back of 1 returns, stake included, when the selection wins and when it is only placed.
    if_won: Floats
    if_placed: Floats
    # Money: the cap on a new stake, what is already on, and what the bettor has in mind.
    max_stake: Floats
    held: Floats
    proposed: Floats

    @classmethod
    def of(
        cls,
        market: Ints,
        odds: Floats,
        probability: Floats,
        *,
        selection: Ints | None = None,
        lay: Flags | bool = False,
        bet: NDArray[np.str_] | str = "win",
        p_place: Floats | None = None,
        places: Ints | int = 1,
        place_fraction: Floats | float = 0.0,
        max_stake: Floats | float = np.inf,
        held: Floats | float = 0.0,
        proposed: Floats | float = 0.0,
    ) -> "Bets":
        """Bets in their usual terms: by default a win back of each selection. Odds of 1 are never staked.

        `bet` names one of the `BET_TYPES`.
        """
        count = len(odds)
        payouts = np.zeros((2, count))
        for name in {bet} if isinstance(bet, str) else set(bet.tolist()):
            np.copyto(payouts, BET_TYPES[name].payouts(odds, place_fraction), where=np.equal(bet, name))
        return cls(
            market=market,
            selection=np.arange(count) if selection is None else selection,
            probability=probability,
            p_place=probability if p_place is None else p_place,
            places=np.full(count, places),
            lay=np.full(count, lay),
            if_won=payouts[0],
            if_placed=payouts[1],
            max_stake=np.where(odds > 1, max_stake, 0.0),
            held=np.full(count, held, dtype=float),
            proposed=np.full(count, proposed, dtype=float),
        )

    @cached_property
    def sign(self) -> Floats:
        return np.where(self.lay, -1.0, 1.0)

    @cached_property
    def liability(self) -> Floats:
        """The most that a stake of 1 can lose. A lay's stake is the backer's."""
        return np.where(self.lay, liability(self.if_won), 1.0)

    @cached_property
    def edge(self) -> Floats:
        """Expected profit on a stake of 1, before commission."""
        returned = self.probability * self.if_won + (self.p_place - self.probability) * self.if_placed
        return profit(self.sign, returned)

    @cached_property
    def attractive(self) -> Flags:
        return (self.edge > NO_EDGE) & (self.max_stake > 0)

    @cached_property
    def committed(self) -> Flags:
        return (self.held > 0) | (self.proposed > 0)
