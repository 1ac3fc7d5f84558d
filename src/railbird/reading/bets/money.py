"""Stakes and profits. A heading does not say whether an amount includes the stake, so the amounts must."""

import polars as pl

from railbird.betting import payoffs
from railbird.reading import limits
from railbird.reading.bets import words
from railbird.reading.bets.entries import OUTCOME, Entries, code, is_any
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.statuses import result_is_money, result_is_unowned
from railbird.reading.bets.words import Status

ODDS, STAKE, AMOUNT, RISK, NET, LAY = map(pl.col, ("odds", "stake", "amount", "risk", "net", "lay"))
DECIDED = OUTCOME.le(int(Status.WON))
# What a bet that was won or lost makes at its odds.
EXPECTED = payoffs.profit(RISK, payoffs.payout(ODDS, OUTCOME))
# A win may pay this much less than its price, after commission.
COMMISSION = 0.12


def near(amount: pl.Expr, expected: pl.Expr, short: float = 0.0) -> pl.Expr:
    """Whether an amount is what was expected, but for rounding and a share that it may fall short by."""
    slack = 0.011 + 0.015 * expected.abs()
    return amount.is_between(expected - slack - short * expected.abs(), expected + slack)


def amount_role(entries: Entries) -> str | None:
    """The column that says what came of the stake: the profit, unless the returns are far more complete."""
    table = entries.table
    filled = {role: len(table) - table.blank(role).sum() for role in ("profit", "returns") if role in table}
    role = next((role for role, rows in filled.items() if 2 * rows > max(filled.values())), None)
    return role or ("result" if result_is_money(table) else None)


def read_money(entries: Entries) -> None:
    """The `stake`, and the `amount` that came of it."""
    table = entries.table
    for column, role in (("stake", "stake"), ("liability", "liability"), ("amount", amount_role(entries))):
        if role is not None and role in table and column not in entries and not table.blank(role).all():
            after = words.AFTER_STAKE if role == "stake" else None
            entries.set(**{column: table.number(role, strict=False, ignoring=after)})
    if "stake" in entries and not entries.get(STAKE > 0).any():
        # A statement shows stakes as money going out, and a tip sheet may have none but zeros.
        if entries.get(STAKE < 0).any():
            entries.set(stake=-STAKE)
        elif entries.get(STAKE == 0).any():
            entries.frame = entries.frame.drop("stake")


def check_money(entries: Entries) -> None:
    table = entries.table
    for column, role in (("stake", "stake"), ("amount", amount_role(entries))):
        if role is not None and role in table and column in entries:
            entries.leave_out(
                entries.frame[column].is_null() & ~table.blank(role), role, "must be a number. Correct it."
            )
    if "stake" in entries:
        entries.leave_out(STAKE < 0, "stake", "must be 0 or more. Correct it.")


def pays_like(entries: Entries, odds: pl.Series) -> bool:
    """Whether most winning amounts are what these odds would pay, with or without the stake."""
    if "stake" in entries and "to_win" in entries.table:
        amount = pl.lit(entries.table.number("to_win", strict=False))
        paid = amount > 0
    elif "stake" in entries and "amount" in entries:
        amount, paid = AMOUNT, is_any(Status.WON, Status.SETTLED) & (AMOUNT > 0)
    else:
        return False
    fits = near(amount, STAKE * odds, COMMISSION) | near(amount, STAKE * (odds - 1), COMMISSION)
    return mostly(entries, paid, fits)


def mostly(entries: Entries, among: pl.Expr, holds: pl.Expr) -> bool:
    return 2 * entries.count(among & holds) > entries.count(among)


def _vote(entries: Entries, role: str, question: str, yes: pl.Expr, no: pl.Expr, default: bool) -> bool:
    """What most rows show, remembered for the file's later batches."""
    lead = entries.count(yes & ~no) - entries.count(no & ~yes)
    answer = entries.table.decide(role, question, [lead > 0] if lead else [])
    return default if answer is None else answer


