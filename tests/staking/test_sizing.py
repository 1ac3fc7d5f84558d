from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from railbird import SolverError
from railbird.options.groups import Policy
from railbird.staking.bets import Bets
from railbird.staking.markets import outlay
from railbird.staking.metrics import metrics_of
from railbird.staking.sizing import size_bets
from railbird.staking.solver import interior, projected

RULES = [{"kelly": 1}, {}, {"max_loss": 0.2, "max_loss_chance": 0.05}]


def bets_of(market, odds, probability, **more):
    arrays = {name: np.array(values) for name, values in more.items()}
    return Bets.of(np.array(market), np.array(odds, float), np.array(probability, float), **arrays)


def risk(joint, markets, fractions, policy):
    chance, wealth = joint(markets, fractions, policy.commission)
    return logsumexp(-policy.aversion * np.log(wealth), b=chance) / policy.aversion


@pytest.mark.parametrize("seed", range(90))
def test_no_other_stakes_grow_faster_on_a_mixed_slate(seed, slates, joint, shortfall):
    rng = np.random.default_rng(seed)
    bets, total = slates(rng, rng.integers(2, 4)), rng.choice([1000, 1000, 250])
    policy = Policy(**RULES[seed % 3], commission=rng.choice([0, 0.05]), max_total=total)
    sizing, held = size_bets(bets, policy, 1000), bets.held / 1000
    markets, new = sizing.markets, sizing.fractions
    if not markets:
        assert not new.any()
        assert (bets.edge[bets.max_stake > 0] <= 1e-9).all()
    elif policy.aversion and risk(joint, markets, new + held, policy) > 1e-9:
        assert risk(joint, markets, held, policy) >= risk(joint, markets, new + held, policy)
    else:
        assert outlay(markets, new + held) <= total / 1000 + 1e-12
        limits = bets.max_stake / 1000, total / 1000, policy.commission, policy.aversion
        assert shortfall(markets, new, held, *limits) < 5e-6


@pytest.mark.parametrize("seed", range(60))
def test_rounded_stakes_keep_every_limit(seed, slates, joint):
    rng = np.random.default_rng(1000 + seed)
    bets, unit = slates(rng, 3), rng.choice([0.01, 1, 5])
    policy = Policy(commission=rng.choice([0, 0.05]), round_to=unit, min_stake=2, max_total=300)
    sizing = size_bets(bets, policy, 1000)
    stakes, markets = sizing.stakes, sizing.markets
    placed = (stakes + bets.held) / 1000
    assert stakes / unit == pytest.approx((stakes / unit).round())
    assert ((stakes == 0) | ((stakes >= 2) & (stakes <= bets.max_stake))).all()
    chance, wealth = joint(markets, placed, policy.commission)
    assert wealth.min() >= 0.7 - 1e-12
    assert (
        risk(joint, markets, placed, policy) <= max(risk(joint, markets, bets.held / 1000, policy), 0) + 1e-11
    )
    assert sizing.metrics.log_growth == pytest.approx(chance @ np.log(wealth), abs=1e-12)
    assert sizing.metrics.ev == pytest.approx(chance @ wealth - 1, abs=1e-12)
    assert sizing.metrics.worst == pytest.approx(wealth.min() - 1, abs=1e-12)


def test_a_sure_win_takes_the_bankroll_and_no_more():
    sizing = size_bets(bets_of([0, 0], [2.1, 2.1], [0.5, 0.5]), Policy(max_total=5000), 1000)
    assert sizing.stakes.tolist() == [500, 500]
    assert sizing.metrics.worst == pytest.approx(0.05)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("races", [1, 3, 8])
def test_a_fair_book_is_not_backed_all_round(rule, races):
    bets = bets_of(np.arange(races).repeat(2), [2, 2] * races, [0.58, 0.42] * races)
    fractions = size_bets(bets, Policy(**rule), 1000).fractions
    assert (fractions[::2] > 0.01).all()
    assert not fractions[1::2].any()


def test_lays_on_rivals_share_their_liability():
    bets = bets_of([0] * 3, [20] * 3, [0.02] * 3, lay=True)
    sizing = size_bets(bets, Policy(kelly=1), 1000)
    # A lay of all three wins 3 or loses 17, with a 6% chance of the loss.
    assert sizing.fractions == pytest.approx([0.94 / 17 - 0.06 / 3] * 3, abs=1e-6)
    assert sizing.stakes @ bets.liability > 1000


def test_half_kelly_counts_held_bets_and_caps_at_their_face_value():
    def stake(**more):
        return size_bets(bets_of([0], [2], [0.55], **more), Policy(kelly=0.5), 1000).stakes[0]

    assert [stake(), stake(held=20), stake(held=60), stake(max_stake=20)] == [50, 30, 0, 20]


def test_held_bets_past_the_limit_are_hedged_back_inside_it():
    bets = bets_of([0, 0], [2, 1.95], [0.55] * 2, selection=[0, 0], lay=[False, True], held=[200, 0])
    sizing = size_bets(replace(bets, max_stake=np.array([0, np.inf])), Policy(), 1000)
    assert 100 < sizing.stakes[1] < 200
    assert -1e-5 < sizing.metrics.risk <= 0
    assert not size_bets(replace(bets, max_stake=np.array([np.inf, 0])), Policy(), 1000).stakes.any()


