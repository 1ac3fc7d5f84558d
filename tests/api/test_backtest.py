from datetime import date

import numpy as np
import polars as pl
import pytest

import railbird
from railbird.report.terminal import render

START = date(2020, 6, 1)


def simulated(seen, days=260, races=4, runners=8, seed=3):
    """Races whose prices see only part of each horse's ability, with the true chances beside them."""
    rng = np.random.default_rng(seed)
    horse = np.concatenate([rng.permutation(200)[: races * runners] for _ in range(days)])
    ability, race = rng.normal(0, 0.7, 200)[horse], np.arange(len(horse)) // runners
    on_the_day = rng.normal(0, 0.5, len(horse))
    table = pl.DataFrame(
        {
            "date": np.datetime64("2020-01-01") + (race // races).astype("timedelta64[D]"),
            "race_id": race,
            "horse_id": horse,
            "run": ability + on_the_day + rng.gumbel(size=len(horse)),
            "true": np.exp(ability + on_the_day),
            "public": np.exp(seen * ability + on_the_day),
        }
    )
    return table.select(
        "date",
        "race_id",
        "horse_id",
        position=pl.col("run").rank("ordinal", descending=True).over("race_id"),
        win_odds=(pl.col("public").sum() / pl.col("public") / 1.1).over("race_id").round(2).clip(1.01),
        probability=(pl.col("true") / pl.col("true").sum()).over("race_id"),
    )


@pytest.fixture(scope="module")
def neglectful():
    return simulated(seen=0.4)


@pytest.fixture(scope="module")
def efficient():
    return simulated(seen=1.0)


@pytest.fixture(scope="module")
def played(neglectful):
    return railbird.backtest(neglectful, start=START, commission="2%")


def test_prices_that_neglect_form_are_beaten_at_about_the_predicted_rate(played):
    summary = played.summary
    assert summary["adds_to_market"]
    assert summary["verdict"] == railbird.rank_bettors(played.table, commission=0.02).table["verdict"].item()
    assert summary["bankroll_end"] > 10 * summary["bankroll_start"]
    assert summary["actual_lp_low"] < summary["predicted_lp"] < summary["actual_lp_high"]
    assert summary["actual_ev_low"] < summary["predicted_ev"] < summary["actual_ev_high"]
    assert summary["actual_lp"] == pytest.approx(summary["predicted_lp"], rel=0.5)


def test_level_stakes_on_a_real_edge_are_judged_an_edge(neglectful):
    assert railbird.backtest(neglectful, start=START, flat="1%").summary["verdict"] == "edge"


def test_prices_that_know_everything_draw_no_bet(efficient):
    summary = railbird.backtest(efficient, start=START).summary
    assert not summary["adds_to_market"]
    assert [(each["bets"], each["bankroll_end"]) for each in summary["strategies"]] == [(0, 1000)] * 3


def test_the_path_the_ledger_and_the_summary_agree(played):
    path = played.bankrolls().filter(strategy="loss limit")["bankroll"].to_numpy()
    assert path[-1] == pytest.approx(1000 + played.table["profit"].sum())
    assert path[-1] == played.summary["bankroll_end"]
    peaks = np.maximum.accumulate(np.r_[1000, path])[1:]
    assert played.summary["worst_drawdown"] == pytest.approx((1 - path / peaks).max())


def test_scores_match_their_definitions(played, neglectful):
    runs = neglectful.cast({"race_id": pl.String, "horse_id": pl.String})
    runs = runs.join(played.predictions, on=["race_id", "horse_id"])
    form = next(row for row in played.summary["scores"] if row["model"] == "form")
    loss = -runs.filter(position=1)["p_form"].log().mean()
    picks = runs.filter(pl.col("p_form") == pl.col("p_form").max().over("race_id"))
    assert form["log_loss"] == pytest.approx(loss)
    assert form["pseudo_r2"] == pytest.approx(1 - loss / np.log(8))
    assert form["top_pick_won"] == pytest.approx((picks["position"] == 1).mean())
    assert form["top_pick_placed"] == pytest.approx((picks["position"] <= 3).mean())
    assert played.calibration().filter(model="form")["runners"].sum() == len(runs)


def test_a_days_bets_do_not_depend_on_its_results(played, neglectful):
    day = played.table["date"][0]
    known = neglectful.filter(pl.col("date") <= day)
    reversed_order = pl.when(pl.col("date") == day).then(9 - pl.col("position")).otherwise("position")
    other = railbird.backtest(known.with_columns(position=reversed_order), start=START, commission="2%")
    columns = ["event", "selection", "stake"]
    assert other.table.select(columns).rows() == played.table.filter(date=day).select(columns).rows()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "json"])
