import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from railbird.bettors import summing
from railbird.bettors.distinct_bets import kinds_of
from railbird.bettors.records import Records, add_up


def plain_expected_wins(bets, insight):
    return np.bincount(bets["bettor"], expit(insight - np.log(bets["odds"].to_numpy() - 1)))


@pytest.fixture
def unrounded():
    rng = np.random.default_rng(1)
    odds = 1 + np.exp(rng.uniform(-9.2, 13.8, 3000))
    return pl.DataFrame(
        {"bettor": rng.integers(0, 7, 3000), "odds": odds, "won": rng.random(3000) < 1 / odds}
    )


@pytest.mark.parametrize("insight", [-20, -3, 0, 0.3, 14])
def test_nodes_stand_in_for_any_prices_at_any_insight(unrounded, records_of, insight):
    found = records_of(unrounded).expected_wins(insight)
    assert found == pytest.approx(plain_expected_wins(unrounded, insight), abs=1e-9)


def test_prices_too_many_for_one_table_are_taken_in_turns(unrounded, records_of, monkeypatch):
    whole = records_of(unrounded)
    monkeypatch.setattr(summing, "MOST_SHARED_KINDS", 500)
    monkeypatch.setattr(summing, "KINDS_AT_ONCE", 700)
    assert records_of(unrounded).shares == pytest.approx(whole.shares, abs=1e-10)


def test_a_record_longer_than_one_run_adds_up(simulate, records_of):
    bets = simulate(100_000, [0, 0.2])
    assert records_of(bets).expected_wins(0.1) == pytest.approx(plain_expected_wins(bets, 0.1), rel=1e-9)


def test_records_on_different_nodes_join(simulate, unrounded, records_of):
    parts = [simulate(50, [0, 0.2]), unrounded, pl.DataFrame({"bettor": [0], "odds": [2.0], "won": [True]})]
    joined = Records.joined([records_of(part) for part in parts])
    expected = np.concatenate([plain_expected_wins(part, 0.7) for part in parts])
    assert joined.expected_wins(0.7) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("bettors", [3, 300_000])
def test_weighted_sums_are_plain_sums_whatever_the_width_of_the_keys(bettors):
    rng = np.random.default_rng(2)
    bettor, odds = rng.integers(0, bettors, 20_000), rng.choice([1.5, 2, 2 + 1e-9, 131_072], 20_000)
    bets = rng.choice([0, 0.5, 1], 20_000)
    wins = bets * rng.choice([0, 0.5, 1], 20_000)
    table = pl.DataFrame({"bettor": bettor, "odds": odds, "bets": bets, "wins": wins})
    records, returns = add_up(table, bettors)
    for found, each in ((records.bets, bets), (records.wins, wins), (returns, wins * odds)):
        np.testing.assert_allclose(found, np.bincount(bettor, each, bettors), rtol=1e-12)


def test_every_bet_keeps_its_values_when_the_sample_misses_rare_kinds(simulate):
    bets = simulate(150_000, [0, 0]).select("odds", wins=pl.col("won").cast(pl.UInt8))
    (odds, wins), of_bet = kinds_of(pl.concat([bets[:1000], bets[1000:]], rechunk=False))
    assert len(odds) < 10_000
    assert (odds[of_bet] == bets["odds"].to_numpy()).all()
    assert (wins[of_bet] == bets["wins"].to_numpy()).all()
