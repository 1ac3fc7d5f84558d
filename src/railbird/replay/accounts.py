"""What became of the money, beside what was predicted."""

from typing import TypedDict, cast

import numpy as np
import polars as pl

from railbird.betting.schemas import Ledger, TicketKind
from railbird.betting.statements import as_statement, closing_prices
from railbird.replay.bankroll import Play
from railbird.replay.intervals import ratio, return_on_stakes
from railbird.replay.offers import chance_of_offer

# Where a match has several markets, the match is the event.
_NAMED = {
    "event": pl.col("fixture"),
    "market": pl.when(pl.col("event") == pl.col("fixture"))
    .then("market")
    .otherwise(pl.col("event").str.strip_prefix(pl.col("fixture")).str.strip_chars(": ")),
}


class Account(TypedDict):
    """EV and LP are means over the days with a bet, as shares of each day's opening bankroll."""

    strategy: str
    bankroll_end: float
    bets: int
    void_bets: int
    betting_days: int
    staked: float
    profit: float
    worst_drawdown: float
    predicted_ev: float | None
    predicted_lp: float | None
    roi: float | None
    roi_low: float | None
    roi_high: float | None
    # The mean of odds × the final prices' fair chance - 1, where bets are chosen at early ones.
    clv: float | None
    clv_low: float | None
    clv_high: float | None
    actual_ev: float | None
    actual_ev_low: float | None
    actual_ev_high: float | None
    actual_lp: float | None
    actual_lp_low: float | None
    actual_lp_high: float | None


def path(play: Play, dates: pl.Series, bankroll: float) -> pl.DataFrame:
    """The bankroll at the close of every day, and how far that is below its peak."""
    closing = bankroll + pl.col("profit").fill_null(0).cum_sum()
    peak = pl.col("bankroll").cum_max().clip(bankroll)
    return (
        dates.to_frame("date")
        .join(play.days, on="date", how="left", maintain_order="left")
        .select("date", bankroll=closing.clip(0))
        .with_columns(drawdown=1 - pl.col("bankroll") / peak)
    )


def account(strategy: str, play: Play, path: pl.DataFrame) -> Account:
    settled, days = play.bets.drop_nulls("payout"), play.days
    returned, each = pl.col("profit") / pl.col("opening"), pl.lit(1.0)
    # A day that loses everything has no logarithm.
    growth = ratio(days, returned.clip(-1 + 1e-12).log1p(), each).named("actual_lp")
    predicted = days.select(predicted_ev=pl.mean("ev"), predicted_lp=pl.mean("log_growth").exp() - 1)
    totals = {
        "strategy": strategy,
        "bankroll_end": path["bankroll"][-1],
        "bets": len(settled),
        "void_bets": len(play.bets) - len(settled),
        "betting_days": len(days),
        **settled.select(staked=pl.sum("stake"), profit=pl.sum("profit")).row(0, named=True),
        "worst_drawdown": path["drawdown"].max(),
        **return_on_stakes(settled).named("roi"),
        **ratio(settled.drop_nulls("closing"), pl.col("odds") * pl.col("closing") - 1, each).named("clv"),
        **predicted.row(0, named=True),
        **ratio(days, returned, each, bounds=(-1, np.inf)).named("actual_ev"),
        **{name: None if log is None else float(np.expm1(log)) for name, log in growth.items()},
    }
    return cast(Account, totals)


def statement(play: Play, bettor: str, *, with_closing: bool) -> pl.DataFrame:
    """The bets as a person would list them, which is the form in which they are saved."""
    rows = play.bets.with_columns(
        bettor=pl.lit(bettor), selection="name", probability=chance_of_offer(), **_NAMED
    )
    return as_statement(rows, with_closing=with_closing)


def ledger(play: Play, bettor: str, *, with_closing: bool) -> Ledger:
    each_way = pl.col("market") == "each_way"
    decided = play.bets.filter((pl.col("payout") != 1) | (each_way & pl.col("payout").is_not_null()))
    tickets = decided.select(
        "date",
        "selection",
        "odds",
        "profit",
        **_NAMED,
        **(closing_prices() if with_closing else {}),
        bettor=pl.lit(0, pl.UInt32),
        bets=1.0 - each_way,
        wins=~each_way * pl.col("payout") / pl.col("odds"),
        staked="stake",
        kind=pl.when(each_way).then(pl.lit(TicketKind.OTHER, pl.UInt8)),
    )
    return Ledger(tickets, pl.DataFrame({"bettor": [bettor], "unreadable": [0], "incomplete": [False]}))
