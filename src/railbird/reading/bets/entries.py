"""A batch of rows on its way to being bets."""

from dataclasses import dataclass, field

import polars as pl

from railbird.reading import limits
from railbird.reading.bets.words import Status
from railbird.reading.formats.grid import LINE
from railbird.reading.tables.table import Table
from railbird.wording import Phrase

OUTCOME = pl.col("outcome")
# A row is in play until it is known to be no evidence.
IN_PLAY = OUTCOME.le(int(Status.UNKNOWN))


def code(outcome: Status) -> pl.Expr:
    return pl.lit(int(outcome), pl.UInt8)


def is_any(*outcomes: Status) -> pl.Expr:
    return pl.any_horizontal(OUTCOME.eq(int(outcome)) for outcome in outcomes)


@dataclass
class Entries:
    """What is known so far of each row. No row is dropped: its `outcome` says what became of it."""

    table: Table
    frame: pl.DataFrame
    # The line and reason of rows that were left out, and what the reader should be told of the whole.
    reasons: list[pl.DataFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def get(self, value: pl.Expr | pl.Series) -> pl.Series:
        return value if isinstance(value, pl.Series) else self.frame.with_columns(_=value)["_"]

    def count(self, holds: pl.Expr) -> int:
        return int(self.get(holds).sum())

    def set(self, **columns: pl.Expr | pl.Series) -> None:
        self.frame = self.frame.with_columns(**columns)

    def mark(self, rows: pl.Expr | pl.Series, outcome: Status) -> None:
        if (mask := self.get(rows)).any():
            self.set(outcome=pl.when(mask).then(code(outcome)).otherwise(OUTCOME))

    def note(self, role: str, remark: str) -> None:
        """Tell the reader something about a column."""
        self.notes.append(Phrase('"{}" {}', self.table.header.heading(role), remark))

    def says(self, pattern: str, *roles: str) -> pl.Series:
        """The rows where a cell of any of these roles matches the pattern, in lower case."""
        found = pl.repeat(False, len(self.table), eager=True)
        for role in roles:
            if role in self.table and not self.table.raw(role).dtype.is_numeric():
                cells = self.table.cells(role, coded=role in ("result", "position"))
                if cells.values.dtype == pl.String:
                    found = found | cells.rows_where(cells.filled.str.contains(pattern))
        return found

    def leave_out(
        self,
        rows: pl.Expr | pl.Series,
        role: str | None,
        problem: str | pl.Expr,
        outcome: Status = Status.UNREADABLE,
    ) -> None:
        """List the rows that are still in play, with a reason such as: `odds "0.5" must be above 1.`"""
        if not (mask := self.get(rows)).any() or not (mask := mask & self.get(IN_PLAY)).any():
            return
        listed = mask.arg_true().head(limits.LISTED_ROWS)
        reason = pl.lit(problem) if isinstance(problem, str) else problem
        found = self.table.lines.gather(listed).to_frame()
        if role is not None:
            cell = self.table.raw(role).gather(listed).cast(pl.String).str.strip_chars().str.head(60)
            found = found.with_columns(cell=cell.fill_null(""))
            reason = pl.format('{} "{}" {}', pl.lit(role), "cell", reason)
        self.reasons.append(found.select(LINE, reason=reason, fault=outcome is Status.UNREADABLE))
        self.mark(mask, outcome)
