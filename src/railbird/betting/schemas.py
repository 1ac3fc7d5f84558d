"""The tables that commands hand each other. docs/architecture.md explains each column."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NewType

import polars as pl

from railbird.betting.frames import beside
from railbird.odds.finishing import Law

# A row for each price. `market` is a key of `BET_TYPES`, and `when` is "early" or "final".
Quotes = NewType("Quotes", pl.DataFrame)
QUOTES = dict.fromkeys(("event", "selection", "market", "when", "bookmaker"), pl.String) | {
    "odds": pl.Float64,
    "available": pl.Float64,
}
# A row for each entrant. What is not known is null, so in an event with no winner nobody lost.
Outcomes = NewType("Outcomes", pl.DataFrame)
OUTCOMES = (
    {"date": pl.Date, **dict.fromkeys(("fixture", "event", "selection", "name"), pl.String)}
    | dict.fromkeys(("ran", "won", "placed", "whole"), pl.Boolean)
    | {"position": pl.Int64, "places_paid": pl.Int64, "place_dividend": pl.Float64}
)
# A row for each selection that was forecast. Money follows `p_win` and `p_place` where they are `trusted`.
Forecasts = NewType("Forecasts", pl.DataFrame)
MODELS = {name: f"p_{name}" for name in ("yours", "form", "market", "final", "combination", "published")}
FORECASTS = {"event": pl.String, "selection": pl.String, "trusted": pl.Boolean} | dict.fromkeys(
    ("p_win", "p_place", *Law._fields, "rating", *MODELS.values()), pl.Float64
)
SELECTION = ("event", "selection")
# The columns in which a table of entrants has its quotes.
PRICES = {
    "win_odds": ("win", "final"),
    "place_odds": ("place", "final"),
    "early_odds": ("win", "early"),
    "early_place_odds": ("place", "early"),
}


class TicketKind(IntEnum):
    """A ticket that was not decided at its odds."""

    # A sale, or several bets in one, of which only the return is known.
    OTHER = 1
    OPEN = 2
    FEE = 3


@dataclass(frozen=True)
class Ledger:
    """Bets, and who made them. A column of `tickets` that a history cannot fill is left out."""

    tickets: pl.DataFrame
    bettors: pl.DataFrame


LABELS = ("event", "date", "market", "selection", "description", "side", "line")


def conform(rows: pl.DataFrame, schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    """The rows with exactly these columns, of which any that they lack are null."""
    absent = {name: None for name in schema if name not in rows.columns}
    return rows.with_columns(**absent).select(pl.col(name).cast(kind) for name, kind in schema.items())


def with_prices(outcomes: pl.DataFrame, quotes: Quotes) -> pl.DataFrame:
    """Each entrant with its best price of each kind in `PRICES`, and the money "available at" each."""
    for name, (market, when) in PRICES.items():
        best = quotes.filter(market=market, when=when).group_by(SELECTION).agg(pl.max("odds", "available"))
        best = best.rename({"odds": name, "available": f"available at {name}"})
        outcomes = beside(outcomes, best, SELECTION)
    return outcomes
