"""The headings and words of a slate."""

import re
from collections.abc import Sequence

from railbird.betting.payoffs import BET_TYPES
from railbird.reading.bets.words import are_figures, are_moneylines
from railbird.reading.price_lists import NAMING
from railbird.reading.tables.roles import ColumnSample, Layout, Role
from railbird.reading.tables.table import FLAGS

_KINDS = {name.replace("_", gap): name for name in BET_TYPES for gap in ("_", " ", "-", "")}
_KINDS |= {"ew": "each_way", "e/w": "each_way"}
_KINDS |= {"single": "win", "to win": "win", "to place": "place", "to be placed": "place"}
# What a cell says of a bet's side, its kind, or both.
TERMS = {"back": "back", "lay": "lay", **_KINDS, "b": "back", "l": "lay"} | {
    phrase: f"{side} {kind}"
    for side in ("back", "lay")
    for word, kind in _KINDS.items()
    for phrase in (f"{side} {word}", f"{word} {side}")
}
# Prices that are the bettor's own, or are not for this bet.
NOT_OFFERED = "fair|true|my|rated|model|tissue|place|closing|min|minimum|worst"
# Columns of a result, which are of no use when it is read back.
_DERIVED = "edge|ev|fraction|liability|implied|shrunk|kelly|value|worst|after"


def are_terms(cells: Sequence[str]) -> bool:
    return 2 * sum(len(cell) > 1 and cell.lower() in TERMS for cell in cells) > len(cells)


def _are_flags(cells: Sequence[str]) -> bool:
    return all(cell.lower() in FLAGS for cell in cells)


def _gives_terms(column: ColumnSample) -> bool:
    return column.mentions("type|kind|wager|action|ew|e w|each way") and are_terms(column.cells)


def _gives_market(column: ColumnSample) -> bool:
    sports = re.compile(r"(?i)money ?line|spread|total|handicap|1x2|match odds|over/under|btts|prop")
    return column.mentions("type") and any(map(sports.match, column.cells))


def _gives_price(column: ColumnSample) -> bool:
    return column.heading.lower() == "lay" or (
        column.mentions("odds|price") and not column.mentions(NOT_OFFERED)
    )


def _gives_chance(column: ColumnSample) -> bool:
    return column.mentions("probability|prob|chance|win %|p win|model %|my %") and not column.mentions(
        "implied|imp|market|book|bookie|bookmaker|break even|breakeven|place|placed|top|lose|loss|shrunk"
    )


def is_derived(column: ColumnSample) -> bool:
    return column.mentions(_DERIVED)


FIELDS = (
    Role("market", [], ["market id", "market name"], resembles=_gives_market),
    *NAMING,
    Role(
        "selection",
        [],
        ["horse", "runner", "dog", "pick", "outcome", "team", "player", "name", "horse id", "bet"],
        fits=lambda cells: not are_terms(cells),
        resembles=lambda column: column.mentions("(?:horse|runner|selection) name"),
    ),
    Role("bookmaker", ["bookie", "sportsbook"], ["book", "exchange", "site"]),
    Role("lay", [], ["lay", "is lay"], fits=_are_flags),
    Role("each_way", [], ["each way", "ew"], fits=_are_flags),
    Role(
        "odds",
        ["price", "win odds", "decimal odds"],
        ["dec", "best odds", "best price", "back odds", "back price", "back", "sp", "bsp"],
        required=True,
        resembles=_gives_price,
    ),
    Role("probability", [], ["p win", "win probability", "prob", "chance", "p"], resembles=_gives_chance),
    Role("fair_odds", [], ["fair odds", "fair price", "true odds", "my odds", "my price", "rated price"]),
    Role("bet", [], ["bet", "bet type"], resembles=_gives_terms),
    Role("side", ["back lay", "back or lay"], ["b l"], resembles=_gives_terms),
    Role("p_place", ["place probability", "place chance"], ["place prob"]),
    Role("places", ["places paid"]),
    Role("place_fraction", ["place terms", "each way terms", "ew terms"], ["terms"]),
    Role("place_odds", ["place price"]),
    Role("max_stake", ["maximum stake", "max bet"], ["cap", "limit", "max", "available", "liquidity"]),
    Role("held", ["already placed", "already staked", "already on", "already bet"]),
    Role("stake", [], ["proposed", "my stake", "proposed stake"]),
    Role("place_stake"),
    Role("confidence"),
    Role("place_pool_size", ["place pool"]),
    Role(
        "pool_size",
        ["win pool", "pool total", "total pool"],
        ["pool"],
        fits=are_figures,
        resembles=lambda column: column.mentions("pool"),
    ),
    Role("player", [], ["player", "player name"]),
    Role("line", [], ["line", "handicap", "spread"], fits=lambda cells: not are_moneylines(cells)),
)
CARD = Layout(name="Railbird card", signature="horse, p_form, p_win")
LAYOUTS = (CARD,)
