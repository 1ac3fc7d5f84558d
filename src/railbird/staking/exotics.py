"""A race's exotic, win and place bets as one market, whose outcomes are its finishing orders."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.odds.exotics import Pool, Runners, every_ticket, winning
from railbird.staking.markets import Market

# The solver's time grows with the cube of a race's bets, so it weighs only so many of the best.
MOST_WEIGHED = 500
# Orders are reweighted until each ticket has its chance to within this share, or for this many rounds.
CLOSE, ROUNDS = 1e-9, 300


class Offered(NamedTuple):
    """One pool's bets in one race."""

    pool: Pool
    tickets: Ints
    # Their positions among all the bets.
    rows: Ints


def worth_weighing(chance: Floats, odds: Floats, pool: Ints, committed: Flags) -> Flags:
    """The best of a race's bets that Kelly would back in their pool alone, hedges included.

    Hedges are backed while their value beats that of the cash that the better bets leave.
    """
    value, wanted = chance * odds, np.zeros(len(odds), bool)
    for each in np.unique(pool):
        rows = np.flatnonzero(pool == each)
        rows = rows[np.argsort(-value[rows], kind="stable")]
        left, cost = (1 - np.cumsum(x[rows]) + x[rows] for x in (chance, 1 / odds))
        reserve = np.where(
            (cost > 0) & (left > 0), left / np.maximum(cost, 1e-300), 0 if chance[rows].sum() < 1.001 else 0.9
        )
        wanted[rows] = np.logical_and.accumulate(value[rows] > np.minimum(reserve, 1))
    merit = np.where(committed, np.inf, np.where(wanted, (value - 1) * np.abs(value - 1) / odds, -np.inf))
    return (merit > -np.inf) & np.isin(
        np.arange(len(odds)), np.argsort(-merit, kind="stable")[: max(MOST_WEIGHED, committed.sum())]
    )


def market_of(
    event: int, runners: Runners, offers: Sequence[Offered], chance: Floats, odds: Floats
) -> Market:
    """The law of finishing order, tilted as little as gives each bet its `chance`."""
    orders = every_ticket(runners.size, max(each.pool.places for each in offers), ordered=True)
    found = [winning(each.pool, each.tickets, orders, runners.size) for each in offers]
    starts = np.cumsum([0, *(len(each.rows) for each in offers)])
    rows = np.concatenate([each.rows for each in offers])
    # Each order's winning bets, where one past the last is none. Orders that pay alike are one outcome.
    paid = np.hstack(
        [
            np.sort(np.where(each < 0, len(rows), each + start))
            for each, start in zip(found, starts, strict=False)
        ]
    )
    paid, outcome = np.unique(paid, axis=0, return_inverse=True)
    law = _tilted(
        np.bincount(outcome.ravel(), runners.in_order(orders)).astype(float),
        np.split(paid, np.cumsum([each.shape[1] for each in found])[:-1], axis=1),
        chance[rows],
    )
    wins = np.zeros((len(law), len(rows) + 1))
    np.put_along_axis(wins, paid, 1, axis=1)
    wins, law = wins[law > 1e-15, :-1], law[law > 1e-15]
    # Where the pools' chances contradict one another, no bet may seem worth more than its own chance makes
    # it.
    worth = np.minimum(chance[rows] / np.maximum(law @ wins, 1e-300) * (1 + 1e-6), 1)
    return Market(
        event,
        rows,
        law / law.sum(),
        wins * odds[rows] * worth - 1,
        None,
        np.zeros(len(rows), int),
        np.ones((1, len(rows))),
    )


def _tilted(law: Floats, pools: Sequence[Ints], wanted: Floats) -> Floats:
    """By iterative proportional fitting, a pool at a time."""
    for _ in range(ROUNDS):
        miss = 0.0
        for paid in pools:
            has = np.bincount(paid.ravel(), law.repeat(paid.shape[1]), len(wanted) + 1)[:-1]
            ratio = np.where(has > 0, wanted / np.maximum(has, 1e-300), 1)
            # Where one ticket at most wins, the orders that pay none take exactly what is left.
            rest = (
                max(1 - wanted[has > 0].sum(), 1e-12) / max(1 - has.sum(), 1e-12) if paid.shape[1] == 1 else 1
            )
            law = law * np.append(ratio, rest)[paid].prod(axis=1) ** (1 / paid.shape[1])
            law, miss = law / law.sum(), max(miss, np.abs(ratio - 1).max())
        if miss < CLOSE:
            break
    return law
