"""Cells in rows and columns, before anything is known about their meaning."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from railbird.reading import limits

# Batches name their columns by position ("0", "1", ...) and have these besides.
LINE = "line"
OVERFLOW = "overflow"

# Takes the header's place in `Grid.head` and the positions wanted, and yields the rows below the header.
Batches = Callable[[int, Sequence[int]], Iterator[pl.DataFrame]]


@dataclass(frozen=True, kw_only=True)
class Grid:
    """One way to see a source as a table: a sheet, a list in a JSON file, or text split at one separator."""

    file: str
    container: str
    head: list[list[str]]
    batches: Batches
    sheet: str | None = None
    # Whether the first row of the head is known to be the header.
    named: bool = False
    # Numbers that were made in Python are never American odds or cents.
    in_memory: bool = False
    # How many of the first columns are the records' own, where the rest come from the objects around them.
    own_columns: int | None = None
    # The decimal mark that this container implies, where no cell shows one.
    usual_mark: str | None = "."
    corrections: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_width(max(map(len, self.head), default=0), self.file)


def check_width(columns: int, file: str) -> None:
    if columns > limits.COLUMNS:
        raise limits.too_large("the table", limits.COLUMNS, "columns", "Remove those not needed.", file=file)


def numbered(rows: pl.DataFrame, first: int) -> pl.DataFrame:
    """The rows with their lines, counted on from the first."""
    return rows.with_row_index(LINE, first)


def as_text(rows: pl.DataFrame) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows.rows()]
