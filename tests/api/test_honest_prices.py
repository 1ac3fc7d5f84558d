"""A backtest claims no edge that could not have been had. Every race here is simulated."""

import numpy as np
import polars as pl
import pytest

from railbird import InputError, backtest, rank_bettors, rate_card
from railbird.report.terminal import render
from tests.circuits import COLUMNS, circuit

START = "2020-06-01"


@pytest.fixture(scope="module")
def runs():
    return circuit()


@pytest.fixture(scope="module")
def moving(runs):
    return runs.select(*COLUMNS, early_odds="blind_odds")


@pytest.fixture(scope="module")
def early(moving):
    return backtest(moving, start=START)


def said(result):
    return " ".join(render(result).split())


def pairs(wins, games, odds=2.0):
    """A two-way event a day, of which the first side wins so many."""
    day, first = np.arange(2 * games) // 2, np.arange(2 * games) % 2 == 0
    won = (day * wins % games < wins) == first
    rows = {
        "date": np.datetime64("2024-01-01") + day // 10,
        "event": day,
        "selection": np.where(first, "Yes", "No"),
        "won": won,
    }
    return pl.DataFrame(rows).with_columns(odds=odds, p_win=np.where(first, 0.6, 0.4))


class TestEarlyPrices:
    def test_an_edge_there_is_none_at_the_final_ones(self, moving, early):
        late = backtest(moving, start=START, settle="final")
        assert (early.summary["verdict"], early.summary["clv"] > 0.03) == ("edge", True)
        assert late.summary["verdict"] != "edge"

    def test_closing_line_value_is_the_true_value_here(self, runs, early):
        truth = early.table.join(
            runs.select("chance", event=pl.col("race_id").cast(str), selection="horse"),
            ["event", "selection"],
        )
        assert early.summary["clv"] == pytest.approx((truth["odds"] * truth["chance"]).mean() - 1, abs=0.01)

    def test_the_ledger_reads_back(self, early):
        row = rank_bettors(early.table).table.row(0, named=True)
        assert (row["profit"], row["skill"], row["clv"]) == pytest.approx(
            [early.summary[key] for key in ("profit", "skill", "clv")], abs=1e-3
        )

    def test_no_stake_sees_its_final_price(self, moving, early):
        last = pl.col("date") == early.table["date"].max()
        blind = moving.with_columns(
            win_odds=pl.when(last).then(pl.col("win_odds").reverse().over("race_id")).otherwise("win_odds")
        )
        assert backtest(blind, start=START).table["stake"].equals(early.table["stake"])

    def test_forecasts_that_are_the_final_prices_prove_nothing(self, moving):
        replay = backtest(moving, forecasts=moving.with_columns(p_win=0.9 / pl.col("win_odds")), start=START)
        assert (replay.summary["verdict"], replay.summary["saw_final_prices"]) == ("unproven", True)


def test_a_final_book_under_100_pays_as_a_fair_one():
    fair, short = (
        backtest(each, forecasts=each, flat=0.01).summary["profit"]
        for each in (pairs(55, 100), pairs(55, 100, 2.1))
    )
    assert (fair, short) == pytest.approx((100, 100))


def test_the_verdict_is_after_commission():
    games = pairs(1650, 3000)
    assert [
        backtest(games, forecasts=games, flat=0.001, commission=rate).summary["verdict"] for rate in (0, 0.18)
    ] == ["edge", "unproven"]


def test_stakes_fit_the_volume_or_else_the_first_day():
    games = pairs(600, 1000)
    assert backtest(games.with_columns(volume=40), forecasts=games).table["stake"].max() == 4
    assert backtest(games, forecasts=games).table["stake"].max() == 250


def test_ruin_is_not_called_luck():
    games = pairs(470, 1000)
    text = said(backtest(games, forecasts=games))
    assert ("lost most of the bankroll" in text, "luck" in text) == (True, False)


