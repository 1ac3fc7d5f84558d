"""Bets on one event keep their promises however they hang together."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

from railbird.options.groups import Policy
from railbird.staking.bets import Bets
from railbird.staking.markets import live_markets
from railbird.staking.metrics import metrics_of
from railbird.staking.sizing import size_bets


def joint_law(markets, cost):
    """The law of least cost among all that have the markets' own chances, by a linear programme."""
    shape = [len(market.chance) for market in markets]
    margins = np.concatenate(
        [np.arange(size)[:, None] == at.ravel() for size, at in zip(shape, np.indices(shape), strict=True)]
    )
    return linprog(cost, A_eq=margins, b_eq=np.concatenate([market.chance for market in markets])).x


def wealths(markets, fractions, commission):
    return reduce(
        np.add.outer, [market.profit(fractions, commission) for market in markets], np.ones(())
    ).ravel()


@pytest.mark.parametrize("seed", range(40))
def test_the_limit_lp_and_worst_case_hold_under_any_joint_law(seed, slates):
    rng = np.random.default_rng(seed)
    bets = slates(rng, rng.integers(2, 4))
    bets = replace(bets, event=0 * bets.event, held=bets.held * (seed % 4 == 0) / 10)
    policy = Policy(commission=rng.choice([0, 0.05]), max_loss=rng.choice([0.2, 0.5]))
    sizing = size_bets(bets, policy, 1000)
    if not sizing.markets:
        return
    wealth, claimed = (
        wealths(sizing.markets, (sizing.stakes + bets.held) / 1000, policy.commission),
        sizing.metrics,
    )
    danger = wealth**-policy.aversion
    assert claimed.risk <= 1e-12 or bets.held.any()
    assert wealth.min() == pytest.approx(1 + claimed.worst)
    assert joint_law(sizing.markets, np.log(wealth)) @ np.log(wealth) == pytest.approx(
        claimed.log_growth, abs=1e-6
    )
    for cost in (-danger, *rng.normal(size=(3, len(wealth)))):
        law = joint_law(sizing.markets, cost)
        assert law @ danger <= np.exp(claimed.risk * policy.aversion) + 1e-6
        assert law @ np.log(wealth) >= claimed.log_growth - 1e-6


def test_two_lines_of_one_total():
    lines = Bets.of(np.arange(2), np.array([2.1, 3.6]), np.array([0.52, 0.31]), event=np.zeros(2, int))
    assert size_bets(lines, Policy(), 1000).stakes == pytest.approx([31.2, 7.4], abs=0.06)


@pytest.mark.parametrize("seed", range(6))
def test_a_search_finds_no_faster_growth_in_the_worst_case(seed):
    rng = np.random.default_rng(seed)
    chance = np.r_[rng.dirichlet([5, 5, 5])[:2], rng.uniform(0.3, 0.6, 2)]
    bets = Bets.of(
        np.array([0, 0, 1, 2]), rng.uniform(1.03, 1.25, 4) / chance, chance, event=np.zeros(4, int)
    )
    best, markets = size_bets(bets, Policy(kelly=1), 1000).fractions, live_markets(bets)

    def shrinkage(fractions):
        return -metrics_of(markets, np.abs(fractions), 0).log_growth

    assert shrinkage(best) < minimize(shrinkage, best + 0.005, method="Nelder-Mead", tol=1e-8).fun + 1e-7