def test_dropping_bets_under_the_minimum_frees_money_for_others():
    bets = bets_of(range(20), [2] * 20, np.linspace(0.55, 0.551, 20))
    stakes = size_bets(bets, Policy(max_total=30, min_stake=5), 1000).stakes
    assert stakes.sum() == pytest.approx(30, abs=0.1)
    assert stakes[stakes > 0].min() >= 5


def test_commission_can_take_the_whole_edge():
    assert not size_bets(bets_of([0], [2], [0.51]), Policy(commission=0.05), 1000).fractions.any()


@pytest.mark.parametrize("rule", RULES[:2])
def test_many_equal_bets_match_the_binomial_as_cash_runs_out(rule):
    from scipy.stats import binom

    sizing = size_bets(bets_of(range(200), [2] * 200, [0.55] * 200), Policy(**rule, max_total=1e6), 1e6)
    wins = np.arange(201)
    wealth = 1 + sizing.stakes[0] / 1e6 * (2 * wins - 200)
    assert sizing.fractions == pytest.approx(0.005, abs=1e-6)
    assert wealth.min() > 0
    assert sizing.metrics.log_growth == pytest.approx(binom.pmf(wins, 200, 0.55) @ np.log(wealth), abs=1e-12)


def test_a_solver_that_fails_raises(monkeypatch):
    monkeypatch.setattr(interior, "MAX_STEPS", 1)
    monkeypatch.setattr(projected, "MOST_STEPS", 1)
    with pytest.raises(SolverError):
        size_bets(bets_of([0], [2], [0.55]), Policy(), 1000)


def fair_books(rng, noise):
    races, runners = rng.integers(1, 8), rng.integers(2, 12)
    implied = rng.dirichlet(np.full(runners, 3.0), races)
    chance = implied * np.exp(rng.normal(0, noise, implied.shape))
    chance /= chance.sum(1, keepdims=True)
    return bets_of(np.arange(races).repeat(runners), 1 / implied.ravel(), chance.ravel()), races


@pytest.mark.parametrize("seed", range(30))
def test_some_runner_of_every_fair_book_is_left_alone(seed):
    bets, races = fair_books(np.random.default_rng(seed), 0.02)
    fractions = size_bets(bets, Policy(**RULES[seed % 3]), 1000).fractions
    assert not fractions.reshape(races, -1).min(1).any()


def test_edges_that_commission_all_but_takes_are_sized_within_the_limit():
    rng, policy = np.random.default_rng(5), Policy(commission=0.05)
    for _ in range(120):
        sizing = size_bets(fair_books(rng, 0.01)[0], policy, 1e6)
        assert sizing.metrics.risk <= 1e-12
        assert sizing.metrics.log_growth >= 0


def test_a_large_bankroll_is_not_rounded_up():
    assert size_bets(bets_of([0], [2], [0.7]), Policy(kelly=1), 1e6).stakes[0] == pytest.approx(
        4e5, abs=0.011
    )


def test_a_search_whose_bold_steps_cycle_still_ends(shortfall):
    sides = {"selection": [1, 0], "lay": [False, True], "bet": ["place", "win"], "held": [0, 0.9466]}
    bets = bets_of([0, 0], [1.06702, 1.9278], [0.54668, 0.45332], p_place=[1, 1], places=2, **sides)
    sizing = size_bets(bets, Policy(kelly=1, commission=0.02), 1000)
    assert shortfall(sizing.markets, sizing.fractions, bets.held / 1000, bets.max_stake, 1, 0.02, None) < 1e-6


def awkward_backs(rng):
    """Races of unlike sizes, with odds up to a billion, edges from a millionth up, caps and held bets."""
    sizes, edge = rng.integers(1, 20, rng.integers(1, 6)), 10 ** rng.uniform(-6, 0)
    chance = np.concatenate([rng.dirichlet(np.full(size + 1, rng.choice([0.2, 3])))[1:] for size in sizes])
    odds = np.clip(np.exp(rng.normal(-edge / 2, edge, len(chance))) / (chance + 1e-12), 1.01, 1e9)
    caps = rng.choice([np.inf, 0, 2, 30], len(odds), p=[0.7, 0.1, 0.1, 0.1])
    held = (rng.random(len(odds)) < rng.choice([0, 0.05])) * 10.0
    return bets_of(np.arange(len(sizes)).repeat(sizes), odds, chance, max_stake=caps, held=held)


@pytest.mark.parametrize("seed", range(60))
def test_the_two_searches_agree(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    bets, policy = awkward_backs(rng), Policy(**RULES[seed % 3], max_total=rng.choice([40, 1000]))
    first = size_bets(bets, policy, 1000)
    monkeypatch.setattr(projected, "MOST_STEPS", 0)
    ours, other = (
        metrics_of(first.markets, each.fractions + bets.held / 1000, 0, policy.aversion)
        for each in (first, size_bets(bets, policy, 1000))
    )
    assert ours.log_growth == pytest.approx(other.log_growth, abs=2e-9)
    assert ours.risk <= max(other.risk, 0) + 1e-9
