"""A handicapper's day: own chances and factors, a quick card, and the ledger. Every race is simulated."""

import re
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from railbird import InputError, backtest, rank_bettors, rate_card, settle_bets, shelves
from railbird.forecasting import refitting
from railbird.racing.model import walk_forward
from railbird.reading.racing import result_files
from tests.circuits import COLUMNS, circuit


@pytest.fixture(scope="module")
def runs():
    table = circuit(200).with_columns(number=pl.int_range(1, 9).over("race_id"))
    kit = (
        pl.when(pl.col("junk") > 1)
        .then(None)
        .when(pl.col("mood") > 0)
        .then(pl.lit("blinkers"))
        .otherwise(pl.lit("hood"))
    )
    return table.with_columns(
        early_odds="blind_odds", kit=kit, figure=pl.col("run") * 1000, grams=pl.col("mood") * 1e6 + 5e8
    )


@pytest.fixture(scope="module")
def split(runs):
    """The history, and the last day's card at early prices."""
    last = pl.col("date") == runs["date"].max()
    card = runs.filter(last).select(
        "date", "horse", "number", "mood", "kit", race="race_id", odds="early_odds"
    )
    return runs.filter(~last).select(*COLUMNS, "early_odds", "mood", "kit", "figure"), card


@pytest.mark.parametrize(
    "options",
    [{}, {"factor": ["mood", "kit"], "past_factor": "figure"}, {"combine": True}, {"combine": False}],
)
def test_a_card_is_the_replay_of_its_day(runs, split, options):
    own = (
        {"forecasts": runs.select("date", "race_id", "horse", p_win=pl.col("chance") ** 0.5 / 3)}
        if "combine" in options
        else {}
    )
    card = rate_card(split[1], split[0], early=True, **options, **own).table
    replayed = backtest(runs.drop("chance"), start=runs["date"].max(), **options, **own).predictions
    both = card.join(replayed, left_on="horse", right_on="horse_id")
    for name in ("p_form", "p_market", "p_win", "p_place"):
        assert both[name].to_list() == pytest.approx(both[f"{name}_right"].to_list(), abs=1e-7)
    assert (card["edge"] > 0).any()


def test_a_cards_own_chances_need_no_history():
    card = {"horse": ["Kite", "Fox"], "odds": [2.2, 1.7], "p_win": [0.5, 0.5]}
    assert "forecasts=" in rate_card(card).summary["notes"][0]
    assert rate_card(card, forecasts=card, bankroll=1000).table["stake"].to_list() == pytest.approx(
        [38.5, 0], abs=0.02
    )


class TestFactors:
    @pytest.fixture(scope="class")
    @staticmethod
    def worth(runs):
        def form(**options):
            summary = backtest(runs.drop("early_odds"), start="2020-04-15", **options).summary
            return summary["scores"][0]["pseudo_r2"], {row["factor"]: row for row in summary["factors"]}

        return form

    @pytest.mark.parametrize("factor", ["grams", "kit"])
    def test_a_real_one_in_any_unit_is_worth_what_leaving_it_out_costs(self, worth, factor):
        (plain, _), (better, rows) = worth(), worth(factor=[factor])
        assert rows[factor]["form"] == pytest.approx(better - plain, abs=0.002)
        assert rows[factor]["form_low"] > 0.01
        assert rows[factor]["market_low"] < 0

    def test_a_useless_one_costs_next_to_nothing(self, worth):
        assert abs(worth(factor="junk")[1]["junk"]["form"]) < 0.003

    def test_a_past_one_never_sees_its_own_race(self, runs):
        last, options = (
            pl.col("date") == runs["date"].max(),
            {"start": runs["date"].max(), "past_factor": "figure"},
        )
        turned = runs.with_columns(figure=pl.when(last).then(-pl.col("figure")).otherwise("figure"))
        assert_frame_equal(backtest(turned, **options).predictions, backtest(runs, **options).predictions)


def test_the_length_of_a_stretch_changes_nothing(runs, monkeypatch):
    def predictions():
        return backtest(runs, start="2020-02-01", factor="kit", past_factor="figure").predictions

    whole = predictions()
    monkeypatch.setattr(refitting, "STRETCH_ROWS", 700)
    assert_frame_equal(predictions(), whole, abs_tol=1e-7)


