"""Each kernel against a slow and obvious version."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, minimize
from scipy.special import betaincinv, log_softmax

from railbird.forecasting.combination import fit_combination
from railbird.forecasting.contests import Contests
from railbird.forecasting.memory import Memory
from railbird.numerics.beta_quantile import beta_quantile
from railbird.numerics.groups import Groups
from railbird.numerics.logit import Gaussian, fit_logit
from railbird.racing.features.abilities import Part, track_abilities
from railbird.racing.features.past import Past
from railbird.racing.runs import Runs


@pytest.mark.parametrize("share", [1e-9, 1e-3, 0.05, 1 / 6, 0.5, 0.95, 1 - 1e-6])
def test_the_quantile_is_scipys(share):
    a, b = 10 ** np.random.default_rng(0).uniform(-1, 6, (2, 6000))
    a[:50], b[25:75] = 1, 1
    assert beta_quantile(a, b, share) == pytest.approx(betaincinv(a, b, share), rel=1e-9, abs=0)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-5, 30), st.booleans()), min_size=1, max_size=30))
def test_the_past_sums_strictly_earlier_days(rows):
    subject, day, decided = map(np.array, zip(*sorted(rows, key=lambda row: row[1]), strict=True))
    values = np.arange(1.0, len(rows) + 1)
    age = day[:, None] - day
    counts = (subject[:, None] == subject) & (subject > 0) & (age > 0) & decided
    kept = {}
    for part in filter(np.any, (day < 10, day >= 10)):
        past = Past(subject[part], 1.0 * day[part], decided[part], Memory(kept, closed=True))
        assert past.sums([values[part]], 7)[0] == pytest.approx((counts * 0.5 ** (age / 7))[part] @ values)
        assert np.nan_to_num(past.days_since, nan=99) == pytest.approx(
            np.where(counts, age, 99).min(axis=1)[part]
        )


def test_the_logit_finds_the_mode_even_from_far_away():
    rng = np.random.default_rng(1)
    features = rng.normal(size=(40, 5, 3))
    won = np.eye(5)[(features @ [1, -1, 0] + rng.gumbel(size=(40, 5))).argmax(axis=1)]
    prior = Gaussian.around([-20, 20, 5], 10)

    def loss(w):
        return np.sum((w - prior.mean) ** 2) / 200 - np.sum(won * log_softmax(features @ w, axis=1))

    fit = fit_logit(features.reshape(-1, 3), Groups(np.full(40, 5)), won.ravel(), prior)
    assert fit.mean == pytest.approx(minimize(loss, np.zeros(3)).x, abs=1e-4)


def test_fading_a_belief_discounts_its_evidence():
    faded = Gaussian.around([3.0], 1 / 3).toward(Gaussian.around([0.0], 1), kept=0.25)
    assert (faded.precision.item(), faded.mean.item()) == pytest.approx((1 + 8 / 4, 27 / 4 / 3))


def tracked(horses, marks, days):
    horses, marks = np.array(horses), np.array([marks], float)
    parts, races = [Part(horses, 1.0, 0.0)], Groups(np.full(len(horses) // 2, 2))
    runs = Contests(pl.Series("date", np.repeat(days, 2)).cast(pl.Date).to_frame(), races)
    return track_abilities(parts, marks, np.ones(1), np.ones(1), runs).ravel()


def test_each_race_moves_an_ability_by_the_kalman_gain():
    ability = tracked([1, 2] * 3, [1, -1, 1, -1, np.nan, np.nan], [0, 1, 2])
    assert ability == pytest.approx([0, 0, 1 / 2, -1 / 2, 2 / 3, -2 / 3])


def test_beating_a_winner_counts_for_more_than_beating_a_loser():
    ability = tracked([1, 2, 3, 1, 4, 2, 3, 4], [1, -1] * 4, [0, 1, 1, 2])
    assert ability[-2] > ability[-1]


def test_scores_of_a_band_are_the_mean_of_its_places(read):
    race = {"date": ["2025-01-01"] * 8, "race": [1] * 8, "horse": list("abcdefgh")}
    full = Runs.of(read(race | {"position": range(1, 9)})).score
    flags = Runs.of(read(race | {"won": [1] + [0] * 7, "placed": [1] * 3 + [0] * 5})).score
    assert full == pytest.approx(-full[::-1])
    assert flags == pytest.approx([full[0], *[full[1:3].mean()] * 2, *[full[3:].mean()] * 5])


def combined(seed, alpha, beta, races=1500):
    rng = np.random.default_rng(seed)
    market = log_softmax(rng.normal(size=(races, 8)), axis=1)
    form = log_softmax(0.6 * market + rng.normal(0, 0.6, market.shape), axis=1)
    won = np.eye(8)[(alpha * form + beta * market + rng.gumbel(size=form.shape)).argmax(axis=1)]
    order = rng.permutation(form.size)
    return fit_combination(np.exp(form.flat[order]), np.exp(market.flat[order]), order // 8, won.flat[order])


def test_the_combination_recovers_its_powers():
    fit = combined(0, 0.5, 0.7)
    assert fit.adds
    assert abs(fit.alpha - 0.5) < 3 * fit.alpha_se < 0.2
    assert abs(fit.beta - 0.7) < 3 * fit.beta_se < 0.2


def test_noise_and_a_miscalibrated_market_are_not_form():
    assert {combined(seed, 0, 1.2).powers for seed in range(40)} == {(0, 1)}
    assert not combined(0, -0.5, 1).adds


def test_with_no_usable_race_the_market_stands():
    fit = fit_combination(
        np.array([0.5, 0.5, 1]), np.array([0.5, np.nan, 1]), np.array([0, 0, 1]), np.ones(3)
    )
    assert (fit.races, fit.powers) == (0, (0, 1))


def test_a_weight_that_few_races_decide_settles_although_the_others_stand_still():
    features, won = np.zeros((20_000, 1)), np.tile([1.0, 0.0], 10_000)
    features[:60:2] = 1
    races, prior = Groups(np.full(10_000, 2)), Gaussian.around([0], 10)
    # The 30 races are all won by the marked runner, so the mode solves 30 · expit(-w) = w / 10².
    right = brentq(lambda weight: 30 / (1 + np.exp(weight)) - weight / 100, 0, 20)
    assert fit_logit(features, races, won, prior, drift=0.6).mean == pytest.approx([right], abs=0.02)
