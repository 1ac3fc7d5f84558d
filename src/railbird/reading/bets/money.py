"""What each row's money comes to, and whether that agrees with its odds and result."""

import polars as pl

from railbird.betting import payoffs
from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.entries import (
    AMOUNT,
    IN_PLAY,
    LAY,
    NET,
    ODDS,
    RISK,
    STAKE,
    STATUS,
    Fault,
    amend,
    code,
    is_any,
    mark,
    reject,
)
from railbird.reading.bets.words import Status

# A win may pay this much less than its price after commission, and a loss may cost this much more with fees.
COMMISSION = 0.12
# The multiples of its price that a win may pay after a deduction or a boost.
ADJUSTED = (0.25, 3.0)
USUAL_FRACTIONS = (1 / 5, 1 / 4, 1 / 3)
EACH_WAY, FIT = pl.col("each_way"), pl.col("fit")
# How well a row's money agrees: not at all, after commission, and to the penny.
NO_FIT, CLOSE, EXACT = 0, 1, 2
WINNINGS = payoffs.profit(RISK, ODDS)
_FLAGS = ("lay", "lay_in_pick", "each_way", "each_way_in_pick", "system", "free", "placed", "termed")
_FIGURES = ("stake", "amount", "liability", "fee", "fraction", "cashed_for")


def near(amount: pl.Expr, expected: pl.Expr, short: float = 0.0, rounding: pl.Expr | float = 0.0) -> pl.Expr:
    """Whether an amount is what was expected, but for rounding and a share that it may fall short by."""
    # The amounts that pass lie evenly about this one.
    middle = expected - short / 2 * expected.abs() if short else expected
    return (amount - middle).abs() <= 0.011 + rounding + (0.015 + short / 2) * expected.abs()


def has_money(rows: pl.DataFrame) -> bool:
    return any(name in rows.columns for name in (*_FLAGS, *_FIGURES[1:]))


def interpret(rows: pl.DataFrame, how: Conventions) -> pl.LazyFrame:
    """The rows as backs, with their `risk`, the file's `net` profit before fees, and its `fit`."""
    given = set(rows.columns)
    flags = {name: pl.col(name).fill_null(False) if name in given else pl.lit(False) for name in _FLAGS}
    figures = {name: pl.lit(None, pl.Float64) for name in _FIGURES if name not in given}
    lazy = rows.lazy().with_columns(**flags, **figures)
    if how.picks_marked:
        lazy = lazy.with_columns(
            lay=LAY | pl.col("lay_in_pick"), each_way=EACH_WAY | pl.col("each_way_in_pick")
        )
    unstaked = pl.col("liability").abs().replace(0, None).fill_null(pl.lit(how.unit or None, pl.Float64))
    lazy = lazy.with_columns(risk=STAKE * how.unit if "stake" in given and how.unit else unstaked)
    if how.each_way_stake == "half":
        lazy = lazy.with_columns(risk=RISK * (1 + EACH_WAY))
    if given & {"lay", "lay_in_pick"}:
        lazy = lazy.with_columns(**_as_backs(how, staked="stake" in given))
    if "amount" not in given:
        return lazy.with_columns(
            risk=RISK.fill_null(1.0), net=pl.lit(None, pl.Float64), fit=pl.lit(None, pl.Int32)
        )
    if how.money == "running":
        lazy = lazy.with_columns(amount=AMOUNT - pl.col("before"))
    # A stake that is not given can be worked back from what it won or lost.
    won = pl.when(is_any(Status.WON, Status.SETTLED), AMOUNT > 0).then(
        AMOUNT / (ODDS if how.money == "gross" else ODDS - 1)
    )
    implied = pl.when(is_any(Status.LOST, Status.SETTLED), AMOUNT < 0).then(-AMOUNT).otherwise(won)
    staked = "stake" in given and how.unit and not rows["stake"].has_nulls()
    if not staked:
        lazy = lazy.with_columns(worked_back=RISK.is_null(), risk=pl.coalesce(RISK, implied, 1.0))
    fitted = _with_fit(lazy.with_columns(net=_net(how, given)), given)
    return fitted if staked else fitted.with_columns(fit=FIT.clip(upper_bound=EXACT - pl.col("worked_back")))