class TestCache:
    @pytest.fixture
    def folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("RAILBIRD_CACHE", str(tmp_path / "cache"))
        return tmp_path / "cache"

    @pytest.fixture
    def studied(self, monkeypatch):
        """How many rows each stretch had."""
        rows, make = [], walk_forward.features_of
        monkeypatch.setattr(
            walk_forward, "features_of", lambda runs, own: rows.append(len(runs)) or make(runs, own)
        )
        return rows

    @pytest.fixture
    def files(self, split, tmp_path):
        split[0].write_csv(tmp_path / "past.csv")
        return split[1], tmp_path / "past.csv"

    def test_the_answer_is_the_same_from_a_fraction_of_the_work(self, files, folder, studied):
        fresh = rate_card(*files, cache=False)
        assert not folder.exists()
        first = rate_card(*files)
        studied.clear()
        again = rate_card(*files)
        assert (fresh.table.equals(first.table), first.table.equals(again.table)) == (True, True)
        assert (str(again), sum(studied) < 800) == (str(fresh), True)
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}

    def test_more_days_cost_only_themselves_and_other_results_start_again(self, split, folder, studied):
        history, card = split
        rate_card(card, history.head(-32 * 30))
        studied.clear()
        longer = rate_card(card, history)
        assert sum(studied) < 32 * 55
        assert_frame_equal(longer.table, rate_card(card, history, cache=False).table, abs_tol=1e-9)
        changed = history.with_columns(pl.col("position").reverse().over("race_id"))
        assert rate_card(card, changed).table.equals(rate_card(card, changed, cache=False).table)

    @pytest.fixture
    def parsed(self, monkeypatch):
        rows, parse = [], result_files.runner_rows
        monkeypatch.setattr(result_files, "SAMPLE_ROWS", 80)
        monkeypatch.setattr(
            result_files,
            "runner_rows",
            lambda table, *rest, **named: rows.append(len(table)) or parse(table, *rest, **named),
        )
        return rows

    @pytest.mark.parametrize("ending", ["\n", "\r\n"])
    def test_only_new_lines_and_new_files_are_read(self, split, folder, parsed, tmp_path, ending):
        (history, card), days = split, tmp_path / "days"
        days.mkdir()
        for name, rows in (
            ("a", history[:-96]),
            ("a", history[:-64]),
            ("b", history[-64:-32]),
            ("b", history[-64:]),
        ):
            rows.write_csv(days / f"{name}.csv", line_terminator=ending)
            parsed.clear()
            kept = rate_card(card, days)
            assert sum(parsed) == len(rows) if len(rows) == len(history) - 96 else sum(parsed) < 300
            fresh = rate_card(card, days, cache=False)
            assert_frame_equal(kept.table, fresh.table, abs_tol=1e-9)
            assert str(kept) == str(fresh)

    def test_a_column_that_began_late_does_not_cost_a_whole_reading(self, split, folder, parsed, tmp_path):
        late = pl.when(pl.int_range(pl.len()) >= pl.len() - 320).then(pl.int_range(pl.len()) % 8 + 1)
        history, card, path = split[0].with_columns(draw=late), split[1], tmp_path / "past.csv"
        for rows in (history[:-32], history):
            rows.write_csv(path)
            parsed.clear()
            kept = rate_card(card, path)
        assert sum(parsed) < 300
        assert_frame_equal(kept.table, rate_card(card, path, cache=False).table, abs_tol=1e-9)

    @pytest.mark.parametrize(
        "change",
        [
            lambda old, new: old + new.replace(",1,", ",?,", 1),
            lambda old, new: old + new + new,
            lambda old, new: old + old.partition("\n")[2][:3000].rpartition("\n")[0] + "\n" + new,
            lambda old, new: old + "\n" + old.partition("\n")[0] + "\n" + new + "Total,,,,,,\n",
            lambda old, new: old[:-50_000] + old[-50_000:].replace(",1,", ",9,") + new,
            lambda old, new: old + re.sub(r"(\d+)-(\d+)-(\d+),", r"\3/\2/\1,", new),
        ],
    )
    def test_an_untidy_addition_is_read_as_the_whole_file_would_be(
        self, split, folder, parsed, tmp_path, change
    ):
        def outcome(**options):
            try:
                result = rate_card(split[1], path, **options)
            except InputError as error:
                return str(error)
            return result.table["p_form"].round(8).to_list(), result.skipped, result.summary["notes"]

        path, old = tmp_path / "past.csv", split[0][:-32].write_csv()
        path.write_text(old)
        before = outcome()
        path.write_text(change(old, split[0][-32:].write_csv(include_header=False)))
        assert before != outcome() == outcome(cache=False)

    def test_a_damaged_entry_is_made_again(self, files, folder):
        first = rate_card(*files).table
        for damage in (lambda data: data[:-99], lambda data: data[:5000] + bytes(64) + data[5064:]):
            for path in folder.iterdir():
                path.write_bytes(damage(path.read_bytes()))
            assert rate_card(*files).table.equals(first)

    def test_two_at_once_and_a_limit_on_size(self, files, folder, monkeypatch):
        with ThreadPoolExecutor() as pool:
            one, other = pool.map(lambda _: rate_card(*files).table, range(2))
        assert_frame_equal(one, other, abs_tol=1e-12, rel_tol=1e-12)
        size = sum(path.stat().st_size for path in folder.iterdir())
        monkeypatch.setattr(shelves, "MOST_BYTES", 2.2 * size)
        for days in (40, 80, 120):
            rate_card(files[0], pl.read_csv(files[1]).tail(-32 * days // 4))
        assert size < sum(path.stat().st_size for path in folder.iterdir()) <= 2.2 * size


def test_from_the_card_to_a_ranked_ledger(runs, split, command, tmp_path):
    split[0].write_csv(tmp_path / "past.csv")
    split[1].write_csv(tmp_path / "today.csv")
    runs.write_csv(tmp_path / "results.csv")
    words = "--history", tmp_path / "past.csv", "--early", "--bankroll", 1000, "--round-to", 1
    assert not command("card", tmp_path / "today.csv", *words, "--output", tmp_path / "bets.csv").status
    assert not command(
        "settle", tmp_path / "bets.csv", "--results", tmp_path / "results.csv", "-o", tmp_path / "ledger.csv"
    ).status
    bets = (
        pl.read_csv(tmp_path / "bets.csv")
        .filter(pl.col("stake") > 0)
        .join(runs.select("horse", "position", race="race_id"), ["race", "horse"])
    )
    row = rank_bettors(tmp_path / "ledger.csv").table.row(0, named=True)
    assert row["profit"] == pytest.approx(
        (bets["stake"] * (bets["odds"] * (bets["position"] == 1) - 1)).sum()
    )
    assert (row["clv_bets"], row["closing_weight"] > 0) == (len(bets), True)


def test_settling_by_saddle_number_with_a_dead_heat_a_non_runner_and_a_race_to_come():
    bets = {
        "date": ["2025-03-01"] * 5,
        "race": [1, 1, 1, 1, 2],
        "number": [1, 2, 3, 4, 1],
        "horse": list("ABCDE"),
    }
    bets |= {"odds": [4.0, 4.0, 4.0, 4.0, 2.0], "stake": [10, 0, 5, 10, 7]}
    day = {
        "date": ["2025-03-01"] * 4,
        "race": [1] * 4,
        "number": [1, 2, 3, 4],
        "horse": list("甲乙丙丁"),
        "position": ["1=", "1=", "NR", "3"],
    }
    settled = settle_bets(bets, day)
    # The non-runner had a quarter of the book, so 4.0 becomes 3.0.
    assert settled.table.select("result", "profit").rows() == [
        ("dead heat", 5),
        ("void", 0),
        ("lost", -10),
        ("open", None),
    ]
    assert len(settled.skipped) == 1


def test_a_card_with_several_bookmakers():
    own = {"horse": ["Kite", "Fox"], "p_win": [0.5, 0.5]}
    wide = {"horse": ["Kite", "Fox"], "Alpha": [2.5, 1.5], "Beta": [2.4, 1.55], "Days": [12, 30]}
    assert rate_card(wide).table.select("odds", "bookmaker").rows() == [(2.5, "Alpha"), (1.55, "Beta")]
    long = {
        "horse": ["Kite", "Fox"] * 2,
        "bookmaker": list("AABB"),
        "odds": [2.5, 1.5, 2.4, 1.55],
        "max_stake": [10, None, None, None],
    }
    row = rate_card(long, forecasts=own, bankroll=1000, kelly=1).table.row(0, named=True)
    assert row["odds_taken"] == pytest.approx(2.4 + 1 / row["stake"])


def test_a_card_that_is_its_own_forecast_is_not_told_to_use_it(tmp_path):
    (own := tmp_path / "own.csv").write_text("horse,odds,p_win\nAsh,2.0,0.6\nBox,3.0,0.25\nElm,5.0,0.15\n")
    summary = rate_card(own, forecasts=own).summary
    assert (summary["notes"], summary["unused_columns"]) == ([], [])


def test_a_tote_bet_with_no_dividend_stays_open():
    bets = {"date": ["2025-03-01"], "horse": ["A"], "odds": [3.5], "stake": [0], "place_odds": [1.5]}
    day = {"date": ["2025-03-01"] * 8, "race": [1] * 8, "horse": [*"ABCDEFGH"], "position": range(1, 9)}
    summary = settle_bets(bets | {"place_stake": [10]}, day, settle="final").summary
    assert (summary["open_bets"], summary["void_bets"]) == (1, 0)
    assert "dividends" in summary["notes"][0]
