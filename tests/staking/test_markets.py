from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from railbird.odds.finishing import place_chances, place_strengths, usual_law
from railbird.odds.placings import placings
from railbird.staking.bets import Bets
from railbird.staking.distribution import profit_distribution
from railbird.staking.finishes import OUTCOMES_FOR_EDGES
from railbird.staking.markets import live_markets
from railbird.staking.wealth import Scenarios, Wealth


@pytest.mark.parametrize(
    ("runners", "followed", "places"), [(5, 5, 2), (8, 8, 3), (12, 3, 3), (9, 8, 4), (3, 3, 3)]
)
@pytest.mark.parametrize("spread", [0.3, 5])
def test_placings_have_the_given_chances(runners, followed, places, spread):
    win = np.random.default_rng(runners).dirichlet(np.full(runners, spread))
    place = place_chances(win, np.zeros(runners, int), places, usual_law())[:followed]
    chance, winner, minor = placings(np.append(win, 0), np.arange(followed), place, places)
    assert np.bincount(winner, chance, runners) == pytest.approx(win, abs=1e-8)
    assert chance @ minor + win[:followed] == pytest.approx(place, abs=1e-8)
    assert minor.sum(1).max() < places


def test_equal_runners_are_placed_at_random():
    chance, _, _ = placings(np.append(np.full(6, 1 / 6), 0), np.arange(6), np.full(6, 0.5), 3)
    assert chance == pytest.approx(np.full(60, 1 / 60), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_every_bet_keeps_its_edge_and_its_liability(seed, slates):
    bets = slates(np.random.default_rng(seed), 5)
    for market in live_markets(bets):
        assert market.chance @ market.payoff == pytest.approx(bets.edge[market.bets], rel=1e-6, abs=1e-6)
        assert (market.payoff >= -bets.liability[market.bets] - 1e-9).all()


def test_a_big_field_keeps_its_best_place_bets():
    odds = np.linspace(8.1, 9, 40)
    bets = Bets.of(
        np.zeros(40, int), odds, np.full(40, 1 / 40), bet="place", p_place=np.full(40, 1 / 8), places=5
    )
    (market,) = live_markets(bets)
    assert len(market.chance) <= OUTCOMES_FOR_EDGES
    assert market.bets.tolist() == list(range(40 - len(market.bets), 40))
    assert len(market.bets) >= 10


@pytest.mark.parametrize("aversion", [0.3, 3.32, 90, 4000])
def test_the_integrals_match_enumeration(aversion, slates, joint):
    bets = slates(np.random.default_rng(3), 5)
    markets, fractions = live_markets(bets), 0.04 / aversion**0.5 / bets.liability
    profit = np.concatenate([market.profit(fractions, 0.05) for market in markets])
    found = Wealth(Scenarios.of([market.chance for market in markets]), profit, aversion)
    chance, wealth = joint(markets, fractions, 0.05)
    assert found.log_growth == pytest.approx(chance @ np.log(wealth), abs=1e-12)
    assert found.risk == pytest.approx(np.log(chance @ wealth**-aversion) / aversion, abs=1e-12)


@pytest.mark.parametrize(("races", "error"), [(8, 1e-12), (19, 1e-3)])
def test_the_chance_of_a_loss_matches_enumeration(races, error, joint):
    rng = np.random.default_rng(races)
    odds = rng.uniform(1.5, 12, races)
    markets, fractions = live_markets(Bets.of(np.arange(races), odds, 1.1 / odds)), rng.random(races) / 50
    chance, wealth = joint(markets, fractions, 0)
    law = profit_distribution(markets, fractions, 0)
    assert law.chance_of_loss == pytest.approx(chance[wealth < 1].sum(), abs=error)
    assert law.chance @ law.profit == pytest.approx(chance @ wealth - 1)


@pytest.mark.parametrize("places", [2, 3, 4])
def test_placings_are_those_of_the_law_of_finishing_order(places):
    win, by_enumeration = np.array([0.35, 0.25, 0.2, 0.1, 0.06, 0.04]), Counter()
    second, later = place_strengths(win, 6, usual_law())
    for order in permutations(range(6), places):
        chance, left = 1.0, np.ones(6)
        for runner, strength in zip(order, (win, second, later, later), strict=False):
            chance *= strength[runner] / (left @ strength)
            left[runner] = 0
        by_enumeration[order[0], frozenset(order[1:])] += chance
    place = place_chances(win, np.zeros(6, int), places, usual_law())
    for chance, winner, minor in zip(*placings(np.append(win, 0), np.arange(6), place, places), strict=True):
        assert chance == pytest.approx(by_enumeration[winner, frozenset(np.flatnonzero(minor))], abs=1e-6)
