import numpy as np
import pytest

from railbird.bettors.insight import find_peaks
from railbird.bettors.population import fit_population
from railbird.bettors.posterior import find_posteriors
from railbird.bettors.prior import Prior
from railbird.bettors.records import Records


def learned_posteriors(records):
    return find_posteriors(records, find_peaks(records), Prior.learned(fit_population(records)))


@pytest.mark.parametrize(
    ("bettors", "each", "spread"), [(2000, 500, 0.1), (500, 200, 0.3), (100_000, 5, 0.25)]
)
def test_a_large_field_teaches_its_level_and_spread(simulate, records_of, bettors, each, spread):
    truth = np.random.default_rng(1).normal(-0.1, spread, bettors)
    field = fit_population(records_of(simulate(each, truth)))
    assert field.mean(field.level) == pytest.approx(-0.1, abs=0.03)
    assert field.mean(field.spread) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize(
    ("bettors", "level", "spread"), [(5, 0, 0.1), (40, -0.1, 0.1), (40, 0.1, 0.1), (40, 0, 0.3)]
)
def test_intervals_cover(simulate, records_of, bettors, level, spread):
    covered = []
    for seed in range(60):
        truth = np.random.default_rng(1000 + seed).normal(level, spread, bettors)
        found = learned_posteriors(
            records_of(simulate(np.geomspace(10, 1000, bettors).astype(int), truth, seed))
        )
        covered.append((found.low < truth) & (truth < found.high))
    assert 0.91 < np.mean(covered) < 0.99


def test_a_lone_sharp_is_not_shrunk_into_the_crowd_and_does_not_lift_it(simulate, records_of):
    found = learned_posteriors(records_of(simulate(2000, np.r_[0.45, np.zeros(99)])))
    assert found.low[0] < 0.45 < found.high[0]
    assert np.abs(found.mean[1:]).max() < 0.06


def test_a_list_of_winners_only_does_not_widen_the_field(simulate, records_of):
    honest = records_of(simulate(500, np.zeros(30)))
    boaster = records_of({"bettor": 0, "odds": 10.0, "bets": 300, "wins": 300})
    without, beside = fit_population(honest), fit_population(Records.joined([honest, boaster]))
    assert beside.mean(beside.spread) == pytest.approx(without.mean(without.spread), abs=0.01)


@pytest.mark.parametrize("wins", [13, 15, 16])
def test_a_herd_is_credited_with_little(records_of, wins):
    herd = records_of({"bettor": np.arange(500), "odds": 2.0, "bets": 20, "wins": wins})
    found = learned_posteriors(herd)
    assert found.low.max() < 0
    assert found.mean.max() < 0.2


def test_the_centre_never_rises_above_break_even(simulate, records_of):
    assert Prior.learned(fit_population(records_of(simulate(300, np.full(50, 0.3))))).centre.max() <= 0
