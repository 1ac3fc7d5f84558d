"""Rows on their way to being bets. None is dropped: `status` says what became of each, and `fault` why."""

from enum import Enum
from functools import cache

import polars as pl

from railbird.reading.bets.words import Status
from railbird.reading.cells.prices import MADE_A_DATE
from railbird.reading.tables.table import TOO_MANY_CELLS

STATUS, ODDS, STAKE, AMOUNT, RISK, NET, LAY = map(
    pl.col, ("status", "odds", "stake", "amount", "risk", "net", "lay")
)
# A row is in play until it is known to be no evidence.
IN_PLAY = STATUS.le(int(Status.UNKNOWN))
_CORRECT = "Correct it."


class Fault(Enum):
    """Why a row is left out: the role of the cell at fault if there is one, the problem and the fix."""

    SHIFTED = "", *TOO_MANY_CELLS
    NO_ODDS = "", "the odds are missing.", "Fill them in."
    BAD_ODDS = "odds", "must be above 1, written like 2.5, 6/4 or +150.", "Correct the price."
    DATED_ODDS = "odds", *MADE_A_DATE
    BAD_CONTRACT = "", "a contract needs a number bought, and a price between 0 and 1.", _CORRECT
    BAD_STAKE = "stake", "must be a number, 0 or more.", _CORRECT
    BAD_FEE = "fee", "must be a number.", _CORRECT
    BAD_AMOUNT = "amount", "must be a number.", _CORRECT
    BAD_SIDE = "side", "must be back or lay.", _CORRECT
    BAD_RESULT = "result", "is not a known result.", "Write won, lost, void or open."
    VAGUE_RESULT = "result", "does not say whether the bet won.", "Write won, lost, void or open."
    ALSO_VOID = "result", "stands beside a mark that the bet was void.", "Remove one of them."
    BAD_BETS = "bets", "must be a count, 0 or more.", _CORRECT
    BAD_WINS = "result", "must be a count, 0 or more.", _CORRECT
    TOO_MANY_WINS = "result", "is more than the bets, or is with the losses.", _CORRECT
    OTHER_WINNER = "selection", "is not the kind of outcome that its market's resolution names.", _CORRECT
    NO_NAME = "", "the bettor's name is missing.", "Fill it in."
    CONTRADICTS = "amount", "contradicts the result.", "Correct one of them."
    DISAGREES = (
        "amount",
        "is not what this stake would make at these odds.",
        "Check the odds, the stake and the side.",
    )
    UNEXPLAINED = "amount", "is not what a win or a loss would pay at these odds.", "Give the row a result."
    # These do not make a row unreadable.
    NO_RETURN = (
        "",
        "a sale, each-way or system bet whose return is not given.",
        "Add its profit, or its place terms.",
    )
    NO_RESULT = "amount", "has no result beside it, so the bet was taken as open.", ""
    REMARK = "", "no odds, stake or known result, so not a bet.", ""


FAULTS = list(Fault)
_LEAVES = {
    Fault.NO_RETURN: Status.UNKNOWN_RETURN,
    Fault.NO_RESULT: Status.OPEN,
    Fault.REMARK: Status.NOT_A_BET,
}


def code(status: Status) -> pl.Expr:
    return pl.lit(int(status), pl.UInt8)


@cache
def is_any(*statuses: Status) -> pl.Expr:
    return pl.any_horizontal(STATUS.eq(int(status)) for status in statuses)


def where(rows: pl.DataFrame, holds: pl.Expr | pl.Series) -> pl.Series:
    return holds if isinstance(holds, pl.Series) else rows.with_columns(_=holds)["_"]


def amend(rows: pl.DataFrame, holds: pl.Expr | pl.Series, **values: pl.Expr) -> pl.DataFrame:
    """The rows with new values where a condition holds, at little cost where it never does."""
    if not (mask := where(rows, holds)).any():
        return rows
    kept = {name: pl.col(name) if name in rows.columns else None for name in values}
    return rows.with_columns(
        **{name: pl.when(mask).then(new).otherwise(kept[name]) for name, new in values.items()}
    )


def mark(rows: pl.DataFrame, holds: pl.Expr | pl.Series, status: Status) -> pl.DataFrame:
    return amend(rows, holds, status=code(status))


def reject(rows: pl.DataFrame, holds: pl.Expr | pl.Series, fault: Fault) -> pl.DataFrame:
    """Leave out those rows that are still in play."""
    if not (mask := where(rows, holds)).any():
        return rows
    status = code(_LEAVES.get(fault, Status.UNREADABLE))
    return amend(rows, IN_PLAY & mask, status=status, fault=pl.lit(FAULTS.index(fault), pl.UInt8))
