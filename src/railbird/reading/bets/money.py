"""Stakes and profits. A heading does not say whether an amount includes the stake, so the amounts must."""

import polars as pl

from railbird.reading.bets.entries import OUTCOME, Entries, code, is_any
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.results import result_is_money, result_is_unowned
from railbird.reading.bets.words import Outcome
from railbird.reading.headings import plain

ODDS, STAKE, AMOUNT, RISK, NET, LAY = map(pl.col, ("odds", "stake", "amount", "risk", "net", "lay"))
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
            entries.set(**{column: table.number(role, strict=False)})
    if "stake" in entries and not entries.get(STAKE > 0).any():
        # A statement shows stakes as money going out, and a tip sheet may have none but zeros.
        entries.frame = (
            entries.frame.with_columns(-STAKE)
            if entries.get(STAKE < 0).any()
            else entries.frame.drop("stake")
        )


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
    if "stake" not in entries or "amount" not in entries:
        return False
    paid = is_any(Outcome.WON, Outcome.SETTLED) & (AMOUNT > 0)
    fits = near(AMOUNT, STAKE * odds, COMMISSION) | near(AMOUNT, STAKE * (odds - 1), COMMISSION)
    return 2 * entries.count(paid & fits) > entries.count(paid)


def _vote(entries: Entries, role: str, question: str, yes: pl.Expr, no: pl.Expr, default: bool) -> bool:
    """What most rows show, remembered for the file's later batches."""
    lead = entries.count(yes & ~no) - entries.count(no & ~yes)
    answer = entries.table.decide(role, question, [lead > 0] if lead else [])
    return default if answer is None else answer


def turn_lays(entries: Entries) -> None:
    """Make each lay the back of the other side, and set every bet's `risk`."""
    stake = STAKE.fill_null(1.0) if "stake" in entries else pl.lit(1.0)
    if "lay" not in entries:
        entries.set(risk=stake)
        return
    platform = platform_of(entries.table)
    selections, liability = platform.result_is_selections, platform.stake_is_liability
    if "amount" in entries:
        won, lost = LAY & is_any(Outcome.WON), LAY & is_any(Outcome.LOST)
        agrees, differs = (
            (won & (AMOUNT > 0)) | (lost & (AMOUNT <= 0)),
            (won & (AMOUNT <= 0)) | (lost & (AMOUNT > 0)),
        )
        if entries.get(AMOUNT <= 0).any():
            selections = _vote(entries, "result", "selection's", differs, agrees, selections)
        as_liability = near(AMOUNT, -stake) | near(AMOUNT, stake / (ODDS - 1), COMMISSION)
        as_backers = near(AMOUNT, -stake * (ODDS - 1)) | near(AMOUNT, stake, COMMISSION)
        liability = _vote(entries, "stake", "liability", LAY & as_liability, LAY & as_backers, liability)
    elif not selections and result_is_unowned(entries):
        entries.notes.append("A lay's result was read as the bet's own, not as the selection's.")
    if selections:
        # Lost and won, and their halves, differ in the last bit.
        entries.set(
            outcome=pl.when(LAY, OUTCOME.le(int(Outcome.HALF_WON)))
            .then(OUTCOME.xor(code(Outcome.WON)))
            .otherwise(OUTCOME)
        )
    at_risk = stake if liability or "stake" not in entries else stake * (ODDS - 1)
    if "liability" in entries:
        at_risk = pl.col("liability").abs().replace(0, None).fill_null(at_risk)
    entries.set(risk=pl.when(LAY).then(at_risk).otherwise(stake), odds=as_back(ODDS))


def as_back(odds: pl.Expr) -> pl.Expr:
    return pl.when(LAY).then(odds / (odds - 1)).otherwise(odds)


def net_profits(entries: Entries) -> None:
    """The file's own `net` profit, where it has one."""
    if "cashed_for" in entries:
        entries.set(cashed=pl.when(is_any(Outcome.CASHED_OUT)).then(pl.col("cashed_for") - RISK))
    if "amount" in entries and "net" not in entries:
        _net_of_amounts(entries)
    if "cashed" in entries:
        entries.set(net=NET.fill_null(pl.col("cashed")) if "net" in entries else pl.col("cashed"))


def _net_of_amounts(entries: Entries) -> None:
    role = amount_role(entries) or "profit"
    signed = entries.table.decide(role, "signed", [True] if entries.get(AMOUNT < 0).any() else [])
    paid = is_any(Outcome.WON, Outcome.SETTLED) & (AMOUNT > 0)
    with_stake, without = near(AMOUNT, RISK * ODDS), near(AMOUNT, RISK * (ODDS - 1), COMMISSION / 2)
    gross = _vote(entries, role, "gross", paid & with_stake, paid & without, role == "returns" and not signed)
    if (
        "stake" not in entries
        and role == "returns"
        and not signed
        and not entries.count(paid & (with_stake | without))
    ):
        # Returns on unknown stakes give no profit, though they still tell a win from a loss.
        unsure = is_any(Outcome.SETTLED)
        entries.set(
            outcome=pl.when(unsure)
            .then((AMOUNT > 0).cast(pl.UInt8).fill_null(code(Outcome.OPEN)))
            .otherwise(OUTCOME)
        )
        return
    if "stake" in entries and entries.frame["stake"].has_nulls():
        # A stake that is left blank among others can be worked back from what it won or lost.
        won = pl.when(is_any(Outcome.WON), AMOUNT > 0).then(AMOUNT / (ODDS - (not gross)))
        implied = pl.when(is_any(Outcome.LOST), AMOUNT < 0).then(-AMOUNT).otherwise(won)
        entries.set(risk=pl.when(STAKE.is_null()).then(implied).fill_null(RISK))
    net = pl.when(AMOUNT >= 0).then(AMOUNT - RISK).otherwise(AMOUNT) if gross else AMOUNT
    lost = is_any(Outcome.LOST, Outcome.HALF_LOST)
    if not signed:
        # Such a column shows a loss as 0, as its size or as what might have been won.
        unpaid = is_any(Outcome.SETTLED) & (AMOUNT == 0)
        net = pl.when(lost).then(None).when(unpaid).then(-RISK).otherwise(net)
    entries.set(net=net)
    if signed and "bets" not in entries:
        clash = (is_any(Outcome.WON) & (NET < 0) & near(NET, -RISK)) | (lost & (NET > 0))
        entries.leave_out(clash, role, "contradicts the result. Correct one of them.")


