from datetime import date, timedelta

import altair as alt
import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup

import railbird
from railbird.report.charts.backtest import STRETCHES, _thinned
from railbird.report.charts.chart import charts_of

KINDS = {
    "bettors": (lambda folder: railbird.rank_bettors(folder / "bets.csv"), ["intervals", "curves", "profit"]),
    "card": (
        lambda folder: railbird.rate_card(folder / "today.csv", folder / "results.csv.gz"),
        ["chances", "ratings"],
    ),
    "bet": (lambda _: railbird.assess_bet(3.5, 0.33, 0.05), ["growth", "marks", "fan"]),
    "slate": (lambda folder: railbird.size_slate(folder / "slate.csv"), ["stakes", "growth", "marks", "fan"]),
    "simulate": (
        lambda _: railbird.simulate(odds=2, probability=0.55, rounds=50, paths=200),
        ["endings", "fan"],
    ),
    "backtest": (
        lambda folder: railbird.backtest(folder / "results.csv.gz", "2026-07-01"),
        ["calibration", "bankroll", "drawdown"],
    ),
    "odds": (lambda _: railbird.convert_odds([4.2, 3.7, 1.95]), ["chances"]),
}


def frames(result):
    return {name: frame for chart in charts_of(result) for name, frame in chart.frames.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_a_notebook_gets_the_reports_charts_as_valid_vega_lite(kind, examples):
    compute, names = KINDS[kind]
    result = compute(examples)
    chart = result.chart()
    assert isinstance(chart, alt.VConcatChart)
    spec = chart.to_dict(validate=True)
    assert [panel["title"]["text"] for panel in spec["vconcat"]] == [each.title for each in charts_of(result)]
    assert list(spec["datasets"]) == names
    assert all(spec["datasets"].values())


def test_a_notebook_shows_a_table_in_which_names_stay_text():
    league = railbird.rank_bettors({"bettor": ["<b>Al</b>", "Bo"], "odds": [2, 3], "won": [1, 0]})
    shown = BeautifulSoup(league._repr_html_(), "html.parser")
    assert "<b>Al</b>" in [cell.text for cell in shown.select("td")]
    assert not shown.select("b, script")


def test_a_result_with_nothing_to_draw_says_so():
    with pytest.raises(railbird.InputError, match="nothing to draw"):
        railbird.assess_bet([2, 3], 0.5).chart()


def test_a_bet_marks_the_stake_kelly_and_break_even():
    drawn = frames(railbird.assess_bet(3.0, 0.5, 0.1))
    marks = dict(drawn["marks"].select("mark", "fraction").iter_rows())
    assert marks == pytest.approx({"Your stake": 0.1, "Kelly": 0.25, "Break-even": 0.5})
    peak = drawn["growth"].filter(pl.col("measure").str.contains("LP")).top_k(1, by="value")
    assert peak["fraction"].item() == pytest.approx(0.25, abs=0.005)


def test_each_profit_path_runs_from_nothing_to_the_tables_profit(examples):
    league = railbird.rank_bettors(examples / "bets.csv")
    ends = frames(league)["profit"].group_by("bettor", maintain_order=True)
    assert (ends.first()["profit"] == 0).all()
    assert ends.last()["profit"].to_list() == pytest.approx(league.table["profit"].to_list())


def test_the_bettor_asked_about_comes_before_their_rivals(examples):
    league = railbird.rank_bettors(examples / "bets.csv")
    name = league.table["bettor"][-1]
    drawn = frames(railbird.rank_bettors(examples / "bets.csv", bettor=name))
    assert drawn["curves"]["label"][0] == drawn["profit"]["bettor"][0] == name


def test_a_setting_changes_the_data_and_not_the_specification():
    before, after = (charts_of(railbird.assess_bet(3.5, 0.33, stake))[0] for stake in (0.01, 0.2))
    assert before.spec == after.spec
    assert before.datasets() != after.datasets()


def test_a_thinned_path_keeps_its_extremes_and_its_end():
    bankroll = np.random.default_rng(0).normal(size=5000).cumsum()
    days = [date(2010, 1, 1) + timedelta(day) for day in range(5000)]
    kept = _thinned(pl.DataFrame({"strategy": "flat", "date": days, "bankroll": bankroll}), "bankroll")[
        "bankroll"
    ]
    assert len(kept) <= 3 * STRETCHES
    assert (kept.min(), kept.max(), kept[-1]) == (bankroll.min(), bankroll.max(), bankroll[-1])
