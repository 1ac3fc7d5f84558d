"""A runner's prices and the money matched at them."""

import polars as pl

from railbird.reading.racing.fields import WITHDRAWN, WORDS
from railbird.reading.racing.remarks import Remarks
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase

# No bookmaker's or tote's book is usually over the first. Read as odds to 1, theirs is between the others.
_HIGHEST_USUAL_BOOK, _USUAL_BOOKS = 1.5, (1.05, 1.35)


def lower(table: Table, role: str) -> pl.Series:
    """The cells in lower case, and null where they stand for nothing."""
    if role not in table:
        return table.raw(role).cast(pl.String)
    cells = table.cells(role, coded=True)
    return cells.spread(cells.filled).alias(role)


def prices(table: Table, role: str, remarks: Remarks | None = None) -> pl.Series:
    """Decimal odds, null where none is given. A tote's 1.0 is a price, though nothing can be won at it.

    A price that cannot be read is refused, unless there are `remarks` to list it in and most can be.
    """
    if role not in table:
        return table.raw(role)
    odds = table.odds(role, strict=False)
    if not (missing := odds.is_null() & ~table.blank(role)).any():
        return odds
    text = table.raw(role).filter(missing).cast(pl.String).str.strip_chars().str.to_lowercase()
    unquoted = WORDS["unquoted"] if remarks else "sp|tb[acd]"
    floor, none = (
        missing.clone().scatter(missing.arg_true(), text.str.contains(pattern).fill_null(False))
        for pattern in (r"^\$?1(?:[.,]0*)?$", f"{WITHDRAWN}|^(?:{unquoted})$")
    )
    bad = missing & ~floor & ~none
    if remarks is None or 2 * bad.sum() > (~table.blank(role)).sum():
        table.refuse(bad, role, "must be 1 or more, written like 2.5, 6/4 or +150.", "Correct the price.")
    elif bad.any():
        reasons = (
            f'{role} "'
            + table.raw(role).filter(bad).cast(pl.String).str.head(40)
            + '" is no price, and was taken as blank'
        )
        remarks.leave_out(table.file, table.lines.filter(bad), reasons)
    return odds.set(floor, 1.0)


def settle_odds_to_one(table: Table, role: str, race: pl.Series, remarks: Remarks) -> None:
    """America's 0.6 and 20.0 are 3/5 and 20/1. Only a price under 1, or the size of the books, shows that."""
    if role not in table or table.settle(role, "odds_format", []) or table.is_from_python(role):
        return
    head = pl.DataFrame(
        {"race": race.head(20_000), "odds": table.raw(role).head(20_000).cast(pl.Float64, strict=False)}
    )
    odds = pl.col("odds")
    races = (
        head.filter(odds > 0)
        .group_by("race")
        .agg(decimal=(1 / odds).sum(), to_one=(1 / (1 + odds)).sum(), under=(odds < 1).any())
    )
    if races.is_empty():
        return
    decimal, to_one, under = races.select(pl.median("decimal", "to_one"), pl.sum("under")).row(0)
    if not _USUAL_BOOKS[0] < to_one < _USUAL_BOOKS[1]:
        return
    if under > len(races) / 50 or table.header.column(role).mentions("dollar"):
        table.settle(role, "odds_format", ["fractional"])
        remarks.note(f'"{table.header.heading(role)}" was read as odds to 1, so that 4 is 4/1.')
    elif decimal > _HIGHEST_USUAL_BOOK and len(races) > 2:
        problem = f"may be odds to 1: as decimal odds, a usual race's prices add up to {decimal:.0%}."
        table.refuse(
            ~table.blank(role), role, problem, Phrase("{}.", Advice("odds_format", "fractional", "decimal"))
        )
