import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railbird import Decision, InputError, assess_bet, size_slate

CASES = json.loads((Path(__file__).parents[1] / "data/reference/stake.json").read_text())
NAMES = {"wb": "win_balance", "lb": "loss_balance", "b_ev": "bankroll_ev", "b_lp": "bankroll_lp"}
prices, shares = st.floats(1.0001, 1e6), st.floats(0, 1)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_high_precision_values(case):
    bet = assess_bet(*(case[name] for name in ("odds", "probability", "fraction", "bankroll", "markets")))
    assert bet.decision is Decision(case["decision"])
    for name in (*NAMES, "ev", "lp", "kelly", "break_even"):
        if case[name] is not None:
            assert getattr(bet, NAMES.get(name, name)) == pytest.approx(case[name], rel=1e-6, abs=0)


@given(prices, shares, shares)
def test_no_stake_outgrows_kelly_and_lp_never_passes_ev(odds, probability, fraction):
    bet = assess_bet(odds, probability, fraction)
    assert bet.lp <= assess_bet(odds, probability, bet.kelly).lp * (1 + 1e-9) + 1e-15
    assert bet.lp <= bet.ev + 1e-15 * abs(bet.ev)
    assert 0 <= bet.recommended <= bet.kelly <= bet.break_even + 1e-12 <= 1 + 1e-12


def test_a_fair_bet_is_never_favourable():
    odds = np.random.default_rng(0).uniform(1.01, 200, 5000)
    bets = assess_bet(odds, 1 / odds, 1e-17)
    assert set(bets.decision) == {Decision.AVOID}
    assert not bets.break_even.any()


@pytest.mark.parametrize(
    "rule", [{}, {"kelly": 0.5}, {"max_loss": "5%", "commission": "2%"}, {"max_loss": 0.95}]
)
@pytest.mark.parametrize(
    ("odds", "probability"), [(2, 0.55), (1.05, 0.99), (101, 0.03), (3, 0.3), (2, 1), (1e6, 0.5)]
)
def test_the_recommendation_is_the_slates(odds, probability, rule):
    slate = size_slate({"odds": [odds], "probability": [probability]}, **rule)
    assert assess_bet(odds, probability, **rule).fraction == pytest.approx(
        slate.table["fraction"][0], abs=1e-6
    )


def test_arrays_broadcast_and_text_is_read():
    bets = assess_bet([["5/2"], ["-200"]], ["30%", 0.7], "1%")
    assert bets.edge == pytest.approx(np.array([[0.05, 1.45], [-0.55, 0.05]]))
    assert "3 of 4" in repr(bets)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((2, 55), "probability 55"),
        ((1, 0.5), "odds 1"),
        ((2, 0.5, 1.5), "fraction 1.5"),
        ((2, math.nan), "probability nan"),
        ((2, 0.5, 0.1, -1), "bankroll -1"),
        ((2, 0.5, 0.1, 100, 1.5), "markets 1.5"),
        (([2, 3], [0.1, 0.2, 0.3]), "differ in length"),
        (([], 0.5), "no bets"),
        ((2,), "probability is needed"),
    ],
)
def test_bad_input(arguments, words):
    with pytest.raises(InputError, match=words):
        assess_bet(*arguments)


def test_the_command(command):
    words = "bet", "--odds", "-110", "--probability", "55%", "--fraction"
    assert "Favourable" in command(*words, "1%").out
    assert "Reconsider" in command(*words, "20%").out
    assert "No bet" in command("bet", "--odds", "1/1", "--probability", "0.5").out
    row = command(*words, "5%", "--markets", 10**6, "--format", "json").json["rows"][0]
    assert row["bankroll_lp"] is None


def test_a_tip_takes_its_chance_from_the_record(command, tmp_path):
    history = tmp_path / "tips.csv"
    history.write_text("bettor,odds,bets,wins\nAda,2.0,10000,5500\nBo,2.0,10,8\n")
    words = "bet", "--odds", "3.0", "--history", history, "--tipster"
    sharp, lucky = (command(*words, name, "--format", "json").json for name in ("Ada", "Bo"))
    assert sharp["rows"][0]["probability"] == pytest.approx(0.379, abs=0.005)
    assert lucky["rows"][0]["probability"] < 0.45
    assert lucky["summary"]["tipster"]["verdict"] == "unproven"
    assert "edge" in command(*words, "Ada").out
    assert command(*words, "Ada", "--probability", "0.5").status


def test_the_curve_and_the_fan():
    bet = assess_bet(2, 0.55, 0.05, markets=100)
    curve = bet.curve()
    assert curve["fraction"][curve["lp"].arg_max()] == pytest.approx(0.1, abs=0.003)
    assert bet.fan()["p50"][-1] == pytest.approx(bet.bankroll_lp, rel=0.11)
    assert assess_bet(2, 0.4).fan().is_empty()


def test_a_stated_format_holds_for_numbers_too():
    assert assess_bet([150, -200], 0.5, odds_format="american").odds.tolist() == [2.5, 1.5]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"probability": 0.5001, "bankroll": 10}, "is less than 0.01"),
        ({"probability": 0.6, "kelly": 2}, "Lower kelly"),
        ({"probability": 0.505, "commission": 0.05}, "after commission"),
        ({"probability": 0.55, "fraction": 0.01}, "Recommended stake 46.37 "),
        ({"probability": 0.55}, "Balance if it loses 953.63 "),
    ],
)
def test_the_wording_fits_the_figures(options, words):
    assert words in " ".join(repr(assess_bet(2, **options)).split())
