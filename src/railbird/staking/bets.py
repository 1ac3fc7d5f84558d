"""The bets on offer, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from railbird.betting.payoffs import BET_TYPES, liability, profit
from railbird.numerics.arrays import Flags, Floats, Ints

# An expected profit per unit staked below this is rounding, not an edge.
NO_EDGE = 1e-9


@dataclass(frozen=True, kw_only=True)
class ToteTerms:
    # For each bet: a code for its pool within its market, the money in that pool before any stake, which is
    # infinite at fixed odds, and the share of it that each winning ticket divides.
    pool: Ints
    size: Floats
    kept: Floats
    # The unit that dividends are rounded down to, and the share of every stake that comes back.
    breakage: float
    rebate: float


@dataclass(frozen=True, kw_only=True)
class Bets:
    """One item for each bet. A bet may be part on the win and part on the place.

    One selection at most wins a market, and whatever chance the listed ones leave belongs to the rest of the
    field. Markets of one event may lose together, and events are independent. Nothing is checked here.
    """

    event: Ints  # codes from 0, in any order
    market: Ints  # the same
    selection: Ints  # codes, which the bets on one runner share
    bookmaker: Ints  # codes
    probability: Floats  # that the selection wins
    p_place: Floats  # that it wins or is placed
    places: Ints
    lay: Flags
    # What a back of 1 returns, stake included, when the selection wins and when it is only placed.
    if_won: Floats
    if_placed: Floats
    on_place: Floats  # the share of the stake
    # Money: the cap on a new stake, what is already on, and what the bettor has in mind.
    max_stake: Floats
    held: Floats
    proposed: Floats
    tote: ToteTerms | None = None

    @classmethod
    def of(
        cls,
        market: Ints,
        odds: Floats,
        probability: Floats,
        *,
        event: Ints | None = None,
        selection: Ints | None = None,
        bookmaker: Ints | int = 0,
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
        payouts = np.zeros((3, count))
        for name in {bet} if isinstance(bet, str) else set(bet.tolist()):
            terms = *BET_TYPES[name].payouts(odds, place_fraction), np.full(count, BET_TYPES[name].on_place)
            np.copyto(payouts, terms, where=np.equal(bet, name))
        return cls(
            event=market if event is None else event,
            market=market,
            bookmaker=np.full(count, bookmaker),
            selection=np.arange(count) if selection is None else selection,
            probability=probability,
            p_place=probability if p_place is None else p_place,
            places=np.full(count, places),
            lay=np.full(count, lay),
            if_won=payouts[0],
            if_placed=payouts[1],
            on_place=payouts[2],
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
        return profit(self.sign, returned) + (self.tote.rebate * ~self.lay if self.tote else 0)

    @cached_property
    def attractive(self) -> Flags:
        return (self.edge > NO_EDGE) & (self.max_stake > 0)

    @cached_property
    def committed(self) -> Flags:
        return (self.held > 0) | (self.proposed > 0)

    def room(self, stakes: Floats) -> float:
        """How many times these stakes the markets would take at the same prices. A pool takes no more."""
        most = self.max_stake + self.held
        if self.tote:
            most = np.where(np.isfinite(self.tote.size), 0, most)
        return max(1.0, float((most[stakes > 0] / stakes[stakes > 0]).min(initial=np.inf)))

    def worst_odds(self, odds: Floats, commission: float) -> Floats:
        """The price at which each bet alone has no edge left: a back's lowest, or a lay's highest.

        >>> odds = np.full(2, 3.0)
        >>> Bets.of(np.arange(2), odds, np.full(2, 0.5), lay=np.arange(2) > 0).worst_odds(odds, 0.2)
        array([2.25, 1.8 ])
        """
        # Each half of the stake wins at its own chance, and its winnings are in proportion to odds - 1.
        on_win, on_place = 1 - self.on_place, self.on_place
        won = self.probability * (self.if_won - self.if_placed - on_win) + self.p_place * (
            self.if_placed - on_place
        )
        lost = on_win * (1 - self.probability) + on_place * (1 - self.p_place)
        lost = lost - (self.tote.rebate * ~self.lay if self.tote else 0)
        scale = np.divide(
            lost, won * (1 - commission) ** self.sign, out=np.full(len(won), np.nan), where=won > 1e-100
        )
        worst: Floats = 1 + (odds - 1) * scale
        return worst


def without_worse_prices(bets: Bets) -> Bets:
    """Close each price that is no better than another of the same bet, which takes any stake."""
    max_stake, best = bets.max_stake.copy(), dict[tuple[float, ...], float]()
    won, placed = bets.sign * bets.if_won, bets.sign * bets.if_placed
    kinds = np.column_stack([bets.market, bets.selection, bets.lay, bets.on_place]).tolist()
    for row in np.lexsort((-placed, -won)).tolist():
        if (kind := tuple(kinds[row])) in best and placed[row] <= best[kind]:
            max_stake[row] = 0
        elif np.isinf(max_stake[row]) and not (bets.tote and np.isfinite(bets.tote.size[row])):
            best[kind] = placed[row]
    return replace(bets, max_stake=max_stake)
