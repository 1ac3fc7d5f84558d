import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

from railbird import InputError, simulate, size_slate


def rows(*bets, **options):
    return {row["strategy"]: row for row in simulate(*bets, **options).table.iter_rows(named=True)}


@pytest.mark.parametrize(("loss", "chance"), [(0.5, 0.1), (0.2, 0.05)])
def test_the_loss_limit_holds_and_is_nearly_used(examples, loss, chance):
    for bets in (
        {"odds": [2.0], "probability": [0.55]},
        pl.read_csv(examples / "slate.csv").drop("max_stake"),
    ):
        found = rows(bets, max_loss=loss, max_loss_chance=chance, kelly=1, rounds=1000, paths=50_000)
        assert chance / 2 < found["limit"]["chance_of_breach"] <= chance
        assert found["kelly"]["chance_of_breach"] > 0.4


def test_one_bet_follows_the_binomial():
    yours = rows(odds=2, probability=0.55, fraction=0.1, rounds=100, paths=40_000)["yours"]
    wins = np.arange(101)
    wealth = 1.1**wins * 0.9 ** (100 - wins)
    assert yours["p50"] == pytest.approx(1000 * wealth[55])
    assert yours["chance_down"] == pytest.approx(binom.pmf(wins, 100, 0.55)[wealth < 1].sum(), abs=0.008)


def test_flat_stakes_stop_at_ruin():
    flat = rows(odds=2, probability=0.5, fraction=0.5, rounds=3, paths=40_000)["flat"]
    assert flat["p05"] == 0
    assert flat["chance_down"] == pytest.approx(0.5, abs=0.01)
    assert flat["drawdown_p95"] == 1


def test_a_win_rarer_than_one_path_keeps_its_chance():
    downs = [
        rows(odds=1e6, probability=0.002, fraction=1e-4, rounds=500, paths=100, seed=seed)["flat"][
            "chance_down"
        ]
        for seed in range(8)
    ]
    assert np.mean(downs) == pytest.approx(0.998**500, abs=0.05)


def test_overconfidence_takes_the_edge_away():
    bet = {"odds": 2, "probability": 0.55, "rounds": 400, "paths": 4000}
    right, half, wrong = (rows(**bet, overconfidence=share)["limit"] for share in (0, "50%", 1))
    assert right["fraction"] == wrong["fraction"]
    assert right["p50"] > half["p50"] > 1000 > wrong["p50"]


def test_the_seed_fixes_the_answer():
    first, again, other = (rows(odds=3, probability=0.4, rounds=50, paths=500, seed=s) for s in (1, 1, 2))
    assert first == again != other


def test_boundless_growth_is_not_nan(command):
    answer = command(
        "simulate", "--odds", "50.0", "--probability", "90%", "--paths", 50, "--format", "json"
    ).json
    kelly = next(row for row in answer["rows"] if row["strategy"] == "kelly")
    assert (kelly["p50"], kelly["chance_down"]) == (None, 0)
    assert "No bet" in command("simulate", "--odds", "2.0", "--probability", "40%", "--paths", 50).out


@pytest.mark.parametrize(
    "options", [{"paths": 0}, {"rounds": 10**5, "paths": 10**6}, {"seed": -1}, {"odds": None}]
)
def test_bad_input(options):
    with pytest.raises(InputError):
        simulate(**{"odds": 2, "probability": 0.55} | options)


@pytest.mark.parametrize("limit", [{"pool_size": [5000]}, {"max_stake": [20]}])
def test_stakes_do_not_compound_past_what_the_market_takes(limit):
    slate = {"selection": ["A"], "odds": [10.0], "probability": [0.15]} | limit
    endings = simulate(slate, rounds=1000, paths=2000).table
    level = endings.filter(strategy="flat")["p50"].item()
    assert endings.filter(strategy="limit")["p50"].item() == pytest.approx(level, rel=0.15)
    assert size_slate(slate).fan()["p95"][-1] < 1000 + 200 * 30
