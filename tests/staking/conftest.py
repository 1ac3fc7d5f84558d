"""The slow, obvious version: every joint outcome, and a linear programme that certifies an optimum."""

from functools import reduce

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import linprog

from railbird.staking.bets import Bets


def enumerated(markets, fractions, commission):
    """The chance of every joint outcome, and the wealth in it."""
    gross = [market.accounts @ fractions[market.bets] for market in markets]
    net = [(profit - commission * np.maximum(profit, 0)).sum(0) for profit in gross]
    chance = reduce(np.multiply.outer, [market.chance for market in markets], np.ones(()))
    return chance.ravel(), reduce(np.add.outer, net, np.ones(())).ravel()


def growth_left(markets, new, held, cap, total, commission, aversion):
    """A bound on the growth that any other stakes within the limits could add.

    Growth is concave and risk convex in each account's net profits, so their tangents bound them.
    The variables are the stakes, the net profits and each market's outlay.
    """
    chance, wealth = enumerated(markets, new + held, commission)
    shape = [len(market.chance) for market in markets]

    def slopes(weights):
        table = weights.reshape(shape)
        sums = [np.moveaxis(table, m, 0).reshape(k, -1).sum(1) for m, k in enumerate(shape)]
        return np.concatenate([np.tile(each, len(m.accounts)) for each, m in zip(sums, markets, strict=True)])

    order = np.concatenate([market.bets for market in markets])
    payoff, exposure = (
        block_diag(*(np.concatenate(m.accounts) for m in markets)),
        block_diag(*(m.exposure for m in markets)),
    )
    owner = block_diag(*(np.ones((len(market.exposure), 1)) for market in markets))
    profit = payoff @ (new + held)[order]
    profit -= commission * np.maximum(profit, 0)
    bets, outcomes, count = len(order), len(profit), len(markets)

    def over_profits(values):
        return np.r_[np.zeros(bets), values, np.zeros(count)]

    nets = [
        np.c_[-kept * payoff, np.eye(outcomes), np.zeros((outcomes, count))] for kept in (1, 1 - commission)
    ]
    rows = [*nets, np.c_[exposure, np.zeros((len(exposure), outcomes)), -owner]]
    bounds = [np.zeros(2 * outcomes + len(exposure)), [total]]
    rows.append(np.r_[np.zeros(bets + outcomes), np.ones(count)])
    if aversion:
        safety = slopes(chance * wealth ** (-aversion - 1))
        rows.append(over_profits(-safety))
        bounds.append([(1 - chance @ wealth**-aversion) / aversion - safety @ profit])
    growth = slopes(chance / wealth)
    box = [(held[i], held[i] + cap[i]) for i in order] + [(None, None)] * (outcomes + count)
    best = linprog(over_profits(-growth), np.vstack(rows), np.concatenate(bounds), bounds=box)
    return -best.fun - growth @ profit


def random_race(rng, number):
    """Rows for a race that may be fully listed, a sure win, or hold impossible and certain runners."""
    runners = rng.integers(2, 6)
    chance = rng.dirichlet(np.full(runners, rng.choice([0.7, 3])))
    price = np.maximum(rng.uniform(0.75, rng.choice([1.05, 1.3, 2]), runners) / chance, 1.02).round(2)
    if rng.random() < 0.15:
        chance[rng.integers(runners)] = 0
    if rng.random() < 0.03:
        chance = np.eye(runners)[0]
    chance /= chance.sum()
    top_two = [
        p + sum(q * p / (1 - q) for j, q in enumerate(chance) if j != i and q < 1)
        for i, p in enumerate(chance)
    ]
    kinds = ["win"] * 3 + ["place", "each_way"] * (rng.random() < 0.35)
    for runner in range(rng.choice([runners, rng.integers(1, runners + 1)])):
        for kind, lay in sorted({(rng.choice(kinds), rng.random() < 0.3) for _ in range(rng.integers(1, 3))}):
            place_price = max(rng.uniform(0.8, 1.25) / max(top_two[runner], 0.05), 1.02)
            yield {
                "market": number,
                "selection": runner,
                "odds": place_price if kind == "place" else price[runner] * (1 + 0.02 * lay),
                "probability": chance[runner],
                "p_place": min(top_two[runner], 1),
                "lay": lay,
                "bet": kind,
                "max_stake": rng.choice([np.inf, 0, 5, 50], p=[0.75, 0.05, 0.1, 0.1]),
                "held": (rng.random() < 0.08) * rng.uniform(0, 60) / (price[runner] + place_price) ** lay,
            }


def random_bets(rng, races):
    rows = [row for number in range(races) for row in random_race(rng, number)]
    rows = [rows[i] for i in rng.permutation(len(rows))]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return Bets.of(**columns, places=2, place_fraction=0.25)


@pytest.fixture
def joint():
    return enumerated


@pytest.fixture
def slates():
    return random_bets


@pytest.fixture
def shortfall():
    return growth_left
