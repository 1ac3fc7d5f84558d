import pytest
from rich.cells import cell_len

import railbird
from railbird.report.terminal import render
from railbird.report.view import view_of


def prices(names):
    return railbird.convert_odds(
        {"market": ["m"] * len(names), "selection": names, "odds": [1.9] * len(names)}, places=2
    )


def test_long_and_wide_names_are_cut_to_fit():
    text = render(prices(["綫路明星" * 20, "x" * 200, "short"]))
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "x…" in text


def test_names_cannot_command_the_terminal():
    text = render(prices(["\x1b[2Ja", "b\u202ec", "[bold]d[/]"]), width=120)
    assert "\x1b" not in text
    assert "\u202e" not in text
    assert "[bold]d[/]" in text


def test_a_long_table_says_what_it_leaves_out():
    assert "and 7 more rows" in render(prices(list("abcdefghij")), top=3)


def test_the_answer_comes_first_and_further_tables_wait_to_be_asked_for(command, examples):
    brief, whole = (command("bettors", examples / "bets.csv", *more).out for more in ([], ["--details"]))
    assert brief.startswith("Priya has an edge")
    assert brief.count("\n─") == 1 < whole.count("\n─")


def test_an_answer_that_would_scroll_away_comes_again():
    *_, last = blocks = render(prices(list("abcdefghij")), screen_lines=8).split("\n\n")
    assert last == blocks[0]


def test_no_bet_on_a_card_asks_for_more_than_its_price(examples):
    card = railbird.rate_card(examples / "today.csv", examples / "results.csv.gz", bankroll=1000)
    bets = view_of(card).sections[0].rows
    assert bets["stake"].sum() == pytest.approx(card.summary["stakes"]["outlay"])
    assert (bets["lowest"] <= bets["odds"]).all()
    assert bets.filter(bets["edge"] < -0.01)["bet"].str.contains("hedge").all()
