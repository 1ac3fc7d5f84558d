"""A table's rows as the XML of a worksheet (ECMA-376, 18.3), made a column at a time.

xlsxwriter lays out the workbook, but takes microseconds over each cell, so it is given only the headings.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from io import BytesIO
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name, xl_range

from railbird.progress import steps

BLOCK_ROWS = 10_000
MOST_LETTERS = 32_767
DAY_ZERO = datetime(1899, 12, 30)
# XML cannot hold most control characters at all, so a worksheet spells them out.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}
_LINE = pl.col("line")


class Body(NamedTuple):
    """What goes under a sheet's headings, with the format of each column."""

    rows: pl.DataFrame
    looks: Sequence[Format]


def filled(book: IO[bytes], bodies: Mapping[int, Body]) -> bytes:
    """A saved workbook, with rows added to the sheets at these positions."""
    waiting = {f"xl/worksheets/sheet{position + 1}.xml": body for position, body in bodies.items()}
    file = BytesIO()
    with ZipFile(book) as source, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            with target.open(name, "w") as part:
                if name in waiting:
                    _write_sheet(source.read(name).decode(), waiting[name], part)
                else:
                    part.write(source.read(name))
    return file.getvalue()


def _write_sheet(outline: str, body: Body, part: IO[bytes]) -> None:
    extent = xl_range(0, 0, body.rows.height, body.rows.width - 1)
    head, end, tail = outline.rpartition("</sheetData>")
    part.write(re.sub(r'(?<=<dimension ref=")[^"]*', extent, head, count=1).encode())
    for start in steps(range(0, body.rows.height, BLOCK_ROWS), "Writing the workbook"):
        part.write(_rows(body.rows.slice(start, BLOCK_ROWS), body.looks, first_line=start + 2).encode())
    part.write((end + tail).encode())


def _rows(rows: pl.DataFrame, looks: Sequence[Format], first_line: int) -> str:
    block = pl.DataFrame({xl_col_to_name(at): _plain(column) for at, column in enumerate(rows)})
    cells = [
        pl.format(f'<c r="{column.name}{{}}" s="{look.xf_index}"{{}}</c>', _LINE, _content(column))
        for column, look in zip(block, looks, strict=True)
    ]
    row = pl.concat_str(pl.format('<row r="{}">', _LINE), *cells, pl.lit("</row>"), ignore_nulls=True)
    numbered = block.with_row_index("line", first_line).with_columns(_LINE.cast(pl.String))
    xml: str = numbered.select(row.str.join()).item()
    return xml


def _plain(column: pl.Series) -> pl.Series:
    """As one of the things that a cell can hold: a flag, a number or text. A date is a count of days."""
    if column.dtype in (pl.Date, pl.Datetime):
        return (column.cast(pl.Datetime("ms")) - DAY_ZERO).dt.total_days(fractional=True)
    if column.dtype.is_nested():
        return pl.Series(
            [None if value is None else str(value) for value in column.to_list()], dtype=pl.String
        )
    return column if column.dtype.is_numeric() or column.dtype == pl.Boolean else column.cast(pl.String)


def _content(column: pl.Series) -> pl.Expr:
    """Each cell's type and value, or null for an empty one."""
    value = pl.col(column.name)
    if column.dtype == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', value.cast(pl.Int8))
    if column.dtype == pl.String:
        return _text(value)
    number = pl.format("><v>{}</v>", value)
    endless = pl.when(value > 0).then(pl.lit("∞")).otherwise(pl.lit("-∞"))
    return pl.when(value.is_finite()).then(number).when(value.is_infinite()).then(_inline(endless))


def _text(value: pl.Expr) -> pl.Expr:
    # Text that only looks like a spelled-out character has its underscore spelled out.
    literal = value.str.head(MOST_LETTERS).str.replace_all("_(x[0-9a-fA-F]{4})", "_x005F_${1}")
    return _inline(literal.str.replace_many(_ESCAPES))


def _inline(text: pl.Expr) -> pl.Expr:
    return pl.format(' t="inlineStr"><is><t xml:space="preserve">{}</t></is>', text)