def test_the_ledger_reads_back_to_the_same_profit(command, neglectful, tmp_path, suffix):
    dead_heat = pl.when(pl.col("race_id") % 5 == 0, position=2).then(1).otherwise("position")
    races = neglectful.head(800).with_columns(
        position=dead_heat,
        place_dividend=pl.when(pl.col("position") <= 3).then(1 + (pl.col("race_id") % 4) / 2),
    )
    races.write_csv(results := tmp_path / "results.csv")
    ledger, predictions = tmp_path / f"bets.{suffix}", tmp_path / "p.csv"
    options = ["--bet", "both", "--commission", "5%", "--ledger", ledger, "--predictions", predictions]
    answer = command("backtest", results, "--forecasts", results, *options, "--format", "json").json
    assert {"won", "lost", "dead heat"} <= {row["result"] for row in answer["rows"]}
    assert railbird.rank_bettors(ledger).table["profit"].item() == pytest.approx(answer["summary"]["profit"])
    assert pl.read_csv(predictions).shape == (800, 6)


def three_even_money_winners():
    races = {"date": ["2025-01-01"] * 6, "race_id": list("aabbcc"), "horse": list("uvwxyz")}
    return races | {"position": [1, 2] * 3, "win_odds": [2.0] * 6, "probability": [0.7, 0.3] * 3}


def test_a_days_bets_are_simultaneous():
    races = three_even_money_winners()
    assert railbird.backtest(races, forecasts=races, flat="20%").summary["profit"] == 600


@pytest.mark.parametrize("strategy", [{"flat": "10%"}, {"kelly": 1}, {}])
def test_caps_hold_under_every_strategy(strategy):
    races = three_even_money_winners()
    assert (
        railbird.backtest(races, forecasts=races, max_stake=20, **strategy).table["profit"].to_list()
        == [20] * 3
    )
    assert 29.9 < railbird.backtest(races, forecasts=races, max_total=30, **strategy).summary["staked"] <= 30


def test_flat_stakes_never_lose_more_than_the_bankroll():
    races = three_even_money_winners() | {"position": [2, 1] * 3}
    assert 0 <= railbird.backtest(races, forecasts=races, flat="60%").summary["bankroll_end"] < 0.05


def test_true_chances_add_to_the_market_and_noise_does_not(neglectful):
    races = neglectful.head(4000)
    noise = races.with_columns(pl.col("probability").shuffle(seed=1).over("race_id"))
    true, false = (railbird.backtest(races, forecasts=each).summary for each in (races, noise))
    assert (true["adds_to_market"], false["adds_to_market"]) == (True, False)
    assert true["bankroll_end"] > 1000 > false["bankroll_end"]
    assert railbird.backtest(races, forecasts=noise, combine=True).summary["bets"] == 0
    assert railbird.backtest(races, forecasts=races, combine=True).summary["bankroll_end"] > 1000


def test_forecasts_match_by_date_and_name_and_strangers_are_reported():
    picks = {"Date": ["1 Jan 2025"] * 2, "Horse": ["U (IRE)", "Nobody"], "Chance": ["70%", "50%"]}
    got = railbird.backtest(three_even_money_winners(), forecasts=picks)
    assert got.predictions["p_form"].to_list() == pytest.approx([0.7, 0.3])
    assert got.table["selection"].to_list() == ["u"]
    assert [row["reason"] for row in got.skipped] == ["no such runner is listed"]


def test_results_without_prices_are_scored_but_not_bet(neglectful):
    got = railbird.backtest(neglectful.head(800).drop("win_odds"))
    assert [row["model"] for row in got.summary["scores"]] == ["form", "published"]
    assert got.bankrolls().is_empty()
    assert "only scored" in " ".join(repr(got).split())


