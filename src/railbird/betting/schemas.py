"""The tables that commands hand each other. docs/architecture.md explains each column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NewType

import polars as pl

# A row for each price. `market` is a key of `BET_TYPES`, and `when` is "early" or "final".
Quotes = NewType("Quotes", pl.DataFrame)
QUOTES = dict.fromkeys(("event", "selection", "market", "when", "bookmaker"), pl.String) | {
    "odds": pl.Float64,
    "available": pl.Float64,
}
# A row for each entrant. What is not known is null, so in an event with no winner nobody lost.
Outcomes = NewType("Outcomes", pl.DataFrame)
OUTCOMES = (
    {"date": pl.Date, "event": pl.String, "selection": pl.String, "name": pl.String}
    | dict.fromkeys(("ran", "won", "placed"), pl.Boolean)
    | {"position": pl.Int64, "places_paid": pl.Int64, "place_dividend": pl.Float64}
)
# A row for each selection that was forecast. Money follows `p_win` and `p_place` where they are `trusted`.
Forecasts = NewType("Forecasts", pl.DataFrame)
MODELS = {name: f"p_{name}" for name in ("yours", "form", "market", "combination", "published")}
FORECASTS = {"event": pl.String, "selection": pl.String, "trusted": pl.Boolean} | dict.fromkeys(
    ("p_win", "p_place", "second_discount", "third_discount", "rating", *MODELS.values()), pl.Float64
)
SELECTION = ("event", "selection")


@dataclass(frozen=True)
class Ledger:
    """Settled bets, and who made them.

    `tickets` has `bettor` (a row of `bettors`), `odds` as a back, `bets` and `wins` (the shares of the stake
    that were decided and that won, or counts), `staked`, and where they are known, `profit`, `closing_odds`
    and the `LABELS`. `bettors` has each one's name as `bettor`, and their count of `unreadable` bets.
    """

    tickets: pl.DataFrame
    bettors: pl.DataFrame


LABELS = ("event", "date", "market", "selection", "side", "line")


def conform(rows: pl.DataFrame, schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    """The rows with exactly these columns, of which any that they lack are null."""
    absent = {name: None for name in schema if name not in rows.columns}
    return rows.with_columns(**absent).select(pl.col(name).cast(kind) for name, kind in schema.items())


def with_prices(outcomes: pl.DataFrame, quotes: Quotes) -> pl.DataFrame:
    """Each entrant with its best final `win_odds` and `place_odds`."""
    for market in ("win", "place"):
        best = quotes.filter(market=market, when="final").group_by(SELECTION).agg(pl.max("odds"))
        outcomes = outcomes.join(
            best.rename({"odds": f"{market}_odds"}), SELECTION, "left", maintain_order="left"
        )
    return outcomes
