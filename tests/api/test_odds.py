import polars as pl
import pytest

import railbird


def test_one_market_in_mixed_formats(command):
    rows = command("odds", "4.20", "27/10", "-105", "--method", "proportional", "--format", "json").json[
        "rows"
    ]
    assert [(row["fractional"], row["american"]) for row in rows] == [
        ("16/5", "+320"),
        ("27/10", "+270"),
        ("20/21", "-105"),
    ]
    book = 1 / 4.2 + 1 / 3.7 + 105 / 205
    assert [row["probability"] for row in rows] == pytest.approx(
        [1 / 4.2 / book, 1 / 3.7 / book, 105 / 205 / book]
    )


def test_a_lone_price_is_converted_and_not_called_certain():
    row = railbird.convert_odds(["5/2"]).table.row(0, named=True)
    assert (row["odds"], row["probability"]) == (3.5, None)


def test_a_long_decimal_price_beside_short_ones_is_no_moneyline():
    assert railbird.convert_odds(["1.5", "3", "101"]).table["odds"].to_list() == [1.5, 3, 101]


def test_a_table_of_markets(command, tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("Race;Horse;SP\n1;Ash;Evs\n;Birch;1/2\n2;Cedar;2/1\n;Dock;\n;Elm;3/1\n")
    answer = command("odds", file, "--method", "proportional", "--format", "json").json
    assert [row["probability"] for row in answer["rows"]] == [
        pytest.approx(3 / 7),
        pytest.approx(4 / 7),
        None,
        None,
        None,
    ]
    assert answer["summary"]["incomplete_markets"] == 1


def test_race_numbers_come_round_again_at_each_meeting():
    table = {"course": list("aabb"), "race": [1] * 4, "horse": list("wxyz"), "odds": [1.9] * 4}
    assert railbird.convert_odds(table).table["probability"].to_list() == pytest.approx([0.5] * 4)


def test_a_market_on_each_row():
    got = railbird.convert_odds({"Home": [1.9, 4.2], "Away": [1.9, 1.25]}, across=["Home", "Away"]).table
    assert got["probability"].to_list() == pytest.approx(
        [0.5, 0.5, *railbird.fair_probabilities([4.2, 1.25])]
    )


def test_place_chances_follow_from_the_fair_ones():
    got = railbird.convert_odds([2.5, 4, 5, 10, 20], places=3).table
    assert got["p_place"].to_numpy() == pytest.approx(railbird.place_probabilities(got["probability"]))
    assert got["p_place_plain"][0] == pytest.approx(0.891775, abs=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: railbird.convert_odds([]), "list"),
        (lambda: railbird.convert_odds([2, 0.5]), "above 1"),
        (lambda: railbird.convert_odds([2, 2], method="magic"), "one of"),
        (lambda: railbird.convert_odds([2, 2, 2], winners=2, places=2), "one winner"),
        (lambda: railbird.convert_odds({"horse": ["a", "a"], "odds": [2, 2]}), "twice"),
        (lambda: railbird.fair_probabilities([2, 2], winners=2), "every price"),
        (lambda: railbird.place_probabilities([0.4, 0.3]), "whole field"),
        (lambda: railbird.place_probabilities([0.5, 0.5], places=0), "whole number"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(railbird.InputError, match=message):
        call()


def test_markets_of_different_events_are_separate():
    prices = {"event": ["X", "X", "Y", "Y"], "market": ["Moneyline"] * 4, "odds": [1.9] * 4}
    assert railbird.convert_odds(prices).table["probability"].to_list() == pytest.approx([0.5] * 4)


@pytest.mark.parametrize("prices", ["5/2", 3.5, pl.Series([3.5]), [{"odds": 3.5}]])
def test_prices_in_any_container(prices):
    assert railbird.convert_odds(prices).table["american"].to_list() == ["+250"]


@pytest.mark.parametrize(
    ("prices", "words"), [([1.8] * 6, "pass winners"), ([3.5, 4], "a selection is missing")]
)
def test_an_unlikely_book_is_questioned(prices, words):
    assert words in " ".join(repr(railbird.convert_odds(prices)).split())


def test_a_totals_row_is_no_market():
    prices = {"market": ["R", "R", "Total"], "selection": ["A", "B", None], "odds": [1.9, 1.9, 3.8]}
    result = railbird.convert_odds(prices)
    assert (result.summary["markets"], len(result.skipped)) == (1, 1)
