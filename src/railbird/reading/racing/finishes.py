"""How each runner finished, in the words of each country."""

import polars as pl

from railbird.reading.racing.fields import OUTCOMES, WITHDRAWN, WORDS
from railbird.reading.racing.prices import lower
from railbird.reading.tables.table import Table

_ORDINAL = "(?:st|nd|rd|th|er|re|[eè]me|e|着)"
_TIED = rf"\(?(?:{WORDS['dead_heat']})\)?"
_FINISH = rf"^(?:{_TIED})?\s*([0-9]{{1,3}})(?:[.,]0)?{_ORDINAL}?\s*(?:{_TIED}|(?:/|of)\s*[0-9]+)?$"
_NO_RESULT = f"^(?:{WORDS['no_finish']})$|{WITHDRAWN}"
# Some files write these for a horse that did not finish.
_NO_POSITION = [0, 99, 999]


def result_roles(table: Table) -> tuple[str, str]:
    """The roles that give the order and the winner. A column headed Result or Place may be either."""
    if "position" in table or "result" not in table:
        return "position", "won"
    if table.says(r"^[2-9]|^[0-9]{2}", "result").any():
        return "result", "won"
    return "position", "won" if "won" in table else "result"


def positions(table: Table, role: str) -> tuple[pl.Series, pl.Series]:
    """The positions, and the cells that cannot be read."""
    cells = table.cells(role, coded=True)
    text = cells.filled.str.normalize("NFKC")
    position = text.str.extract(_FINISH).cast(pl.Int64)
    unread = position.is_null() & ~text.str.contains(_NO_RESULT)
    return cells.spread(position.replace(_NO_POSITION, [None] * 3)), cells.rows_where(unread.fill_null(False))


def outcomes(table: Table, role: str) -> tuple[pl.Series, pl.Series]:
    """The same for a column of yes and no. Among Betfair's, a 2 is a dead heat."""
    if role not in table:
        return table.raw(role).cast(pl.Boolean), table.says("", role)
    tied = {"2": True} if table.header.column(role).mentions("win lose") else {}
    outcome = table.words(role, OUTCOMES | {"placed": role == "placed", "hidden": None} | tied, strict=False)
    unread = outcome.is_null() & ~lower(table, role).str.contains(f"{_NO_RESULT}|^hidden$")
    return outcome, unread.fill_null(False)
