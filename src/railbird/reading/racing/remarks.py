"""What a reader of racing files has to say: what it left out or did not use, and what it assumed."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

import polars as pl

from railbird.reading import limits
from railbird.reading.skipped import Skipped
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase, from_plain_data, plain_data

# A column with more than this share of its cells unreadable is not what it seems.
MOST_UNREADABLE = 0.2


class FileNotes(TypedDict):
    notes: list[str]
    unused_columns: list[str]


@dataclass
class Remarks:
    skipped: list[Skipped] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    unused: dict[str, None] = field(default_factory=dict)

    @classmethod
    def of(cls, plain: list[Any]) -> "Remarks":
        skipped, notes, unused = plain
        return cls(skipped, dict.fromkeys(map(from_plain_data, notes)), unused)

    def plain(self) -> list[Any]:
        """As JSON can hold them."""
        return [self.skipped, list(map(plain_data, self.notes)), self.unused]

    def add(self, other: "Remarks") -> None:
        self.skipped += other.skipped
        self.notes |= other.notes
        self.unused |= other.unused

    def note(self, text: str) -> None:
        self.notes[text] = None

    def leave_out(self, file: str, lines: pl.Series, reasons: pl.Series | str) -> None:
        rows = pl.select(line=lines, reason=pl.lit(reasons)).head(
            max(limits.LISTED_ROWS - len(self.skipped), 0)
        )
        self.skipped += [
            Skipped(file=file, line=line, reason=reason) for line, reason in rows.rows() if len(lines)
        ]

    def blanked(self, table: Table, role: str, values: pl.Series, bad: pl.Series, like: str) -> pl.Series:
        """The values without the bad ones, which are listed; or with none at all, if too many are bad."""
        if not (count := (bad := bad.fill_null(False)).sum()):
            return values
        if count > max(MOST_UNREADABLE * int((~table.blank(role)).sum()), 2):
            example, advice = table.text(role).filter(bad)[0], Advice("column", "HEADING", role=role)
            said = f'"{table.header.heading(role)}" was not used: "{example:.40}" is no {role} like {like}.'
            self.note(Phrase("{} If another column has that, {}.", said, advice))
            return values.clear(len(values))
        reasons = (
            f'{role} "'
            + table.text(role).filter(bad).str.head(40)
            + '" cannot be read, and was taken as blank'
        )
        self.leave_out(table.file, table.lines.filter(bad), reasons)
        return values.set(bad, None)

    def summary(self) -> FileNotes:
        return FileNotes(notes=list(self.notes), unused_columns=list(self.unused))
