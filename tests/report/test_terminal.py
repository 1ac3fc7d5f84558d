from rich.cells import cell_len

import railbird
from railbird.report.terminal import render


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