def turn_lays(entries: Entries) -> None:
    """Make each lay the back of the other side, and set every bet's `risk`."""
    stake = STAKE.fill_null(1.0) if "stake" in entries else pl.lit(1.0)
    if "liability" in entries and "stake" not in entries:
        stake = pl.col("liability").abs().replace(0, None).fill_null(1.0)
    if "lay" not in entries:
        entries.set(risk=stake)
        return
    platform = platform_of(entries.table)
    selections, liability = (
        platform.reading.get(key, False) for key in ("result_is_selections", "stake_is_liability")
    )
    selections |= "position" in entries.table and "result" not in entries.table
    liability |= entries.table.header.column("stake").mentions("risk|risked")
    selections |= entries.table.header.column("result").mentions("selection|horse|runner")
    if "amount" in entries:
        won, lost = LAY & is_any(Status.WON), LAY & is_any(Status.LOST)
        agrees, differs = (
            (won & (AMOUNT > 0)) | (lost & (AMOUNT <= 0)),
            (won & (AMOUNT <= 0)) | (lost & (AMOUNT > 0)),
        )
        if entries.get(AMOUNT <= 0).any():
            selections = _vote(entries, "result", "selection's", differs, agrees, selections)
        as_liability = near(AMOUNT, -stake) | near(AMOUNT, stake / (ODDS - 1), COMMISSION)
        as_backers = near(AMOUNT, -stake * (ODDS - 1)) | near(AMOUNT, stake, COMMISSION)
        liability = _vote(entries, "stake", "liability", LAY & as_liability, LAY & as_backers, liability)
    elif not selections and result_is_unowned(entries.table):
        entries.notes.append("A lay's result was read as the bet's own, not as the selection's.")
    if selections:
        # Lost and won, and their halves, differ in the last bit.
        entries.set(
            outcome=pl.when(LAY, OUTCOME.le(int(Status.HALF_WON)))
            .then(OUTCOME.xor(code(Status.WON)))
            .otherwise(OUTCOME)
        )
    at_risk = stake if liability or "stake" not in entries else stake * payoffs.liability(ODDS)
    if "liability" in entries:
        at_risk = pl.col("liability").abs().replace(0, None).fill_null(at_risk)
    entries.set(risk=pl.when(LAY).then(at_risk).otherwise(stake), odds=as_back(ODDS))


def as_back(odds: pl.Expr) -> pl.Expr:
    return pl.when(LAY).then(payoffs.lay_as_back(odds)).otherwise(odds)


def net_profits(entries: Entries) -> None:
    """The file's own `net` profit, where it has one."""
    if "amount" in entries and "net" not in entries:
        role = amount_role(entries) or "profit"
        _undo_running_total(entries, role)
        _net_of_amounts(entries, role)
    if "cashed_for" in entries:
        cashed = pl.when(is_any(Status.CASHED_OUT)).then(pl.col("cashed_for") - RISK)
        entries.set(net=NET.fill_null(cashed) if "net" in entries else cashed)


def _undo_running_total(entries: Entries, role: str) -> None:
    """A column whose steps are the bets' profits is their running total."""
    first = Entries(entries.table, entries.frame.head(limits.HEAD_ROWS))
    step = AMOUNT - AMOUNT.forward_fill().shift()
    stepped = DECIDED & step.is_not_null()
    steps_fit = first.count(stepped) > 1 and mostly(first, stepped, near(step, EXPECTED, COMMISSION))
    running = steps_fit and not mostly(first, stepped, near(AMOUNT, EXPECTED, COMMISSION))
    if entries.table.decide(role, "running total", [running]):
        entries.set(amount=step)
        entries.note(role, "was read as a running total.")


def _net_of_amounts(entries: Entries, role: str) -> None:
    signed = entries.table.has_shown(role, "signed", entries.get(AMOUNT < 0).any())
    like_returns = role == "returns" and not signed
    paid = is_any(Status.WON, Status.SETTLED) & (AMOUNT > 0)
    with_stake, without = near(AMOUNT, RISK * ODDS), near(AMOUNT, RISK * (ODDS - 1), COMMISSION / 2)
    if signed and role == "profit":
        # A boost may equal the stake, so it takes most winners, and several, to overrule the heading.
        with_stake, without = with_stake & (entries.count(paid & with_stake) > 1), ~with_stake
    gross = _vote(entries, role, "gross", paid & with_stake, paid & without, like_returns)
    unsure, lost = is_any(Status.SETTLED), is_any(Status.LOST, Status.HALF_LOST)
    if like_returns and "stake" not in entries and not entries.count(paid & (with_stake | without)):
        # Returns on unknown stakes give no profit, though they still tell a win from a loss.
        told = (AMOUNT > 0).cast(pl.UInt8).fill_null(code(Status.OPEN))
        entries.set(outcome=pl.when(unsure).then(told).otherwise(OUTCOME))
        return
    if gross and role == "profit":
        entries.note(role, "includes the stake on winning bets, so the stake was taken off.")
    if "stake" in entries and entries.frame["stake"].has_nulls():
        # A stake that is left blank among others can be worked back from what it won or lost.
        won = pl.when(is_any(Status.WON), AMOUNT > 0).then(AMOUNT / (ODDS if gross else ODDS - 1))
        implied = pl.when(is_any(Status.LOST), AMOUNT < 0).then(-AMOUNT).otherwise(won)
        entries.set(risk=pl.when(STAKE.is_null()).then(implied).fill_null(RISK))
    net = pl.when(AMOUNT >= 0).then(AMOUNT - RISK).otherwise(AMOUNT) if gross else AMOUNT
    if not signed:
        # Such a column shows a loss as 0, as its size or as what might have been won.
        net = pl.when(lost).then(None).when(unsure & (AMOUNT == 0)).then(-RISK).otherwise(net)
    entries.set(net=net)
    if signed and "bets" not in entries:
        clash = (is_any(Status.WON) & (NET < 0) & near(NET, -RISK)) | (lost & (NET > 0))
        entries.leave_out(clash, role, "contradicts the result. Correct one of them.")
