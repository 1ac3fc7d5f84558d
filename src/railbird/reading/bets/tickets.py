"""One batch of a bet history, from cells to tickets, by a plan that leaves nothing to guess."""

import polars as pl

from railbird.betting import payoffs
from railbird.betting.schemas import TicketKind
from railbird.reading.bets import money, words
from railbird.reading.bets.entries import (
    AMOUNT,
    NET,
    ODDS,
    RISK,
    STAKE,
    STATUS,
    Fault,
    amend,
    code,
    is_any,
    reject,
    where,
)
from railbird.reading.bets.parlays import join_legs
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.statuses import settle_places
from railbird.reading.bets.transcribe import PICKS, check_cells, transcribe
from railbird.reading.bets.words import Status
from railbird.reading.tables.table import Table


def read_entries(plan: ReadPlan, table: Table, before: float | None = None) -> pl.DataFrame:
    """The rows as they stand, with each parlay as one. `before` is where a running total had got to."""
    rows = transcribe(plan, table)
    if not plan.conventions.profits_known:
        told = (AMOUNT > 0).cast(pl.UInt8).fill_null(code(Status.OPEN))
        rows = amend(rows, is_any(Status.SETTLED), status=told).drop("amount")
    if plan.conventions.money == "running":
        rows = rows.with_columns(before=AMOUNT.forward_fill().shift().fill_null(pl.lit(before, pl.Float64)))
    if not (plan.conventions.counted or plan.conventions.structure):
        rows = join_legs(rows, plan, table)
    return settle_places(check_cells(rows, plan, table), plan, table)


def settle_entries(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> pl.DataFrame:
    """The rows with their last `status`, their `odds` as a back, their `risk` and any `net` profit."""
    how, shifted = plan.conventions, table.overflowing()
    if money.has_money(rows) or rows["status"].is_between(Status.CASHED_OUT, Status.SYSTEM_BET).any():
        rows = money.interpret(rows, how).collect(engine="in-memory")
        plain = STATUS.le(int(Status.WON)) & money.FIT.ne_missing(money.NO_FIT)
        # Nearly every row is a plain win or loss whose money agrees, and needs no further thought.
        odd = where(rows, ~plain | pl.any_horizontal("each_way", "system", "free") | shifted)
        if odd.any():
            blank = table.blank(how.result or "result") | (how.amount == "result")
            quarter = table.filter(odd).says(words.QUARTER_LINE, "line", *PICKS)
            part = rows.with_columns(blank=blank, shifted=shifted).filter(odd).with_columns(quarter=quarter)
            part, rows = (
                money.reconcile(part, how),
                rows.with_columns(fault=pl.col("fault") if "fault" in rows else pl.lit(None, pl.UInt8)),
            )
            changed = (name for name in ("status", "fault", "net", "risk") if name in part)
            rows = rows.with_columns(
                rows[name].clone().scatter(odd.arg_true(), part[name]) for name in changed
            )
    else:
        rows = rows.with_columns(
            risk=(STAKE * how.unit).fill_null(1.0) if "stake" in rows and how.unit else 1.0
        )
        rows = reject(rows, shifted, Fault.SHIFTED)
    if rows["status"].ge(Status.PLACED).any():
        rows = reject(rows, is_any(Status.UNKNOWN), Fault.BAD_RESULT)
        rows = reject(rows, is_any(Status.PLACED, Status.SETTLED), Fault.VAGUE_RESULT)
    return rows


def ticket_columns(rows: pl.DataFrame, plan: ReadPlan) -> dict[str, pl.Expr]:
    """A ledger's columns, for tickets and open bets. `profit` is left out if the odds give it."""
    made: pl.Expr | None = None
    columns = {"odds": ODDS, "bets": pl.lit(1.0), "wins": STATUS, "staked": RISK}
    if plan.conventions.counted:
        bets, wins = pl.col("bets"), pl.col("wins")
        rate = pl.when(bets > 0).then(payoffs.profit(1, payoffs.payout(ODDS, wins / bets))).otherwise(0.0)
        in_all = pl.lit(plan.header.column("stake").mentions("total|staked|wagered|turnover|amount bet"))
        if "net" in rows:
            # The profit shows whether the stake is that of each bet or of them all.
            size = pl.when(rate.abs() > 0.01).then(NET / (rate * RISK))
            in_all = (size**2 < bets).fill_null(in_all)
        columns |= {"bets": bets, "wins": wins, "staked": pl.when(in_all).then(RISK).otherwise(RISK * bets)}
        made = columns["staked"] * rate
    elif rows["status"].gt(Status.WON).any():
        bets = (
            pl.when(STATUS.gt(int(Status.DEAD_HEAT)))
            .then(0.0)
            .otherwise(1 - is_any(Status.HALF_LOST, Status.HALF_WON) / 2)
        )
        wins = (
            pl.when(is_any(Status.DEAD_HEAT))
            .then(_share_paid(rows))
            .otherwise(bets * is_any(Status.WON, Status.HALF_WON))
        )
        kinds = {
            TicketKind.OPEN: is_any(Status.OPEN),
            TicketKind.FEE: is_any(Status.FEE),
            TicketKind.OTHER: bets == 0,
        }
        kind = pl.coalesce(pl.when(holds).then(pl.lit(each, pl.UInt8)) for each, holds in kinds.items())
        staked = pl.when(is_any(Status.OPEN, Status.FEE)).then(0.0).otherwise(RISK)
        columns |= {"odds": ODDS.fill_null(2.0), "bets": bets, "wins": wins, "staked": staked, "kind": kind}
        made = money.expected_profit(wins, bets).fill_null(0.0)
    if "net" in rows and (rows["net"].count() or rows["fee"].count()):
        stated = (
            pl.when(~is_any(Status.OPEN))
            .then(NET)
            .fill_null(money.expected_profit(STATUS) if made is None else made)
        )
        made = (
            stated - (pl.col("fee").abs() * ~is_any(Status.OPEN)).fill_null(0)
            if rows["fee"].count()
            else stated
        )
    return columns if made is None else columns | {"profit": made}


def _share_paid(rows: pl.DataFrame) -> pl.Expr:
    """The part of a dead heat's stake that won: in twelfths, which hold halves, thirds and quarters."""
    if "net" not in rows:
        return pl.lit(0.5)
    share = ((NET / RISK + 1) / ODDS * 12).round() / 12
    return pl.when(share.is_between(0, 1, "none")).then(share).otherwise(0.5)
