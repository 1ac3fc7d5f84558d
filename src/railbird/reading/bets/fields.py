"""The roles of a bet history's columns, and their usual headings in the main European languages."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from railbird.reading.bets.words import (
    are_amounts,
    are_backs_and_lays,
    are_dates,
    are_figures,
    are_moneylines,
    are_results,
    are_sides,
    are_spelt_out,
    are_terms,
)
from railbird.reading.data import listed, load
from railbird.reading.tables.roles import CURRENCIES, ColumnSample, Role, words_of

# Words that make a heading something other than the bet's own figure.
_ANOTHER_FIGURE = (
    "%|pct|percent|rate|ratio|roi|prob|probability|implied|fair|true|model|ev|expected|exp|est|estimated"
    "|potential|possible|max|min|target|running|cum|cumulative|cumul|diff|change|id|format|type|boost|if"
)
_ANOTHER_PRICE = (
    "close|closing|clv|open|opening|opp|opponent|exit|sell|current|cur|last|novig|vig|sharp|consensus|leg"
    "|home|away|draw|over|under|place|req|requested"
)


_PRICE = "odds?|price|coeff?"


def _like_closing(column: ColumnSample) -> bool:
    others = f"{_ANOTHER_FIGURE}|opp|opponent|other|home|away|draw|over|under|time"
    return column.mentions("close|closing") and column.mentions(_PRICE) and not column.mentions(others)


def _like_odds(column: ColumnSample) -> bool:
    if column.mentions(f"{_ANOTHER_FIGURE}|{_ANOTHER_PRICE}"):
        return False
    return column.mentions(_PRICE) or (column.mentions("line|ml|juice") and are_moneylines(column.cells))


def _like_result(column: ColumnSample) -> bool:
    if column.mentions(f"{_ANOTHER_FIGURE}|leg|home|away|team|game|match"):
        return False
    return column.mentions("(?:bet|pick) (?:win|won|hit|correct)") or are_spelt_out(column.cells)


def _like_stake(column: ColumnSample) -> bool:
    return column.mentions("stake|staked|wagered|risked|units bet") and not column.mentions(_ANOTHER_FIGURE)


def _like_bettor(column: ColumnSample) -> bool:
    if words_of(column.heading) == "account":
        # Numbered accounts are a bookmaker's customers, and named ones are a bettor's bookmakers.
        return len(set(column.cells)) > 1 and all(re.fullmatch(r"\D{0,5}\d+", cell) for cell in column.cells)
    return column.mentions(
        "(?:bettor|tipster|punter|participant|customer) (?:\\w*name|id|handle|alias|email)"
    )


def _like_profit(column: ColumnSample) -> bool:
    """Sheets often hold the profits of other staking plans too, so every word must be a harmless one."""
    profit = "profit|pnl|p l|pl|plus minus"
    harmless = "loss|net|bet|actual|realized|realised|amount|units?|u|pts|points|in|after|fees|commission"
    word = f"(?:{profit}|{harmless}|{CURRENCIES})"
    return column.mentions(profit) and bool(re.fullmatch(f"{word}(?: {word})*", words_of(column.heading)))


def _says(words: str) -> Callable[[ColumnSample], bool]:
    """Whether a heading is one of these words, said of the bet."""
    return lambda column: bool(re.fullmatch(f"(?:bet|wager|ticket|my) (?:{words})", words_of(column.heading)))


def _in_money(column: ColumnSample) -> bool:
    return not column.mentions("%|u|units?|pts|points")


def _unconverted(column: ColumnSample) -> bool:
    return not column.mentions(CURRENCIES)


def _are_words(cells: Sequence[str]) -> bool:
    return not are_figures(cells)


# What a column must hold, or its heading resemble, to play a role.
_TESTS: dict[str, dict[str, Any]] = {
    "odds": {
        "required": True,
        "fits": are_figures,
        "resembles": _like_odds,
        "prefers": [lambda column: column.mentions("decimal|dec"), lambda column: not column.mentions("%")],
    },
    "result": {"fits": are_results, "resembles": _like_result, "prefers": [lambda c: are_spelt_out(c.cells)]},
    "bettor": {"resembles": _like_bettor},
    "stake": {"fits": are_amounts, "resembles": _like_stake, "prefers": [_in_money, _unconverted]},
    "profit": {
        "fits": are_amounts,
        "resembles": _like_profit,
        "prefers": [_in_money, lambda column: column.mentions("net"), _unconverted],
        "unless": "%",
    },
    "returns": {"fits": are_figures, "resembles": _says("returns?|payout|winnings"), "unless": "%"},
    **{role: {"resembles": _says(role)} for role in ("event", "market", "selection")},
    "side": {"fits": are_sides, "resembles": lambda column: are_backs_and_lays(column.cells)},
    "closing_odds": {"fits": are_figures, "resembles": _like_closing},
    # A commission with few values is a rate, and not money.
    "fee": {"fits": lambda cells: are_figures(cells) and len(set(cells)) > 5, "unless": "%|rate"},
    "date": {"fits": are_dates},
    "settled": {"fits": lambda cells: not are_dates(cells)},
    "terms": {"resembles": lambda column: are_terms(column.cells)},
    **{role: {"fits": are_figures} for role in ("position", "to_win", "contracts", "bets", "closing_line")},
    **{role: {"fits": _are_words} for role in ("lay", "back")},
}
_HEADINGS = load("bet_headings")
FIELDS = tuple(
    Role(role, listed(_HEADINGS["names"].get(role, "")), listed(fallbacks), **_TESTS.get(role, {}))
    for role, fallbacks in _HEADINGS["fallbacks"].items()
)
WON, TIPSTER, RACING, LABELS_ONLY = (
    listed(_HEADINGS["signs"][sign]) for sign in ("won", "tipster", "racing", "labels")
)
