"""What the money adds to each result, and the weights and profit with which a bet is counted."""

import polars as pl

from railbird.betting import payoffs
from railbird.reading.bets import words
from railbird.reading.bets.entries import IN_PLAY, OUTCOME, Entries, is_any
from railbird.reading.bets.money import (
    AMOUNT,
    COMMISSION,
    DECIDED,
    EXPECTED,
    NET,
    ODDS,
    RISK,
    STAKE,
    amount_role,
    mostly,
    near,
)
from railbird.reading.bets.words import Status

_WINNINGS = payoffs.profit(RISK, ODDS)


def settle_by_money(entries: Entries, role: str | None) -> None:
    """Give a result to rows that have none, where the profit is that of exactly one."""
    unsure = is_any(Status.SETTLED)
    if not entries.get(unsure).any():
        return
    if "net" in entries:
        unstaked = STAKE.is_null() if "stake" in entries else pl.lit(True)
        shown = {
            Status.OPEN: NET.is_null() & (amount_role(entries) == "result" or entries.table.blank("result")),
            Status.VOID: NET == 0,
            Status.WON: (NET > 0) & (unstaked | near(NET, _WINNINGS, COMMISSION)),
            Status.LOST: (NET < 0) & (unstaked | near(NET, -RISK)),
            Status.HALF_WON: near(NET, _WINNINGS / 2),
            Status.HALF_LOST: near(NET, -RISK / 2),
        }
        for outcome, holds in shown.items():
            entries.mark(unsure & holds, outcome)
        problem = "is not what a win or a loss would pay at these odds. Give the row a result."
        entries.leave_out(unsure & NET.is_not_null(), amount_role(entries), problem)
    problem = "does not say whether the bet won. Write won, lost, void or open."
    entries.leave_out(unsure, role or "result", problem)


def settle_cash_outs(entries: Entries) -> None:
    """A cash-out counts in profit only, so it needs an amount and no price."""
    cashed = is_any(Status.CASHED_OUT)
    if entries.get(cashed).any():
        unpaid = cashed & NET.is_null() if "net" in entries else cashed
        entries.leave_out(unpaid, None, "cashed out for an amount that is not given.", Status.NOT_A_BET)
        entries.set(odds=pl.when(IN_PLAY).then(ODDS.fill_null(2.0)), risk=RISK.fill_null(0.0))


def find_halves(entries: Entries) -> None:
    """On a quarter line, a win or a loss of half the usual amount is half a result."""
    if "net" not in entries or "stake" not in entries:
        return
    halved = entries.get(DECIDED & (NET / EXPECTED).is_between(0.49, 0.51))
    if halved.any():
        halved = halved & entries.says(words.QUARTER_LINE, "line", "selection", "market")
        entries.mark(is_any(Status.WON) & halved, Status.HALF_WON)
        entries.mark(is_any(Status.LOST) & halved, Status.HALF_LOST)


def settle_free_bets(entries: Entries) -> None:
    """A free bet is as much evidence as any other, but risks nothing and returns no stake."""
    table = entries.table
    free = entries.says(words.FREE_BET, "bet_type", "stake")
    if "free_bet" in table:
        free = free | table.flag("free_bet", strict=False).fill_null(False)
    if not free.any():
        return
    net = NET if "net" in entries else pl.lit(None, pl.Float64)
    stated = AMOUNT if "amount" in entries and "stake" in entries else net
    won, lost = is_any(Status.WON) & free, is_any(Status.LOST) & free
    net = (
        pl.when(won)
        .then(stated.fill_null(_WINNINGS))
        .when(lost)
        .then(stated.clip(upper_bound=0).fill_null(0.0))
        .otherwise(net)
    )
    entries.set(net=net, risk=pl.when(won | lost).then(0.0).otherwise(RISK))


def note_mismatch(entries: Entries) -> None:
    """Profits in money beside stakes in units, or beside none, make a nonsense of the return on stakes."""
    if "net" not in entries or (role := amount_role(entries)) is None:
        return
    if mostly(entries, DECIDED & NET.is_not_null() & (RISK > 0), ~near(NET, EXPECTED, COMMISSION)):
        stakes = "these stakes" if "stake" in entries else "a stake of 1"
        entries.note(role, f"is not what {stakes} would win at these odds, so ROI may mislead.")


def list_unlabelled(entries: Entries) -> None:
    """A formula may show a profit for a bet that is still open, or the result may have been forgotten."""
    if "net" in entries and "result" in entries.table and amount_role(entries) == "profit":
        unlabelled = entries.get(is_any(Status.OPEN) & (NET != 0))
        if unlabelled.any():
            unlabelled = unlabelled & entries.table.blank("result")
            entries.mark(unlabelled, Status.UNKNOWN)
            entries.leave_out(
                unlabelled, "profit", "has no result beside it, so the bet was taken as open.", Status.OPEN
            )


def weigh_bets(entries: Entries) -> list[pl.Expr]:
    """The `bets`, `wins`, `staked` and `profit` of settled rows.

    `profit` is left out where `with_profit` would give it.
    """
    staked = RISK
    profit: pl.Expr | None
    if "bets" in entries:
        bets, wins = pl.col("bets"), pl.col("wins")
        if not entries.table.header.column("stake").mentions("total|staked|wagered|turnover"):
            staked = RISK * bets
        profit = (
            pl.when(bets > 0).then(payoffs.profit(staked, payoffs.payout(ODDS, wins / bets))).otherwise(0.0)
        )
    elif not entries.get(OUTCOME.is_between(int(Status.HALF_LOST), int(Status.CASHED_OUT))).any():
        bets, wins, profit = pl.lit(1.0), OUTCOME, None
    else:
        halved, cashed = is_any(Status.HALF_LOST, Status.HALF_WON), is_any(Status.CASHED_OUT)
        bets = pl.when(cashed).then(0.0).when(halved).then(0.5).otherwise(1.0)
        won = is_any(Status.WON, Status.HALF_WON)
        wins = (
            pl.when(won).then(bets).when(is_any(Status.DEAD_HEAT)).then(_share_paid(entries)).otherwise(0.0)
        )
        profit = payoffs.profit(RISK, payoffs.payout(ODDS, wins, refunded=1 - bets))
    if "net" in entries:
        profit = NET if profit is None else NET.fill_null(profit)
    figures = {"bets": bets, "wins": wins, "staked": staked, "profit": profit}
    return [figure.alias(name) for name, figure in figures.items() if figure is not None]


def _share_paid(entries: Entries) -> pl.Expr:
    """The part of a dead heat's stake that won: in twelfths, which hold halves, thirds and quarters."""
    if "net" not in entries:
        return pl.lit(0.5)
    share = ((NET / RISK + 1) / ODDS * 12).round() / 12
    return pl.when(share.is_between(0, 1, "none")).then(share).otherwise(0.5)
