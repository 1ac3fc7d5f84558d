"""Rows whose columns have roles, and whose faults are reported by file and line."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar, cast

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading import limits
from railbird.reading.cells.distinct import Cells, Lexicon, repeated
from railbird.reading.formats.grid import LINE, OVERFLOW
from railbird.reading.skipped import Skipped
from railbird.reading.tables.clutter import BLANK, HEADER, OTHER_HEADER, clutter_in
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import Role

T = TypeVar("T")
_NO_CLUTTER = pl.DataFrame(schema={LINE: pl.UInt32, "kind": pl.String})


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A batch of a source, or all of it, with its cells still as they arrived."""

    header: Header
    fields: Sequence[Role]
    options: Reading
    rows: pl.DataFrame
    # The line and kind of each row that was blank, a repeated header, a total or a note.
    clutter: pl.DataFrame = field(default_factory=_NO_CLUTTER.clone)
    # How each role's cells are written, by option. The getters fill in what is not given, as they find it.
    formats: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    # By role, where the batches of one file share them.
    lexicons: Mapping[str, Lexicon] = field(default_factory=dict)
    # Each role's cells, and what has been made of them.
    _cells: dict[tuple[str, Hashable], Any] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return self.header.grid.file

    @property
    def lines(self) -> pl.Series:
        return self.rows[LINE]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The totals and notes that were left out."""
        if self.clutter.is_empty():
            return ()
        rows = self.clutter.filter(~pl.col("kind").is_in([BLANK, HEADER])).head(limits.LISTED_ROWS).rows()
        return tuple(Skipped(file=self.file, line=line, reason=f"a {kind} row") for line, kind in rows)

    def __len__(self) -> int:
        return self.rows.height

    def __contains__(self, role: str) -> bool:
        if role in self.header.rivals:
            raise self.header.missing(role)
        return role in self.header.positions

    def require(self, *roles: str) -> None:
        for role in roles:
            if role not in self:
                raise self.header.missing(role)

    def filter(self, keep: pl.Series) -> Self:
        return self if keep.all(ignore_nulls=False) else replace(self, rows=self.rows.filter(keep), _cells={})

    def raw(self, role: str) -> pl.Series:
        """The cells as they arrived."""
        if role not in self or str(self.header.positions[role]) not in self.rows.columns:
            return repeated(None, len(self)).alias(role)
        return self.rows[str(self.header.positions[role])].alias(role)

    def cells(self, role: str, *, coded: bool = False) -> Cells:
        """The column as distinct values, which are text if it is `coded`."""
        if (role, coded) not in self._cells:
            cells = self._cells.get((role, False))
            if cells is None or cells.codes is None:
                raw, lexicon = self.raw(role), self.lexicons.get(role)
                cells = self._checked((Cells.coded if coded else Cells.of)(raw, lexicon), role)
            self._cells[role, coded] = cells
        return cast(Cells, self._cells[role, coded])

    def blank(self, role: str) -> pl.Series:
        return self.cells(role).blank

    def refuse(self, mask: pl.Series, role: str | None, problem: str, fix: str = "Correct it.") -> None:
        """Refuse the first row where the mask holds, as in: `odds "0.5" must be above 1. Correct it.`

        The problem follows the role and its cell. With no role it stands alone.
        """
        if mask.any():
            raise self.error(mask.arg_true()[0], role, problem, fix)

    def error(self, row: int, role: str | None, problem: str, fix: str) -> InputError:
        cell = role and str("" if (raw := self.raw(role)[row]) is None else raw).strip()
        return InputError(problem, fix, subject=role, value=cell, file=self.file, line=self.lines[row])

    def settle(self, role: str, option: str, fitting: Sequence[T]) -> T | None:
        """A column's format: as it is known, or else as the option says, or else the only one that fits."""
        answer: T | None = self.formats[role].get(option) or getattr(self.options, option)
        if answer := answer or (fitting[0] if len(fitting) == 1 else None):
            self.formats[role][option] = answer
        return answer

    def says(self, pattern: str, *roles: str) -> pl.Series:
        """The rows where a cell of any of these roles matches the pattern, in lower case."""
        found = repeated(False, len(self))
        for role in roles:
            if role in self and not self.raw(role).dtype.is_numeric():
                rows = self.cells(role, coded=role in ("result", "position")).matching(pattern)
                found = found if rows is None else found | rows
        return found

    def overflowing(self) -> pl.Series:
        """The rows that have a cell beyond the header's last, so that their other cells may have shifted."""
        if OVERFLOW not in self.rows.columns or not self.rows[OVERFLOW].count():
            return repeated(False, len(self))
        return self.rows[OVERFLOW].fill_null(False)

    def holding(self, rows: pl.DataFrame) -> Self:
        """The table with a batch of rows in it, less those that are not data."""
        return replace(self, rows=rows, _cells={})._without_clutter()

    def _without_clutter(self) -> Self:
        held = {role for role, at in self.header.positions.items() if str(at) in self.rows}
        roles = [each.role for each in self.fields if each.role in held]
        required = [each.role for each in self.fields if each.required and each.role in roles]
        if not roles:
            return self
        key, *_ = required or roles
        names = [str(self.header.positions[role]) for role in required]
        found = clutter_in(self.rows, self.header, names, self.cells(key))
        if found is None or found.is_empty():
            return self
        clutter = pl.DataFrame([self.lines.gather(found["row"]), found["kind"]])
        if (line := clutter.filter(kind=OTHER_HEADER)[LINE].min()) is not None:
            problem = "the header comes again with its columns in another order."
            raise InputError(problem, "Give each table as a file.", file=self.file, line=cast(int, line))
        keep = pl.repeat(True, len(self), eager=True).scatter(found["row"], False)
        return replace(self.filter(keep), clutter=clutter)

    def clutter_counts(self) -> dict[str, int]:
        return {
            kind.replace(" ", "_"): rows for kind, rows in sorted(self.clutter["kind"].value_counts().rows())
        }

    def _checked(self, cells: Cells, role: str) -> Cells:
        if (
            cells.values.dtype == pl.String
            and cells.values.estimated_size() > limits.CELL_LENGTH
            and (long := cells.values.str.len_bytes() > limits.CELL_LENGTH).any()
        ):
            problem = f"is past the limit of {limits.CELL_LENGTH:,} characters."
            self.refuse(cells.rows_where(long), role, problem, "Shorten it.")
        return cells