def _as_backs(how: Conventions, *, staked: bool) -> dict[str, pl.Expr]:
    backers = staked and how.lay_stake == "backer"
    risk = (
        pl.col("liability")
        .abs()
        .replace(0, None)
        .fill_null(RISK * payoffs.liability(ODDS) if backers else RISK)
    )
    # Lost and won, and their halves, differ in the last bit.
    turned = LAY & STATUS.le(int(Status.HALF_WON)) & (how.lay_result == "selection")
    return {
        "risk": pl.when(LAY).then(risk).otherwise(RISK),
        "odds": pl.when(LAY).then(payoffs.lay_as_back(ODDS)).otherwise(ODDS),
        "status": pl.when(turned).then(STATUS.xor(code(Status.WON))).otherwise(STATUS),
    }


def _net(how: Conventions, given: set[str]) -> pl.Expr:
    net = pl.when(AMOUNT >= 0).then(AMOUNT - RISK).otherwise(AMOUNT) if how.money == "gross" else AMOUNT
    if "free" in given:
        # No stake comes back from a free bet, and none is lost.
        net = pl.when("free", is_any(Status.WON)).then(AMOUNT).otherwise(net)
    lost = is_any(Status.LOST, Status.HALF_LOST)
    if how.losses != "negative":
        # Such a column shows a loss as 0 or else, if it is positive, as its size or as what might have been
        # won.
        shown = (near(AMOUNT, each) for each in (RISK, WINNINGS, RISK * ODDS) if how.losses == "positive")
        untold = (
            lost | (is_any(Status.SETTLED, Status.PLACED, Status.UNKNOWN) & (AMOUNT == 0))
        ) & pl.any_horizontal(AMOUNT == 0, *shown)
        net = pl.when(untold).then(-RISK * (1 - is_any(Status.HALF_LOST) / 2)).otherwise(net)
    return net + pl.col("fee").abs().fill_null(0) if how.fees_taken else net


def expected_profit(won: pl.Expr | float, decided: pl.Expr | float = 1) -> pl.Expr:
    return payoffs.profit(RISK, payoffs.payout(ODDS, won, refunded=1 - decided))


def _each_way_profits(fraction: pl.Expr | float) -> list[pl.Expr]:
    """If the selection wins, and if it is only placed."""
    return [payoffs.profit(RISK, each) for each in payoffs.BET_TYPES["each_way"].payouts(ODDS, fraction)]


def _with_fit(rows: pl.LazyFrame, given: set[str]) -> pl.LazyFrame:
    """Null where there is nothing to check. A row with no result is tried as a win and as a loss."""
    halved = is_any(Status.HALF_LOST, Status.HALF_WON)
    won = is_any(Status.WON, Status.HALF_WON) | (STATUS.ge(int(Status.PLACED)) & (NET > 0))
    rows, expected = rows.with_columns(expected=expected_profit(won) * (1 - halved / 2)), pl.col("expected")
    # Prices are often shown to two decimals.
    exact, close = near(NET, expected, rounding=0.005 * RISK), near(NET, expected, COMMISSION)
    if given & {"each_way", "each_way_in_pick"}:
        usual = (
            each
            for usual in USUAL_FRACTIONS
            for each in _each_way_profits(pl.col("fraction").fill_null(usual))
        )
        exact = (
            pl.when(EACH_WAY)
            .then(pl.any_horizontal(near(NET, each) for each in (-RISK, *usual)))
            .otherwise(exact)
        )
    checked = (
        IN_PLAY & ~STATUS.is_between(int(Status.DEAD_HEAT), int(Status.FEE)) & (RISK > 0) & ~pl.col("system")
    )
    fit = pl.when(exact).then(EXACT).when(close).then(CLOSE).otherwise(NO_FIT)
    return rows.with_columns(fit=pl.when(checked, NET.is_not_null()).then(fit)).drop("expected")