def test_each_way_bets_and_their_ledger():
    race = {
        "date": ["2025-01-01"] * 8,
        "race": [1] * 8,
        "horse": list("abcdefgh"),
        "position": [2, 1, 3, 4, 5, 6, 7, 8],
    }
    race |= {"odds": [11.0] * 2 + [7.0] * 6, "p_win": [0.2] * 2 + [0.1] * 6}
    replay = backtest(race, forecasts=race, bet="each_way", flat=0.01)
    assert replay.table.select("selection", "result", "profit").rows() == [
        ("a", "placed", 5),
        ("b", "won", 60),
    ]
    assert rank_bettors(replay.table).table["profit"].item() == 65


def test_any_sport_with_several_markets_a_match_or_only_the_picks():
    games = pairs(55, 100)
    both = pl.concat(games.with_columns(market=pl.lit(name)) for name in ("Result", "Same again"))
    one, two = (backtest(each, forecasts=each).summary["bankroll_end"] for each in (games, both))
    picks = games.filter(selection="Yes")
    assert (two, backtest(picks, forecasts=picks).summary["bankroll_end"]) == pytest.approx(
        (one, one), rel=0.01
    )


class TestLeaks:
    @pytest.mark.parametrize(
        ("column", "values"),
        [
            ("trainer", pl.when(pl.col("position") <= 4).then(pl.lit("Ann"))),
            (
                "jockey",
                pl.when(pl.col("position") == 1, pl.col("junk") > -0.5)
                .then(pl.lit("Ann"))
                .otherwise(pl.lit("Bob")),
            ),
            ("official_rating", 60 + 8 * pl.col("run") + 8 * pl.col("junk")),
            # A handicapper who moves each horse by a few pounds after its race.
            (
                "official_rating",
                90 + ((4.5 - pl.col("position")) / 2 + pl.col("junk")).cum_sum().over("horse"),
            ),
            (
                "draw",
                pl.when(pl.col("race_id") > 800)
                .then("position")
                .otherwise(pl.col("junk").rank().over("race_id")),
            ),
        ],
    )
    def test_a_column_that_knows_the_result_is_named_and_left_out(self, runs, column, values):
        table = runs.select(*COLUMNS, values.alias(column))
        replay = backtest(table, start=START)
        assert (replay.summary["leaks"], replay.summary["bets"]) == ([column], 0)
        assert rate_card({"horse": ["Horse 1"]}, table).summary["leaks"] == [column]

    def test_honest_columns_stay_even_if_the_prices_neglect_them(self, runs):
        table = runs.select(
            *COLUMNS[:-1], win_odds="blind_odds", official_rating=80 + 10 * pl.col("ability") + pl.col("junk")
        )
        summary = backtest(table, start=START).summary
        assert (summary["leaks"], summary["too_good"], summary["bets"] > 0) == ([], False, True)

    def test_a_factor_from_the_race_itself_is_refused(self, runs):
        with pytest.raises(InputError, match='past_factor="run"'):
            backtest(runs, factor="run")

    def test_forecasts_that_saw_the_results_bring_no_bet(self, runs):
        seen = runs.with_columns(p_win=(pl.col("run").exp() / pl.col("run").exp().sum()).over("race_id"))
        replay = backtest(runs.select(COLUMNS), forecasts=seen.select(*COLUMNS, "p_win"))
        assert (replay.summary["bets"], replay.summary["verdict"]) == (0, None)
        assert "too good to be true" in said(replay)

    def test_a_card_never_sees_its_own_race_under_an_earlier_date(self, runs):
        last = runs.filter(race_id=runs["race_id"].max())
        card = last.select("horse", date=pl.col("date") + pl.duration(days=1))
        assert (
            rate_card(card, runs.select(COLUMNS))
            .table["p_form"]
            .equals(rate_card(last.select("horse"), runs.select(COLUMNS)).table["p_form"])
        )
