"""The sheets of xlsx, xls and ods files, with every cell as text."""

import io
import zipfile
from collections.abc import Iterator, Sequence

import fastexcel
import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.grid import Grid, as_text, check_width, numbered
from railbird.reading.sources import File


def workbook_grids(file: File, only: str | None) -> list[Grid]:
    """The sheet that was asked for, or else every visible one."""
    data = file.whole()
    try:
        if data.startswith(b"PK"):
            file.check_unpacked(
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()),
                2 * limits.WHOLE_BYTES,
            )
        book = fastexcel.read_excel(data)
        names = book.sheet_names if only is None else [named_sheet(book.sheet_names, only, file.name)]
        # Inferring types would blank a late "5/2" in a column of numbers.
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        return [_grid(sheet, file.name) for sheet in sheets if only is not None or sheet.visible == "visible"]
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        message = "this is not a workbook that can be opened. Unzip it, remove its password or save it again as xlsx."
        raise InputError(message, file=file.name) from None


def named_sheet(names: Sequence[str], wanted: str, file: str) -> str:
    """The sheet with this name in any case, or with this number, counting from 1."""
    known = {str(number): name for number, name in enumerate(names, 1)} | {
        n.strip().casefold(): n for n in names
    }
    if (key := str(wanted).strip().casefold()) not in known:
        raise InputError(
            f'there is no sheet "{wanted}". Pass --sheet with one of: {", ".join(names)}.', file=file
        )
    return known[key]


def _grid(sheet: fastexcel.ExcelSheet, file: str) -> Grid:
    check_width(sheet.width, file)
    if sheet.width * sheet.total_height > limits.WORKBOOK_CELLS:
        raise limits.too_large(
            f'the sheet "{sheet.name}"', limits.WORKBOOK_CELLS, "cells", "Save it as CSV.", file=file
        )
    cells = sheet.to_polars()

    def batches(header: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        yield numbered(cells.slice(header + 1).select(pl.nth(p).alias(str(p)) for p in positions), header + 2)

    head = as_text(cells.head(limits.HEAD_ROWS))
    return Grid(file=file, container="a workbook", head=head, batches=batches, sheet=sheet.name)