def reconcile(rows: pl.DataFrame, how: Conventions) -> pl.DataFrame:
    """Give each row of `interpret` its last status, and leave out those whose money disagrees.

    The rows also have `quarter` (a quarter line), `blank` (no result) and `shifted` (too many cells).
    """
    rows = reject(rows, pl.col("shifted") & FIT.ne_missing(EXACT), Fault.SHIFTED)
    rows = amend(rows, is_any(Status.CASHED_OUT) & NET.is_null(), net=pl.col("cashed_for") - RISK)
    rows = _compounds(rows)
    unsure, halved = (
        is_any(Status.PLACED, Status.SETTLED, Status.UNKNOWN),
        pl.col("quarter") & FIT.eq(NO_FIT),
    )
    rows = mark(rows, unsure & NET.is_null() & pl.col("blank"), Status.OPEN)
    shown = {
        Status.VOID: unsure & (NET == 0),
        Status.WON: unsure & (NET > 0) & FIT.gt(NO_FIT),
        Status.LOST: unsure & (NET < 0) & FIT.gt(NO_FIT),
        Status.HALF_WON: (unsure | (is_any(Status.WON) & halved)) & near(NET, WINNINGS / 2),
        Status.HALF_LOST: (unsure | (is_any(Status.LOST) & halved)) & near(NET, -RISK / 2),
        # A word that we do not know, beside money between a loss and a win.
        Status.CASHED_OUT: is_any(Status.PLACED, Status.UNKNOWN)
        & NET.is_between(-RISK, WINNINGS)
        & how.adjusted,
    }
    for status, holds in shown.items():
        rows = amend(rows, holds, status=code(status), fit=pl.lit(CLOSE))
    rows = reject(rows, unsure & NET.is_not_null(), Fault.UNEXPLAINED)
    if how.checked and not how.counted:
        rows = _check(rows, how)
    # A formula may show a profit for a bet that is still open, or the result may have been forgotten.
    forgotten = is_any(Status.OPEN) & pl.col("blank") & (NET != 0) & (how.amount == "profit")
    rows = reject(
        mark(rows, forgotten, Status.UNKNOWN), is_any(Status.UNKNOWN) & pl.col("blank"), Fault.NO_RESULT
    )
    free = pl.col("free") & STATUS.le(int(Status.WON))
    kept = (
        pl.when(is_any(Status.WON))
        .then(NET.fill_null(WINNINGS))
        .otherwise(AMOUNT.clip(upper_bound=0).fill_null(0.0))
    )
    return amend(rows, free, net=kept, risk=pl.lit(0.0))


def _compounds(rows: pl.DataFrame) -> pl.DataFrame:
    """Several bets on one ticket count by what came back, since "won" may mean only that something did."""
    if_won, if_placed = _each_way_profits(pl.col("fraction"))
    by_terms = pl.when(is_any(Status.WON)).then(if_won).when(is_any(Status.PLACED), "placed").then(if_placed)
    told = pl.when(is_any(Status.LOST), "termed").then(-RISK).when(EACH_WAY).then(by_terms)
    live = IN_PLAY & ~is_any(Status.CASHED_OUT) & ~(NET.is_null() & pl.col("blank"))
    for status, flag in ((Status.EACH_WAY, EACH_WAY), (Status.SYSTEM_BET, pl.col("system"))):
        rows = amend(rows, live & flag, net=NET.fill_null(told), status=code(status))
    moneyed = STATUS.is_between(int(Status.CASHED_OUT), int(Status.SYSTEM_BET))
    return reject(rows, moneyed & NET.is_null(), Fault.NO_RETURN)


def _check(rows: pl.DataFrame, how: Conventions) -> pl.DataFrame:
    won, lost = is_any(Status.WON, Status.HALF_WON), is_any(Status.LOST, Status.HALF_LOST)
    ruinous = NET.lt(-(1 + COMMISSION) * RISK - 0.011)
    least, most = (share * WINNINGS for share in ADJUSTED)
    tied = pl.any_horizontal(near(NET, expected_profit(1 / ways), COMMISSION) for ways in (2, 3, 4))
    adjusted = pl.when(won).then(NET.is_between(least, most) | tied).otherwise(~ruinous) & how.adjusted
    rows = reject(rows, (won & (NET < 0) & near(NET, -RISK)) | (lost & (NET > 0.011)), Fault.CONTRADICTS)
    rows = reject(rows, (won | lost) & FIT.eq(NO_FIT) & ~adjusted, Fault.DISAGREES)
    others = is_any(Status.DEAD_HEAT, Status.CASHED_OUT, Status.EACH_WAY) & (RISK > 0)
    return reject(rows, others & (ruinous | NET.gt(most + 0.011)), Fault.DISAGREES)
