import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq

from railbird import InputError, assess_bet, size_slate

CASES = json.loads((Path(__file__).parents[1] / "data/reference/slate.json").read_text())
RACE = {"market": ["R1", "R1"], "selection": ["A", "B"], "odds": [4.0, 6.0], "probability": [0.3, 0.2]}
PLACE = {"bet": ["place"] * 2, "places": [2, 2]}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_cases_solved_by_enumeration(case):
    result = size_slate(pl.DataFrame(case["bets"]), bankroll=1000, **case["options"])
    assert result.table["fraction"].to_list() == pytest.approx(case["fractions"], abs=1e-5)
    assert result.summary["log_growth"] == pytest.approx(case["log_growth"], abs=1e-8)


def test_own_stakes_are_judged_beside_the_best():
    result = size_slate(RACE | {"stake": [300, 200]}, 1000)
    yours = result.summary["proposed"]
    assert yours["ev"] == pytest.approx(0.1)
    assert yours["lp"] == pytest.approx(np.sqrt(1.7 * 0.5) - 1)
    assert (yours["chance_of_loss"], yours["worst_case"]) == pytest.approx((0.5, -500))
    assert (yours["decision"], yours["within_limit"]) == ("reconsider_stake", False)
    assert result.table["stake"].equals(size_slate(RACE, 1000).table["stake"])
    assert "Reconsider your own stakes" in " ".join(repr(result).split())
    marks = dict(result.marks().rows())
    assert marks == pytest.approx({"Your stakes": 0.5, "Kelly": 1 / 7, "Break-even": 2 / 7}, abs=0.003)


def test_staking_everything_is_ruin_and_not_nan():
    assert size_slate(RACE | {"stake": [500, 500]}, 1000).summary["proposed"]["lp"] == -1


def test_confidence_moves_a_chance_toward_the_price():
    bet = {"odds": [2.0], "probability": [0.6]}
    stakes = [size_slate(bet | {"confidence": [c]}, kelly=1).table["stake"][0] for c in (0, 0.5, 1)]
    assert stakes == [0, 100, 200]


def test_no_confidence_in_a_whole_field_is_no_bet():
    race = RACE | {"odds": [1.8, 1.9], "probability": [0.7, 0.3], "confidence": [0, 0]}
    assert size_slate(race).table["stake"].sum() == 0


def test_a_win_and_a_place_on_one_horse_are_sized_together():
    from scipy.optimize import minimize

    bets = {"market": ["R"] * 2, "selection": ["A"] * 2, "bet": ["win", "place"], "odds": [6, 2.2]}
    bets |= {"probability": [0.2, None], "p_place": [None, 0.5], "places": [None, 3]}
    payoff = np.array([[5, 1.2], [-1, 1.2], [-1, -1]])
    best = minimize(
        lambda f: -np.log1p(payoff @ f) @ [0.2, 0.3, 0.5], [0.01, 0.01], bounds=[(0, 0.1)] * 2, tol=1e-14
    )
    assert size_slate(bets, kelly=1).table["fraction"].to_list() == pytest.approx(best.x, abs=1e-6)


def test_a_card_is_a_slate(command, tmp_path):
    card = tmp_path / "card.csv"
    card.write_text(
        "horse,odds,p_form,p_market,p_win,p_place,places,place_odds,fair_odds,edge\n"
        "A,101.0,0.9,0.01,0.0201,0.1,2,,50,1\nB,1.0,0.05,0.6,0.6,0.95,2,,1.7,\nC,,0.05,0.39,0.38,0.95,2,1.1,2.6,\n"
    )
    rows = command("slate", card, "--bankroll", 1000, "--format", "json").json["rows"]
    assert [row["stake"] > 0 for row in rows] == [True, False, False]
    assert [row["place_stake"] > 0 for row in rows] == [False, False, True]


def test_markets_of_different_events_are_separate():
    bets = RACE | {"event": ["X v Y", "P v Q"], "market": ["Match Odds"] * 2, "probability": [0.6, 0.7]}
    assert size_slate(bets).table["market"].to_list() == ["X v Y Match Odds", "P v Q Match Odds"]


def test_money_held_at_an_earlier_price_may_repeat_a_bet():
    bets = RACE | {
        "selection": ["A", "a"],
        "probability": [0.3, 0.3],
        "held": [0, 10],
        "max_stake": [None, 0],
    }
    assert 0 < size_slate(bets, kelly=1).table["stake"][0] < 1000 / 15 - 10


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"probability": [0.6, 0.41]}, {}, 'market "R1" sum to 1.01'),
        ({"selection": ["A", "a"]}, {}, 'listed twice as a win back in market "R1"'),
        ({"selection": ["A", "A"], "side": ["back", "lay"]}, {}, "differs"),
        ({"odds": [4, 1]}, {}, "must be above 1"),
        ({"probability": [0.3, None]}, {}, "is empty"),
        ({"probability": [30, 20]}, {}, "from 0 to 1"),
        ({"side": ["back", "buy"]}, {}, "buy"),
        ({"held": [-1, 0]}, {}, "0 or more"),
        ({"held": [900, 200]}, {}, "more than the bankroll"),
        ({"stake": [900, 200]}, {}, "more than the bankroll"),
        (PLACE, {}, "p_place"),
        (PLACE | {"p_place": [0.2, 0.5]}, {}, "below the chance of winning"),
        (PLACE | {"p_place": [0.9, 0.9]}, {}, "2 places allow"),
        (PLACE | {"p_place": [0.5, 0.5], "places": [2, 3]}, {}, "differs"),
        (PLACE | {"p_place": [0.5, 0.5], "bet": ["ew", "win"]}, {}, "place_fraction"),
        ({}, {"bankroll": 0}, "bankroll 0"),
        ({}, {"kelly": 25}, "kelly 25"),
        ({}, {"commission": 5}, "commission"),
        ({}, {"max_loss": 1}, "max_loss 1"),
        ({}, {"max_loss": 1e-9}, "next to nothing"),
        ({}, {"round_to": 0}, "round_to 0"),
    ],
)
def test_bad_input(change, options, words):
    with pytest.raises(InputError, match=words):
        size_slate(RACE | change, **options)


