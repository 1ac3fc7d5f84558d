"""Exports that do not give a bet as odds, a stake and a result. Each function works those out."""

from collections.abc import Callable
from functools import partial

import polars as pl

from railbird.betting import payoffs
from railbird.reading.bets.entries import Fault, code, is_any, reject
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.words import Status, outcomes_of
from railbird.reading.tables.table import Table

# The two lists that make up a Polymarket wallet's record, as bits.
CLOSED, CURRENT = 1, 2


def _numbers(table: Table, *roles: str) -> list[pl.Expr]:
    return [pl.lit(table.number(role, strict=False)) for role in roles]


def _lower(table: Table, role: str) -> pl.Expr:
    cells = table.cells(role, coded=True)
    return pl.lit(cells.spread(cells.filled))


def _first_of(cases: dict[Status, pl.Expr], otherwise: pl.Expr) -> pl.Expr:
    return pl.coalesce(
        *(pl.when(holds).then(code(each)) for each, holds in cases.items()), otherwise.cast(pl.UInt8)
    )


def _contracts(status: pl.Expr, price: pl.Expr, stake: pl.Expr, **more: pl.Expr) -> pl.DataFrame:
    columns = {
        "status": status,
        "odds": pl.when(price > 0, price < 1).then(1 / price),
        "stake": stake,
        **more,
    }
    rows = pl.select(each.alias(name) for name, each in columns.items())
    unpriced = pl.col("odds").is_null() | pl.col("stake").is_null()
    return reject(rows, unpriced & ~is_any(Status.CASHED_OUT, Status.FEE), Fault.BAD_CONTRACT)


def statement(plan: ReadPlan, table: Table) -> pl.DataFrame:
    """A bet spans several rows. That of its result, as "Bet Won · Against Draw", has all that matters."""
    entry = (
        table.text("result")
        .str.to_lowercase()
        .str.extract_groups(r"^bet ([\w ]*\w)\W+(?:(for|against) )?(.*)")
    )
    word, side, selection = entry.struct.unnest()
    status = pl.lit(outcomes_of(word))
    status = _first_of({Status.NOT_A_BET: (status == Status.PLACED) | word.is_null()}, status)
    return pl.select(status=status, lay=side == "against", selection=selection)


def settlements(plan: ReadPlan, table: Table, *, costs_are_totals: bool = True) -> pl.DataFrame:
    """Contracts held on each side when a market settled, with the market's outcome.

    Selling a contract is recorded as buying the other side, so the bet is on whatever is left over.
    """
    yes, no, fee, *costs = (
        each.fill_null(0) for each in _numbers(table, "yes_held", "no_held", "fee", "odds", "no_price")
    )
    yes_cost, no_cost = (
        cost * (1 if costs_are_totals else held) / plan.conventions.per_dollar
        for cost, held in zip(costs, (yes, no), strict=True)
    )
    market = _lower(table, "result")
    value = market.replace_strict({"yes": 1.0, "no": 0.0}, default=_numbers(table, "value")[0] / 100)
    cases = {
        Status.FEE: (yes + no == 0) & (fee > 0),
        Status.NOT_A_BET: yes + no == 0,
        Status.OPEN: market.is_null(),
        Status.VOID: market == "void",
        Status.UNKNOWN: value.is_null(),
        Status.CASHED_OUT: (yes == no) | ~value.is_in([0.0, 1.0]),
    }
    return _contracts(
        _first_of(cases, (yes > no) == (value == 1)),
        pl.when(yes > no).then(yes_cost / yes).otherwise(no_cost / no),
        yes_cost + no_cost,
        amount=pl.when(yes + no == 0)
        .then(0.0)
        .otherwise(yes * value + no * (1 - value) - yes_cost - no_cost),
        selection=pl.when(yes > no).then(pl.lit("yes")).otherwise(pl.lit("no")),
    )


