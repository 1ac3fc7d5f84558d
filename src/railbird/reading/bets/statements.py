"""Exports that do not give a bet as odds, a stake and a result. Each function works those out."""

from collections.abc import Callable
from functools import partial

import polars as pl

from railbird.reading.bets.words import Status, outcomes_of
from railbird.reading.tables.table import Table


def _outcome(outcome: pl.Expr) -> pl.Expr:
    return outcome.cast(pl.UInt8).alias("outcome")


def smarkets(table: Table, per_dollar: int) -> pl.DataFrame:
    """A bet spans several rows. That of its result, as "Bet Won · Against Draw", has all that matters."""
    entry = (
        table.text("result")
        .str.to_lowercase()
        .str.extract_groups(r"^bet ([\w ]*\w)\W+(?:(for|against) )?(.*)")
    )
    word, side, selection = entry.struct.unnest()
    outcome = outcomes_of(word)
    return pl.select(
        _outcome(
            pl.when(word.is_null() | (outcome == Status.PLACED)).then(Status.NOT_A_BET).otherwise(outcome)
        ),
        lay=(side == "against").fill_null(False),
        selection=selection,
    )


def settlements(table: Table, per_dollar: int, *, costs_are_totals: bool = True) -> pl.DataFrame:
    """Contracts held on each side when a market settled, with the market's outcome.

    Selling a contract is recorded as buying the other side, so the bet is on whatever is left over.
    """
    held = pl.DataFrame(
        table.number(role, strict=False) for role in ("yes_held", "no_held", "odds", "no_price")
    )
    yes, no = pl.col("yes_held"), pl.col("no_held")
    yes_cost, no_cost = (
        (pl.col(price) * (1 if costs_are_totals else count) / per_dollar).fill_null(
            pl.when(count == 0).then(0)
        )
        for price, count in (("odds", yes), ("no_price", no))
    )
    market = pl.lit(table.text("result").str.to_lowercase())
    return held.with_columns(yes.fill_null(0), no.fill_null(0)).select(
        _outcome(
            pl.when(yes + no == 0)
            .then(Status.NOT_A_BET)
            .when(market.is_null())
            .then(Status.OPEN)
            .when(market == "void")
            .then(Status.VOID)
            .when(~market.is_in(["yes", "no"]))
            .then(Status.UNKNOWN)
            .when(yes == no)
            .then(Status.CASHED_OUT)
            .otherwise((yes > no) == (market == "yes"))
        ),
        odds=pl.when(yes > no).then(yes / yes_cost).otherwise(no / no_cost),
        stake=yes_cost + no_cost,
        net=pl.when(market == "yes").then(yes).otherwise(no) - yes_cost - no_cost,
        selection=pl.when(yes > no).then(pl.lit("yes")).otherwise(pl.lit("no")),
    )


def positions(table: Table, per_dollar: int) -> pl.DataFrame:
    """Contracts bought at one price and closed at another. Only those held to the end are won or lost."""
    closed = pl.DataFrame(
        table.number(role, strict=False) for role in ("odds", "exit", "contracts", "profit")
    )
    entry, final, net = (pl.col(role) / per_dollar for role in ("odds", "exit", "profit"))
    contracts = pl.col("contracts")
    # Fees move the profit by a few cents a contract. A sale before the end moves it by more.
    held = final.is_in([0.0, 1.0]) & ((net - contracts * (final - entry)).abs() <= 0.04 * contracts + 0.02)
    return closed.select(
        _outcome(
            pl.when(final.is_null()).then(Status.OPEN).when(held).then(final).otherwise(Status.CASHED_OUT)
        ),
        odds=1 / entry,
        stake=contracts * entry,
        net=net,
    )


STRUCTURES: dict[str, Callable[[Table, int], pl.DataFrame]] = {
    "statement": smarkets,
    "settlements": settlements,
    "holdings": partial(settlements, costs_are_totals=False),
    "positions": positions,
}
