"""The sheets of xlsx, xls and ods files, with every cell as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence

import fastexcel
import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.formats.grid import Grid, as_text, check_width, numbered
from railbird.reading.formats.sources import File
from railbird.wording import Advice, Phrase


def workbook_grids(file: File, only: str | None) -> list[Grid]:
    """The sheet that was asked for, or else every visible one."""
    data = file.whole()
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), file)
        book = fastexcel.read_excel(data)
        names = book.sheet_names if only is None else [named_sheet(book.sheet_names, only, file.name)]
        # Inferring types would blank a late "5/2" in a column of numbers.
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
        return [_grid(sheet, file.name) for sheet in sheets if only is not None or sheet.visible == "visible"]
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError):
        fix = "Unzip it, remove its password or save it again as xlsx."
        raise InputError("this is not a workbook that opens.", fix, file=file.name) from None


def _check_size(archive: zipfile.ZipFile, file: File) -> None:
    """One stray cell in a far corner makes a sheet as large as its corners, so look before opening it."""
    file.check_unpacked(sum(part.file_size for part in archive.infolist()), 2 * limits.WHOLE_BYTES)
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as sheet:
            corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
        if corner:
            columns = sum(26**place * (letter - 64) for place, letter in enumerate(reversed(corner[1])))
            _check_cells(columns * int(corner[2]), file.name)


def _check_cells(cells: int, file: str) -> None:
    if cells > limits.WORKBOOK_CELLS:
        fix = "Delete any stray cell far from the table, or save it as CSV."
        raise limits.too_large("a sheet", limits.WORKBOOK_CELLS, "cells", fix, file=file)


def named_sheet(names: Sequence[str], wanted: str, file: str) -> str:
    """The sheet with this name in any case, or with this number, counting from 1."""
    known = {str(number): name for number, name in enumerate(names, 1)} | {
        n.strip().casefold(): n for n in names
    }
    if (key := str(wanted).strip().casefold()) not in known:
        raise InputError(f'there is no sheet "{wanted}".', Phrase("{}.", Advice("sheet", *names)), file=file)
    return known[key]


def _grid(sheet: fastexcel.ExcelSheet, file: str) -> Grid:
    check_width(sheet.width, file)
    _check_cells(sheet.width * sheet.total_height, file)
    cells = sheet.to_polars()

    def batches(header: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        yield numbered(cells.slice(header + 1).select(pl.nth(p).alias(str(p)) for p in positions), header + 2)

    head = as_text(cells.head(limits.HEAD_ROWS))
    return Grid(file=file, container="a workbook", head=head, batches=batches, sheet=sheet.name)
