"""What counts as evidence, and for how much. Every record here is simulated."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import binom

from railbird import rank_bettors, simulate


def row_of(bets, **options):
    return rank_bettors(pl.DataFrame(bets), **options).table.row(0, named=True)


def days(count):
    return [date(2024, 1, 1) + timedelta(day) for day in range(count)]


def strikes(rng, events):
    chance, event = np.tile(np.linspace(0.25, 0.75, 8), events), np.repeat(np.arange(events), 8)
    won = (rng.random(events)[event] < chance).astype(int)
    return {"event": event, "selection": np.arange(8 * events) % 8, "odds": 1 / chance, "won": won}


@pytest.mark.parametrize("events", [3, 40])
def test_strikes_of_one_event_raise_no_false_alarm(events):
    rng = np.random.default_rng(events)
    assert sum(row_of(strikes(rng, events))["verdict"] != "unproven" for _ in range(60)) <= 3


def test_a_sale_is_a_share_of_a_win():
    sold = {
        "odds": 4.0,
        "stake": 10,
        "result": ["won"] * 20 + ["cashed out"] * 80,
        "profit": [30] * 20 + [0] * 80,
    }
    assert row_of(sold)["skill"] == pytest.approx(
        row_of({"odds": [4.0], "bets": 100, "wins": 40})["skill"], abs=0.02
    )
    assert row_of(sold)["insight"] == row_of({"odds": [4.0], "bets": 20, "wins": 20})["insight"]


def test_old_bets_with_no_result_count_against_an_edge_and_new_ones_do_not():
    settled = ["won", "won", "lost"] * 100
    old, new = (
        {"date": days(400), "odds": 2.0, "result": each}
        for each in ([""] * 100 + settled, settled + [""] * 100)
    )
    assert (row_of(old)["verdict"], row_of(old)["caveat"]) == ("unproven", "missing_results")
    assert row_of(new)["verdict"] == "edge"


def test_good_picks_whose_large_bets_lose_have_no_edge():
    found = row_of({"odds": 2.0, "stake": [1] * 400 + [100] * 20, "won": [1, 1, 1, 0] * 100 + [0] * 20})
    assert (found["verdict"], found["caveat"]) == ("unproven", "large_bets_lose")


def test_an_edge_must_clear_the_commission():
    record = {"odds": [2.0], "bets": 20_000, "wins": 10_300}
    assert [row_of(record, commission=rate)["verdict"] for rate in (0, 0.06, 0.15)] == [
        "edge",
        "unproven",
        "losing",
    ]


def test_the_worst_fall_and_the_longest_losing_run_follow_the_dates():
    bets = pl.DataFrame(
        {"date": days(7), "odds": 3.0, "stake": [5, 1, 2, 3, 1, 8, 1], "won": [1, 0, 0, 0, 1, 0, 1]}
    )
    found = row_of(bets.sample(fraction=1, shuffle=True, seed=1))
    assert (found["worst_drawdown"], found["longest_losing_run"]) == (12, 3)


def closing(count, value, book=1.0, share=None, **columns):
    chance = expit(value + np.random.default_rng(1).normal(0, 0.15, count))
    won = np.arange(count) < count * (share or chance.mean())
    return {"odds": 2.0, "won": won.astype(int), "closing_odds": 1 / (chance * book)} | columns


class TestClosingPrices:
    def test_they_prove_what_results_cannot_yet(self):
        found = row_of(closing(100, 0.15, 1.03), closing_margin=0.03)
        assert (
            found["verdict"],
            row_of(pl.DataFrame(closing(100, 0.15)).drop("closing_odds"))["verdict"],
        ) == ("edge", "unproven")
        assert found["skill_low"] < 0.15 < found["skill_high"]
        assert found["closing_weight"] > 0.9

    def test_an_unknown_margin_makes_no_edge_and_says_how_large_it_could_be(self):
        bets = closing(100, 0.15, 1.03)
        found = row_of(bets)
        assert found["verdict"] == "unproven"
        assert row_of(bets, closing_margin=found["margin_allowed"] / 2)["verdict"] == "edge"
        assert row_of(bets, closing_margin=found["margin_allowed"] * 1.2)["verdict"] == "unproven"

    def test_results_overrule_them(self):
        found = row_of(closing(5000, 0.3, share=0.5), closing_margin=0)
        assert (found["verdict"], found["caveat"]) == ("unproven", "closing_overruled")
        assert abs(found["skill"]) < 0.03

    def test_prices_at_another_line_are_not_compared(self):
        bets = closing(40, -0.2, line=-3.0, closing_line=[-3.0] * 10 + [-5.0] * 30)
        assert row_of(bets, closing_margin=0)["clv_bets"] == 10


class TestFollowing:
    KNOWN = pl.DataFrame({"odds": [2.0], "bets": 10**8, "wins": 55 * 10**6})

    def test_a_tipster_of_known_skill_gives_the_binomial_answer(self):
        found = simulate(history=self.KNOWN, rounds=200, subscription=10, paths=40_000).summary
        # Stakes of 10 must win 120, which takes more than 106 winners.
        assert found["chance_ahead"] == pytest.approx(binom.sf(106, 200, 0.55), abs=0.01)
        assert found["stake_to_cover_fee"] == pytest.approx(120 / (200 * 0.1), rel=1e-3)

    def test_worse_prices_can_leave_nothing(self):
        found = simulate(history=self.KNOWN, worse_prices="20%", paths=100).summary
        assert found["expected_return"] == pytest.approx(0.55 * 1.8 - 1, abs=1e-4)
        assert found["stake_to_cover_fee"] is None

    def test_doubt_about_skill_is_not_averaged_away(self):
        short = pl.DataFrame({"odds": [2.0], "bets": 200, "wins": 115})
        found = simulate(history=short, rounds=20_000, paths=2000).summary
        assert found["chance_ahead"] == pytest.approx(found["tipster"]["p_edge"], abs=0.04)
