"""Each market as a table of what its bets pay in each of its outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from railbird.betting.payoffs import after_commission, profit
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.groups import run_starts
from railbird.staking.bets import Bets
from railbird.staking.finishes import place_outcomes, with_rest_of_field
from railbird.staking.pools import Pools, after_breakage

MAX_OUTCOMES = 300_000  # in a whole slate


@dataclass(frozen=True)
class Market:
    event: int
    bets: Ints  # positions in the slate
    chance: Floats  # of each outcome, all above 0
    payoff: Floats  # outcomes × bets: the profit on a stake of 1
    place_payoff: Floats | None  # the part of it that is made in the place market
    bookmaker: Ints
    # Stakes tie up the largest item of `exposure @ stakes`, since only one laid runner can win.
    exposure: Floats
    # In a tote, in shares of the bankroll.
    pools: Pools | None = None
    breakage: float = 0

    @cached_property
    def accounts(self) -> Floats:
        """The payoff, split among the accounts that commission nets: each bookmaker's win and place."""
        halves = (
            [self.payoff]
            if self.place_payoff is None
            else [self.payoff - self.place_payoff, self.place_payoff]
        )
        parts = [half * (self.bookmaker == each) for each in set(self.bookmaker.tolist()) for half in halves]
        return np.array([part for part in parts if part.any()] or parts[:1])

    @cached_property
    def hedges(self) -> Ints:
        """The bets that have no edge."""
        hedges: Ints = self.bets[self.chance @ self.payoff <= 0]
        return hedges

    def prices(self, new: Floats) -> Floats:
        """A tote's dividends after these new stakes on its bets."""
        assert self.pools
        moved = self.pools.prices(new)
        return np.where(np.isfinite(self.pools.depth), after_breakage(moved, self.breakage), moved)

    def profit(self, stakes: Floats, commission: float) -> Floats:
        """The profit in each outcome, from the stakes of the whole slate."""
        if self.pools:
            new = np.maximum(stakes[self.bets] - self.pools.held, 0)
            return self.payoff @ stakes[self.bets] + self.pools.change(new, self.prices(new))
        if not commission:
            return self.payoff @ stakes[self.bets]
        net: Floats = after_commission(self.accounts @ stakes[self.bets], commission).sum(axis=0)
        return net


def outlay(markets: list[Market], stakes: Floats) -> float:
    """The money that the stakes tie up, which no loss can exceed."""
    if not stakes.any():
        return 0.0
    return float(sum(max((market.exposure @ stakes[market.bets]).tolist()) for market in markets))


def without_idle_money(markets: list[Market], stakes: Floats) -> Floats:
    """The stakes, less any mix that only returns itself, such as every runner of an exactly fair book."""
    stakes = stakes.copy()
    for market in markets:
        # Such a mix has no edge, so one of its bets has none.
        if not market.pools and np.count_nonzero(stakes[market.hedges]):
            staked = stakes[market.bets] > 0
            payoff, bets = market.payoff[:, staked], market.bets[staked]
            squares, mixes = np.linalg.eigh(payoff.T @ payoff)
            mix = mixes[:, 0] * np.sign(mixes[:, 0].sum())
            if squares[0] < 1e-13 * squares[-1] and mix.min() > -1e-9 and np.abs(payoff @ mix).max() < 1e-9:
                room = stakes[bets] / np.maximum(mix, 1e-12)
                stakes[bets] = np.where(room > room.min(), stakes[bets] - room.min() * mix, 0)
    return stakes


def live_markets(bets: Bets, bankroll: float = 1) -> list[Market]:
    """The markets with an edge or with money on. By Jensen's inequality no other is worth a stake."""
    (live,) = np.bincount(bets.market, bets.attractive | bets.committed)[bets.market].nonzero()
    if not len(live):
        return []
    live = live[bets.market[live].argsort(kind="stable")]
    edges = [*run_starts(bets.market[live]).tolist(), len(live)]
    groups = [live[start:stop] for start, stop in pairwise(edges)]
    room = MAX_OUTCOMES // len(groups)
    return [in_tote(_market(bets, rows, room), bets, bankroll) for rows in groups]


def in_tote(market: Market, bets: Bets, bankroll: float) -> Market:
    """The market with its rebate, and with its pools if it has any."""
    if (tote := bets.tote) is None:
        return market
    rows, odds = market.bets, bets.if_won[market.bets]
    rebated = replace(market, payoff=market.payoff + tote.rebate * ~bets.lay[rows])
    if not (pooled := np.isfinite(tote.size[rows])).any():
        return rebated
    held, kept = bets.held[rows] / bankroll, tote.kept[rows]
    pools = Pools(
        paid=((market.payoff > -1) & pooled).astype(float),
        shared=1.0 * ((tote.pool[rows, None] == tote.pool[rows]) & pooled),
        odds=odds,
        kept=kept,
        depth=np.maximum(kept * tote.size[rows] / odds / bankroll, held),
        held=held,
    )
    return replace(rebated, pools=pools, breakage=tote.breakage)


def _market(bets: Bets, rows: Ints, room: int) -> Market:
    selection = bets.selection[rows]
    first = runner = np.arange(len(rows))
    if not (selection[1:] > selection[:-1]).all():
        _, first, runner = np.unique(selection, return_index=True, return_inverse=True)
    win = with_rest_of_field(bets.probability[rows[first]])
    on_place, place_payoff = bets.if_placed[rows] > 0, None
    if on_place.any():
        usable, chance, won, placed = place_outcomes(bets, rows, runner, win, room)
        rows, runner, on_place = rows[usable], runner[usable], on_place[usable]
        returned = won * bets.if_won[rows] + placed * bets.if_placed[rows]
        place_payoff = bets.sign[rows] * ((won | placed) * bets.if_placed[rows] - bets.on_place[rows])
    else:
        (winner,) = win.nonzero()
        chance, returned = win[winner], (winner[:, None] == runner) * bets.if_won[rows]

    win_lay = bets.lay[rows] & ~on_place
    exposure = bets.liability[rows][None]
    if win_lay.any():
        exposure = exposure * (~win_lay | (np.unique(runner[win_lay])[:, None] == runner))
    payoff = profit(bets.sign[rows], returned)
    return Market(
        int(bets.event[rows[0]]), rows, chance, payoff, place_payoff, bets.bookmaker[rows], exposure
    )
