"""A source's container, told from its first bytes and never from its name."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.delimited import delimited_grids, pieces
from railbird.reading.formats.frames import memory_grid, parquet_grid
from railbird.reading.formats.grid import Grid
from railbird.reading.formats.json_records import json_grids
from railbird.reading.formats.sources import File, Frame
from railbird.reading.formats.workbooks import named_sheet, workbook_grids

AnyReading = TypeVar("AnyReading", bound=Reading)

_JSON = r'\s*(\{\s*["}]|\[\s*[\[\]{])'
_JSON_BELOW_A_LINE = r'.*\n[\s\[]*\{\s*"\w+"\s*:'


def corrected(options: AnyReading, source: File | Frame | Grid) -> AnyReading:
    """The options, with any that were given for this file alone."""
    if not isinstance(source, File | Grid) or not source.corrections:
        return options
    own = {name: value for name, value in source.corrections.items() if name in options.declared()}
    return options.but(**own | {"column": {**options.column, **own.get("column", {})}})


def grids_of(part: File | Frame, options: Reading, *, nested: bool = False) -> list[Grid]:
    """Every way to see a file or a table in memory as rows and columns."""
    if not isinstance(part, File):
        return [memory_grid(part)]
    options = corrected(options, part)
    with refusing_damage(part.name):
        grids = _file_grids(replace(part, encoding=options.encoding), options.sheet, nested=nested)
    grids = [replace(grid, corrections=part.corrections) for grid in grids]
    return [_partitioned(grid, part) for grid in grids] if part.partition else grids


@contextmanager
def refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        RecursionError,
        UnicodeError,
        OSError,
    ) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(
            f"cannot be read, and may be damaged ({cause}).", "Export it again.", file=file
        ) from None


def _file_grids(file: File, sheet: str | None, *, nested: bool) -> list[Grid]:
    with file.opened() as stream:
        magic = stream.read(4)
    if magic == b"PAR1":
        return [parquet_grid(file)]
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return workbook_grids(file, sheet)
    start = next(pieces(file), b"").decode()
    if not start.strip():
        raise InputError("the file is empty.", "It needs a header and at least one row.", file=file.name)
    if re.match(r"\s*(%PDF|<[!?a-zA-Z])", start):
        raise InputError("this is a PDF, XML or web page.", "Save its table as CSV or xlsx.", file=file.name)
    if not re.match(_JSON, start):
        if re.match(_JSON_BELOW_A_LINE, start):
            raise InputError(
                "this line is not part of the JSON below it.", "Remove it.", file=file.name, line=1
            )
        return delimited_grids(file, start)
    grids = json_grids(file, nested=nested)
    if sheet is not None and len(grids) > 1:
        chosen = named_sheet([grid.sheet or "" for grid in grids], sheet, file.name)
        return [grid for grid in grids if (grid.sheet or "") == chosen]
    return grids


def _partitioned(grid: Grid, file: File) -> Grid:
    """The grid with the columns that its folders' names hold. Such a file starts with its header."""
    header = grid.head[0] if grid.head else []
    extra = {key: value for key, value in file.partition.items() if key not in header}
    values = dict(enumerate(extra.values(), len(header)))

    def batches(header_row: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        for batch in grid.batches(header_row, [position for position in positions if position not in values]):
            yield batch.with_columns(pl.lit(values[p]).alias(str(p)) for p in positions if p in values)

    head = [[*header, *extra], *([*row, *extra.values()] for row in grid.head[1:])]
    return replace(grid, head=head, batches=batches)