def settle_by_money(entries: Entries) -> None:
    """Give a result to rows that have none, where the profit is that of exactly one."""
    unsure = is_any(Outcome.SETTLED)
    if not entries.get(unsure).any():
        return
    if "net" in entries:
        win, staked = RISK * (ODDS - 1), STAKE.is_not_null() if "stake" in entries else pl.lit(False)
        shown = {
            Outcome.OPEN: NET.is_null()
            & (
                "result" not in entries.table
                or amount_role(entries) == "result"
                or entries.table.blank("result")
            ),
            Outcome.VOID: NET == 0,
            Outcome.WON: (NET > 0) & (~staked | near(NET, win, COMMISSION)),
            Outcome.LOST: (NET < 0) & (~staked | near(NET, -RISK)),
            Outcome.HALF_WON: near(NET, win / 2),
            Outcome.HALF_LOST: near(NET, -RISK / 2),
        }
        for outcome, holds in shown.items():
            entries.mark(unsure & holds, outcome)
        problem = "is not what a win or a loss would pay at these odds. Give the row a result."
        entries.leave_out(unsure & NET.is_not_null(), amount_role(entries), problem)
    entries.leave_out(unsure, "result", "does not say whether the bet won. Write won, lost, void or open.")


def list_unlabelled(entries: Entries) -> None:
    """A formula may show a profit for a bet that is still open, or the result may have been forgotten."""
    if "net" in entries and "result" in entries.table and amount_role(entries) == "profit":
        unlabelled = entries.get(is_any(Outcome.OPEN) & (NET != 0))
        if unlabelled.any():
            unlabelled = unlabelled & entries.table.blank("result")
            entries.mark(unlabelled, Outcome.UNKNOWN)
            entries.leave_out(
                unlabelled, "profit", "has no result beside it, so the bet was taken as open.", Outcome.OPEN
            )


def note_mismatch(entries: Entries) -> None:
    """Profits in money beside stakes in units, or beside none, make a nonsense of the return on stakes."""
    if "net" not in entries or "bets" in entries or (role := amount_role(entries)) is None:
        return
    decided = is_any(Outcome.WON, Outcome.LOST) & NET.is_not_null()
    if 2 * entries.count(decided & ~near(NET, RISK * (OUTCOME * ODDS - 1), COMMISSION)) > entries.count(
        decided
    ):
        stakes = "these stakes" if "stake" in entries else "a stake of 1"
        heading = entries.table.header.heading(role)
        entries.notes.append(f'"{heading}" is not what {stakes} would win at these odds, so ROI may mislead.')


def weighed(entries: Entries) -> list[pl.Expr]:
    """The `bets`, `wins`, `staked` and `profit` of settled rows."""
    staked = RISK
    if "bets" in entries:
        bets, wins = pl.col("bets"), pl.col("wins")
        heading = plain(entries.table.header.heading("stake")) if "stake" in entries else ""
        if not any(word in heading for word in ("total", "staked", "wagered", "turnover")):
            staked = RISK * bets
        profit = pl.when(bets > 0).then(staked * (wins * ODDS / bets - 1)).otherwise(0.0)
    elif not entries.get(OUTCOME.is_between(int(Outcome.HALF_LOST), int(Outcome.CASHED_OUT))).any():
        bets, wins = pl.lit(1.0), OUTCOME
        profit = wins * ODDS - 1 if "stake" not in entries else RISK * (wins * ODDS - 1)
    else:
        halved, cashed = is_any(Outcome.HALF_LOST, Outcome.HALF_WON), is_any(Outcome.CASHED_OUT)
        bets = pl.when(cashed).then(0.0).when(halved).then(0.5).otherwise(1.0)
        won = is_any(Outcome.WON, Outcome.HALF_WON)
        wins = (
            pl.when(won).then(bets).when(is_any(Outcome.DEAD_HEAT)).then(_share_paid(entries)).otherwise(0.0)
        )
        profit = RISK * (wins * ODDS - bets)
    profit = NET.fill_null(profit) if "net" in entries else profit
    return [bets.alias("bets"), wins.alias("wins"), staked.alias("staked"), profit.alias("profit")]


def _share_paid(entries: Entries) -> pl.Expr:
    """The part of a dead heat's stake that won: in twelfths, which hold halves, thirds and quarters."""
    if "net" not in entries:
        return pl.lit(0.5)
    share = ((NET / RISK + 1) / ODDS * 12).round() / 12
    return pl.when(share.is_between(0, 1, "none")).then(share).otherwise(0.5)