def positions(plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Contracts bought and later closed. An exit at 0 or 1 is a result, and any other a sale."""
    how = plan.conventions
    entry, final = (each / how.per_dollar for each in _numbers(table, "odds", "exit"))
    contracts, stake, net = _numbers(table, "contracts", "stake", "profit")
    stake = pl.coalesce(contracts * entry, stake, None if "contracts" in table or "stake" in table else 1.0)
    cases = {
        Status.NOT_A_BET: (entry == 0) & (stake == 0),
        Status.CASHED_OUT: final.is_between(0, 1, "none"),
        Status.UNKNOWN: ~final.is_between(0, 1),
        Status.SETTLED: final.is_null() & (net != 0),
    }
    net = (net / how.money_per_dollar).fill_null(payoffs.profit(stake, final / entry))
    return _contracts(_first_of(cases, final.fill_null(int(Status.OPEN))), entry, stake, amount=net)


def wallet(plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Polymarket's positions. The price is today's, so only the profit shows a token was held to the end."""
    entry, final, contracts, realised, unrealised, fee = _numbers(
        table, "odds", "exit", "contracts", "profit", "unrealised", "fee"
    )
    closed = pl.lit(table.says("^closed$", "status")) | ("redeemable" not in table and "status" not in table)
    over = (
        closed | table.flag("redeemable", strict=False).fill_null(False) | table.says("^redeemable", "status")
    )
    net = pl.sum_horizontal(realised, unrealised)
    slack = 0.011 + 0.01 * contracts * entry + fee.fill_null(0)
    held = final.is_in([0.0, 1.0]) & ((net - contracts * (final - entry)).abs() <= slack)
    status = _first_of({Status.OPEN: ~over, Status.CASHED_OUT: ~held.fill_null(False)}, final.clip(0, 1))
    return _contracts(
        status, entry, contracts * entry, amount=net, part=pl.when(closed).then(CLOSED).otherwise(CURRENT)
    )


def fills(plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Each fill is a bet of its own, held to the end. A sale is a purchase of the other side."""
    assert plan.resolutions is not None
    markets = pl.select(market=_lower(table, "market_id")).join(
        plan.resolutions, "market", "left", maintain_order="left"
    )
    winner, first, first_value = (pl.lit(markets[name]) for name in ("winner", "first", "value"))
    contracts, price, paid, index = _numbers(table, "contracts", "odds", "stake", "index")
    longer, side = _lower(table, "longer").replace({"bid": "yes", "ask": "no"}), _lower(table, "side")
    outcome, sold = longer.fill_null(_lower(table, "selection")), longer.is_null() & (side == "sell")
    price = price / plan.conventions.per_dollar if "odds" in table else paid / contracts
    if plan.conventions.priced_as_yes:
        price = pl.when(outcome == "yes").then(price).otherwise(1 - price)
    binary = outcome.is_in(["yes", "no"])
    is_first = pl.coalesce(outcome == first, index == 0, pl.when(binary).then(outcome == "yes"))
    value = pl.coalesce(
        (outcome == winner).cast(pl.Float64),
        pl.when(is_first).then(first_value).when(~is_first).then(1 - first_value),
    )
    price, value = (pl.when(sold).then(1 - each).otherwise(each) for each in (price, value))
    traded = (longer.is_not_null() | side.is_in(["buy", "sell"])) & _lower(table, "bet_type").fill_null(
        "trade"
    ).eq("trade")
    cases = {
        Status.NOT_A_BET: ~traded.fill_null(False),
        Status.OPEN: winner.is_null() & first_value.is_null(),
        Status.VOID: winner == "void",
        Status.CASHED_OUT: value.is_between(0, 1, "none"),
    }
    rows = _contracts(
        _first_of(cases, value.fill_null(0)),
        price,
        contracts * price,
        amount=contracts * (value - price),
        selection=pl.when(sold).then("not " + outcome).otherwise(outcome),
    )
    return reject(rows, value.is_null() | (binary != winner.is_in(["yes", "no"])), Fault.OTHER_WINNER)


STRUCTURES: dict[str, Callable[[ReadPlan, Table], pl.DataFrame]] = {
    "statement": statement,
    "settlements": settlements,
    "holdings": partial(settlements, costs_are_totals=False),
    "positions": positions,
    "wallet": wallet,
    "fills": fills,
}