def test_the_report_fits_a_terminal_and_warns_about_final_prices(played):
    assert max(map(len, repr(played).splitlines())) <= 80
    assert "chosen at final prices" in repr(played)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2030-01-01"}, "after the last race"),
        ({"bankroll": 0}, "amount of money"),
        ({"flat": "1%", "kelly": 0.5}, "one of them"),
        ({"bet": "trifecta"}, "win, place, both"),
        ({"commission": 5}, "below 100%"),
        ({"forecasts": {"race_id": ["q"], "horse": ["u"], "p_win": [0.5]}}, "no forecast matches"),
        ({"forecasts": {"race_id": ["a", "a"], "horse": ["u", "U"], "p_win": [0.5, 0.4]}}, "already has"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(railbird.InputError, match=message):
        railbird.backtest(three_even_money_winners(), **options)


@pytest.fixture(scope="module")
def month(neglectful):
    return neglectful.head(30 * 32)


def test_place_bets_are_void_where_only_the_winner_is_known(month):
    flags = month.with_columns(won=pl.col("position") == 1, place_odds=1 + pl.col("win_odds") / 4).drop(
        "position"
    )
    summary = railbird.backtest(flags, forecasts=month, bet="place").summary
    assert (summary["bets"], summary["bankroll_end"], summary["scores"][0]["top_pick_placed"]) == (
        0,
        1000,
        None,
    )
    assert summary["void_bets"] > 0


def test_results_that_list_only_the_first_three_make_no_fortune(month):
    result = railbird.backtest(month.filter(pl.col("position") <= 3), forecasts=month)
    assert result.summary["races_on_offer"] < result.summary["races"] / 2
    assert "If the file leaves out runners" in " ".join(render(result).split())


def test_forecasts_that_have_seen_the_results_are_doubted(neglectful):
    oracle = neglectful.with_columns(probability=(pl.col("position") == 1).cast(float))
    result = railbird.backtest(neglectful.head(4000), forecasts=oracle.head(4000))
    assert result.summary["bets"] == 0
    assert "must have seen the results" in " ".join(render(result).split())


def test_chances_that_are_far_from_whole_are_reported(month):
    tripled = month.with_columns(probability=(3 * pl.col("probability")).clip(0, 1))
    assert railbird.backtest(month, forecasts=tripled).summary["races_rescaled"] == 120


def test_columns_are_named_for_either_file_and_fair_odds_are_forecasts(month):
    mine = month.select("race_id", nag="horse_id", tissue=1 / pl.col("probability"))
    column = {"win_odds": "off at", "forecasts.horse_id": "nag"}
    result = railbird.backtest(month.rename({"win_odds": "off at"}), forecasts=mine, column=column)
    plain = railbird.backtest(month, forecasts=month)
    assert result.summary["bankroll_end"] == pytest.approx(plain.summary["bankroll_end"], rel=1e-3)
    assert result.summary["races_rescaled"] == 0


def test_forecasts_of_nothing_and_nothing_to_combine_are_refused(month):
    with pytest.raises(railbird.InputError, match="no forecast is above 0"):
        railbird.backtest(month, forecasts=month.with_columns(probability=0.0))
    with pytest.raises(railbird.InputError, match="Pass forecasts"):
        railbird.backtest(month, combine=True)


def test_level_place_bets_on_most_of_a_big_field_are_replayed():
    field = pl.DataFrame({"horse": [f"h{n}" for n in range(30)], "position": range(1, 31)}).with_columns(
        date=date(2020, 1, 1), race_id=1, win_odds=25.0, place_odds=5.5, places_paid=5
    )
    chances = field.with_columns(probability=(pl.col("position") <= 24) / 24)
    summary = railbird.backtest(field, forecasts=chances, bet="place", flat="1%").summary
    assert summary["bets"] == 24
    assert summary["predicted_ev"] == pytest.approx(0.24 * (5.5 * 5 / 24 - 1))


def test_ids_written_with_a_point_still_match(month):
    pointed = month.with_columns(pl.col("race_id", "horse_id").cast(float).cast(str))
    assert railbird.backtest(month, forecasts=pointed).skipped == ()