def test_the_example(command, examples):
    run = command("slate", examples / "slate.csv", "--bankroll", 1000, "--max-total", 50, "--round-to", 1)
    assert "Make" in run.out
    assert max(map(len, run.out.splitlines())) <= 80
    result = size_slate(examples / "slate.csv", 1000, max_total=50)
    assert result.summary["outlay"] == pytest.approx(49.97, abs=0.03)
    assert result.fan()["p50"][-1] > 1000
    assert result.curve()["lp"].max() >= result.summary["lp"]


def test_a_totals_row_is_left_out_and_reported(tmp_path):
    slate = tmp_path / "slate.csv"
    slate.write_text("Market;Selection;Odds;Chance\nTotal;Over;2,1;55%\nR1;A;5/2;30%\nTotal;;5,6;85%\n")
    result = size_slate(slate)
    assert result.table["selection"].to_list() == ["Over", "A"]
    assert [row["line"] for row in result.skipped] == [4]


def test_no_edge_is_no_bet():
    result = size_slate(RACE | {"odds": [3, 5]})
    assert (result.summary["decision"], result.summary["log_growth"]) == ("avoid", 0)
    assert "No bet" in repr(result)
    assert all(frame.is_empty() for frame in (result.curve(), result.marks(), result.fan()))


class TestBeingWrong:
    BET = pl.DataFrame({"market": ["R1"], "selection": ["A"], "odds": [2.0], "probability": [0.6]})

    def test_the_risk_is_that_of_gamblers_ruin(self):
        right, half, none = size_slate(self.BET, 1000).summary["if_wrong"]
        stake = right["ev"] / 0.2
        power = brentq(lambda power: 0.55 * (1 + stake) ** -power + 0.45 * (1 - stake) ** -power - 1, 0.1, 9)
        assert (right["risk"], half["risk"], none["risk"]) == pytest.approx((0.1, 0.5**power, 1), abs=1e-3)
        assert (half["ev"], none["ev"]) == pytest.approx((stake / 10, 0))
        assert none["lp"] == pytest.approx((1 - stake**2) ** 0.5 - 1)

    def test_a_quarter_is_the_most_unless_you_say(self):
        sure = self.BET.with_columns(probability=0.95)
        stakes = [
            size_slate(sure, 1000, **rule).table["stake"][0]
            for rule in ({}, {"max_total": 400}, {"kelly": 1})
        ]
        assert stakes == pytest.approx([250, 400, 900], abs=0.011)
        assert [assess_bet(2.0, 0.95, **rule).stake for rule in ({}, {"max_total": 400}, {"kelly": 1})] == [
            250,
            400,
            900,
        ]

    @pytest.mark.parametrize(
        ("stake", "cap", "within"), [(200, None, True), (300, None, False), (200, 150, False)]
    )
    def test_your_stakes_are_checked_against_the_caps(self, stake, cap, within):
        yours = self.BET.with_columns(probability=0.95, stake=stake, max_stake=pl.lit(cap, pl.Float64))
        judged = size_slate(yours, 1000).summary["proposed"]
        assert (judged["within_limit"], judged["within_caps"]) == (True, within)

    @pytest.mark.parametrize(
        ("side", "bet"), [("back", "win"), ("lay", "win"), ("back", "each_way"), ("lay", "place")]
    )
    def test_a_bet_stops_being_staked_at_its_worst_price(self, side, bet):
        row = self.BET.with_columns(
            probability=0.2, p_place=0.45, places=3, place_fraction=0.2, side=pl.lit(side), bet=pl.lit(bet)
        )
        worst = size_slate(row, 1000, commission=0.05).table["worst_odds"][0]
        staked = [
            size_slate(row.with_columns(odds=worst * by), 1e6, commission=0.05).summary["bets"]
            for by in (0.99, 1.01)
        ]
        assert staked == ([0, 1] if side == "back" else [1, 0])


def test_commission_is_charged_on_win_and_place_apart():
    both = {
        "market": ["R1"] * 2,
        "selection": ["A"] * 2,
        "side": ["back", "lay"],
        "bet": ["win", "place"],
        "odds": [5.0, 1.9],
    }
    both |= {"probability": [0.21] * 2, "p_place": [0.5] * 2, "places": [3] * 2, "stake": [20.0, 50.0]}
    by_hand = 0.21 * 80 * 0.95 - 0.79 * 20 + 0.5 * 50 * 0.95 - 0.5 * 45
    assert 1000 * size_slate(both, 1000, commission=0.05).summary["proposed"]["ev"] == pytest.approx(by_hand)


def test_a_rebate_lowers_the_worst_price():
    slate = {"selection": ["A"], "odds": [10.0], "probability": [0.15]}
    assert size_slate(slate, rebate="5%").table["worst_odds"][0] == pytest.approx(0.95 / 0.15)
