"""The markets of one event, hanging together in the worst way that their chances allow.

That way is the comonotone one, in which a single draw takes every market from its worst outcome to its best.
The sum of the profits is then the most spread out that it can be (Dhaene and others, 2002), so it has the
least growth and the most risk, and stakes that keep the loss limit under it keep it under any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from railbird.errors import InputError
from railbird.numerics.arrays import Floats, Ints
from railbird.staking.markets import Market
from railbird.staking.pools import Pools
from railbird.wording import Advice, Phrase

MAX_BETS_IN_EVENT = 500
# Of a market with more outcomes, only this many are held in their order.
MOST_ORDERED = 60


def by_event(markets: list[Market]) -> list[list[Market]]:
    events: dict[int, list[Market]] = {}
    for market in markets:
        events.setdefault(market.event, []).append(market)
    return list(events.values())


def comonotone(chances: Sequence[Floats], orders: Sequence[Ints]) -> tuple[Floats, list[Ints]]:
    """Each joint outcome's chance, and each market's outcome in it, as they rise together in these orders.

    >>> comonotone([np.array([0.5, 0.5]), np.array([0.25, 0.75])], [np.array([0, 1]), np.array([1, 0])])
    (array([0.5 , 0.25, 0.25]), [array([0, 1, 1]), array([1, 1, 0])])
    """
    steps = [chance[order].cumsum()[:-1] for chance, order in zip(chances, orders, strict=True)]
    edges = np.sort(np.concatenate([[0.0, 1.0], *steps]))
    width = np.diff(edges)
    real = width > 1e-14 * edges[1:]
    middle = (edges[:-1] + width / 2)[real]
    return width[real], [order[step.searchsorted(middle)] for step, order in zip(steps, orders, strict=True)]


def event_profits(markets: list[Market], stakes: Floats, commission: float) -> list[tuple[Floats, Floats]]:
    """The chances and profits of each event that has money on it."""
    laws = []
    for event in by_event([market for market in markets if np.count_nonzero(stakes[market.bets])]):
        chance, profits = event[0].chance, [market.profit(stakes, commission) for market in event]
        if len(event) > 1:
            chance, picks = comonotone(
                [market.chance for market in event], [each.argsort() for each in profits]
            )
            profits = [each[pick] for each, pick in zip(profits, picks, strict=True)]
        laws.append((chance, reduce(np.add, profits)))
    return laws


@dataclass(frozen=True)
class Event:
    """An event's markets as one table, for stakes that are still to be chosen.

    Which of a market's outcomes is the worst depends on its stakes. So the order is fixed by a first guess at
    them, and the solver must keep to it: `order @ stakes ≥ 0`.
    """

    bets: Ints
    chance: Floats
    accounts: Floats  # accounts × outcomes × bets, which sum to the payoff
    exposures: list[Floats]  # each market's
    order: Floats
    guess: Floats | None = None  # new stakes which, if small enough, keep that order strictly
    pools: Pools | None = None

    @classmethod
    def of(cls, markets: list[Market], held: Floats, cap: Floats, guess: Floats, commission: float) -> Self:
        if len(markets) == 1:
            (only,) = markets
            accounts = only.accounts if commission else only.payoff[None]
            if only.pools:
                # Breakage takes half its unit on average.
                accounts = accounts - only.pools.paid * only.breakage / 2
            return cls(only.bets, only.chance, accounts, [only.exposure], only.payoff[:0], pools=only.pools)
        if any(market.pools for market in markets):
            raise InputError(
                "a race with pools has other markets too.",
                "Give each race one market, with its win and place bets.",
            )
        used = [(cap[market.bets] > 0) | (held[market.bets] > 0) for market in markets]
        bets = np.concatenate([market.bets[use] for market, use in zip(markets, used, strict=True)])
        if len(bets) > MAX_BETS_IN_EVENT:
            problem = (
                f"one event has {len(bets):,} bets worth weighing, past the limit of {MAX_BETS_IN_EVENT}."
            )
            raise InputError(problem, Phrase("Name each bet's event, or {}.", Advice("independent", True)))
        guess = _above_nothing(guess, cap, bets)
        orders = [
            np.lexsort((each.payoff @ guess[each.bets], (each.payoff @ held[each.bets]).round(14)))
            for each in markets
        ]
        chance, picks = comonotone([market.chance for market in markets], orders)
        # A bet with an account to itself pays commission on all that it wins, so such bets can share two.
        alone, netted, exposures, rises, start = np.zeros((len(chance), len(bets))), [], [], [], 0
        for market, use, order, pick in zip(markets, used, orders, picks, strict=True):
            margins = ((0, 0), (start, len(bets) - (start := start + use.sum())))
            for account in (market.accounts if commission else market.payoff[None])[:, :, use]:
                if commission and account.any(axis=0).sum() > 1:
                    netted.append(np.pad(account[pick], margins))
                else:
                    alone[:, margins[1][0] : start] += account[pick]
            exposures.append(np.pad(market.exposure[:, use], margins))
            rise = np.diff(market.payoff[order[:: len(order) // MOST_ORDERED + 1]][:, use], axis=0)
            rises.append(np.pad(rise[(rise[:, cap[market.bets][use] > 0] < -1e-12).any(axis=1)], margins))
        accounts = np.array([alone.clip(min=0), alone.clip(max=0), *netted] if commission else [alone])
        return cls(bets, chance, accounts, exposures, np.concatenate(rises), guess[bets])


def _above_nothing(guess: Floats, cap: Floats, bets: Ints) -> Floats:
    """The guess with a little on each open bet, and no two alike, so that no outcomes tie."""
    little = np.minimum(0.01 * guess[bets].max(initial=1e-6), cap[bets] / 4)
    raised = np.zeros(len(guess))
    raised[bets] = guess[bets] / 2 + little * (1 + np.sin(np.arange(len(bets))) / 3)
    return raised
