import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit

import railbird
from railbird.bettors.contest import chances_best, chances_better
from railbird.bettors.insight import find_peaks
from railbird.bettors.population import fit_population
from railbird.bettors.posterior import find_posteriors
from railbird.bettors.prior import Prior

CASES = json.loads((Path(__file__).parents[1] / "data/reference/insight.json").read_text())
FIGURES = {"skill": "mean", "skill_sd": "sd", "skill_low": "q025", "skill_high": "q975"}


def log_likelihood(odds, bets, wins, insights):
    logits = np.atleast_1d(insights)[:, None] - np.log(odds - 1)
    return -(np.logaddexp(0, -logits) @ wins + np.logaddexp(0, logits) @ (bets - wins))


def figures_on_grid(grid, mass):
    mean, below = mass @ grid, mass.cumsum() - mass / 2
    return [mean, np.sqrt(mass @ (grid - mean) ** 2), *np.interp([0.025, 0.975], below, grid)]


def posteriors_of(records, prior):
    return find_posteriors(records, find_peaks(records, prior.outsider_sd), prior)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_posteriors(case):
    counts = case["count"] or [0]
    wins = np.multiply(counts, case["won"] or [0])
    bets = {"odds": case["odds"] or [2.0], "bets": counts, "wins": wins}
    row = railbird.rank_bettors(bets, prior_sd=case["prior_sd"]).table.row(0, named=True)
    assert row["insight"] == pytest.approx(case["map"], abs=1e-8)
    assert row["p_edge"] == pytest.approx(case["p_positive"], abs=1e-4)
    for ours, theirs in FIGURES.items():
        assert row[ours] == pytest.approx(case[theirs], abs=5e-4 * case["sd"])


@given(
    rows=st.lists(st.tuples(st.floats(-9.2, 13.8), st.floats(0, 9), st.floats(0, 1)), min_size=1, max_size=3),
    sd=st.sampled_from([0.05, 0.7, 3, 10]),
)
def test_any_record_matches_a_plain_search_and_a_fine_grid(records_of, rows, sd):
    log_against, digits, share = np.array(rows).T
    odds, bets = 1 + np.exp(log_against), np.round(10**digits)
    wins, logits = np.round(bets * share), -np.log(odds - 1)

    def slope(insight):
        return wins @ expit(-logits - insight) - (bets - wins) @ expit(logits + insight) - insight / sd**2

    def log_density(insights):
        return log_likelihood(odds, bets, wins, insights) - np.square(insights) / (2 * sd**2)

    mode = brentq(slope, -100, 100, xtol=1e-13)
    ends = [
        brentq(lambda at: (log_density(at) - log_density(mode))[0] + 25, mode, end) for end in (-200, 200)
    ]
    grid = np.linspace(*ends, 10_001)
    mass = np.exp(log_density(grid) - log_density(mode))
    expected = figures_on_grid(grid, mass / mass.sum())

    records = records_of({"bettor": 0, "odds": odds, "bets": bets, "wins": wins})
    found = posteriors_of(records, Prior.fixed(sd))
    assert find_peaks(records, sd).mode[0] == pytest.approx(mode, abs=1e-6)
    assert np.r_[found.mean, found.sd, found.low, found.high] == pytest.approx(
        expected, abs=2e-3 * expected[1]
    )


@pytest.mark.parametrize("spread", [0, 0.2])
def test_learned_posteriors_and_contests_match_a_fine_grid(simulate, records_of, spread):
    truth = np.r_[0.25, np.random.default_rng(3).normal(0, spread, 11)]
    bets = simulate(np.geomspace(3, 3000, 12).astype(int)[::-1], truth)
    prior = Prior.learned(fit_population(records_of(bets)))
    found = posteriors_of(records_of(bets), prior)

    grid = np.linspace(-4, 4, 4000)
    centre, sd, share = prior.centre[:, None], prior.sd[:, None], prior.outsiders[:, None]
    entries = (1 - share) / sd * np.exp(-(((grid - centre) / sd) ** 2) / 2) + share * 2**0.5 * np.exp(
        -(grid**2)
    )
    masses = []
    for own in bets.partition_by("bettor"):
        own = own.group_by("odds").agg(pl.len(), pl.sum("won"))
        logs = log_likelihood(*own.to_numpy().T, grid)
        joint = entries * np.exp(logs - logs.max())
        masses.append(prior.weight @ (joint / joint.sum(axis=1, keepdims=True)))
    masses = np.array(masses)
    below = masses.cumsum(axis=1) - masses / 2

    expected = np.array([figures_on_grid(grid, mass) for mass in masses]).T
    assert np.stack([found.mean, found.sd, found.low, found.high]) == pytest.approx(expected, abs=3e-4)
    assert found.p_positive == pytest.approx(masses @ (grid > 0), abs=1e-3)
    best = [mass @ np.delete(below, one, axis=0).prod(axis=0) for one, mass in enumerate(masses)]
    assert chances_better(found, 5) == pytest.approx(below @ masses[5], abs=2e-3)
    insights, mass = found.masses(7)
    assert mass @ expit(insights - np.log(2.5)) == pytest.approx(
        masses[7] @ expit(grid - np.log(2.5)), abs=1e-5
    )
    assert chances_best(found) == pytest.approx(best, abs=3e-3)


def test_two_vast_records_a_hair_apart_share_first_place_with_a_newcomer(records_of):
    # Both sds are 6.32e-5 and the gap is one of them, so the first leads the second with chance Φ(1/√2).
    bets = np.array([1e9, 1e9, 0])
    records = records_of({"bettor": [0, 1, 2], "odds": 2.0, "bets": bets, "wins": [5e8 + 15_811, 5e8, 0]})
    best = chances_best(posteriors_of(records, Prior.fixed(0.5)))
    assert best == pytest.approx([0.7602 / 2, 0.2398 / 2, 0.5], abs=3e-3)


def test_threads_and_blocks_change_nothing(simulate, records_of):
    records = records_of(simulate(10, np.zeros(9000)))
    whole, some = (posteriors_of(part, Prior.fixed(0.3)) for part in (records, records[-50:]))
    assert whole.mean[-50:] == pytest.approx(some.mean, abs=1e-5)
    assert chances_best(whole).sum() == pytest.approx(1)
