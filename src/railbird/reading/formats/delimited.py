"""CSV and its kin, read a piece at a time with every cell as text."""

import codecs
import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.formats.grid import LINE, OVERFLOW, Grid, numbered
from railbird.reading.formats.sources import File
from railbird.wording import Advice, Phrase

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
# Bytes become text in pieces, whose copies stay in the processor's cache. The first holds the header.
PIECE_BYTES = 5 * limits.MEGABYTE
# Only a file whose lines end in bare returns has a longer stretch without a line feed.
_LONGEST_LINE = 48 * limits.MEGABYTE
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# We say ourselves when text does not decode.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def utf8(data: bytes, file: File) -> bytes:
    """Text in any usual encoding as UTF-8, with no byte-order mark and no line ended by a bare return."""
    from bs4 import UnicodeDammit

    tried = [str(file.encoding)] if _is_wide(file) else ["utf-8", file.encoding or "windows-1252"]
    text = UnicodeDammit(data, user_encodings=tried)
    if text.contains_replacement_characters or text.original_encoding not in (
        *tried,
        text.detector.sniffed_encoding,
    ):
        fix = Phrase("Save it as UTF-8 or, to name its encoding, {}.", Advice("encoding", "NAME"))
        raise InputError(
            f"this is not a table in any known form, or its text is not in {' or '.join(tried)}.",
            fix,
            file=file.name,
        )
    data = bytes(text.markup) if text.original_encoding == "utf-8" else (text.unicode_markup or "").encode()
    return re.sub(rb"\r+\n?", b"\n", data) if re.search(rb"\r[^\n]", data[: limits.CELL_LENGTH]) else data


def _is_wide(file: File) -> bool:
    return (file.encoding or "").startswith(("utf-16", "utf-32"))


def pieces(file: File) -> Iterator[bytes]:
    """The file as UTF-8, in pieces that end where a row does."""
    with file.opened() as stream:
        if stream.read(2) in _UTF16 or _is_wide(file):
            # Its line ends are not single bytes, so it cannot be cut at them.
            yield utf8(file.whole(), file)
            return
        stream.seek(0)
        while block := stream.read(PIECE_BYTES if stream.tell() else PIECE_BYTES // 5 + 1):
            ends = [stream.readline(_LONGEST_LINE)]
            quotes = block.count(b'"') + ends[0].count(b'"') if b'"' in block or b'"' in ends[0] else 0
            # An odd count is a quoted cell that runs on or, if it never closes, a stray mark.
            while quotes % 2 and ends[-1] and sum(map(len, ends)) < limits.CELL_LENGTH:
                ends.append(stream.readline(_LONGEST_LINE))
                quotes += ends[-1].count(b'"')
            file.check_unpacked(max(stream.tell(), file.size), limits.STREAMED_BYTES)
            yield utf8(b"".join([block, *ends]), file)


def delimited_grids(file: File, start: str) -> list[Grid]:
    """The text split at each separator that it might have. The headings then show which is right."""
    if start.count("\0") > len(start) / 300 + 1:
        raise InputError("this is not a table in any known form.", "Save it as CSV or xlsx.", file=file.name)
    declared = re.match(r'"?sep=([ -~\t])', start, re.IGNORECASE)
    separators = [declared[1]] if declared else [each for each in SEPARATORS if each in start] or [","]
    grids, faults = [], []
    for separator in separators:
        try:
            grids.append(_grid(file, start, separator))
        except InputError as fault:
            faults.append(fault)
    if not grids:
        raise faults[0]
    return grids


def _grid(file: File, start: str, separator: str) -> Grid:
    rows = list(islice(_rows(start, separator, file.name, 1), limits.HEAD_ROWS))

    def batches(header: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        cells, _, line = rows[header]
        above = line - 1
        for piece in pieces(file):
            part, line = _parsed(piece, above, separator, len(cells), positions, file.name, line)
            above = 0
            yield part

    return Grid(
        file=file.name,
        container=f"text separated by {SEPARATORS.get(separator, repr(separator))}",
        head=[cells for cells, _, _ in rows],
        batches=batches,
        usual_mark="." if separator == "," else None,
    )


def _rows(text: str, separator: str, file: str, first: int) -> Iterator[tuple[list[str], int, int]]:
    """Each row's cells, its line and the next row's line, by the lenient rules of a spreadsheet."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            yield cells, line, first + reader.line_num
            line = first + reader.line_num
    except csv.Error:
        fix = "Shorten it, or close its quotation mark."
        raise limits.too_large(
            "a cell", limits.CELL_LENGTH, "characters", fix, file=file, line=line
        ) from None


def _parsed(
    block: bytes, above: int, separator: str, width: int, positions: Sequence[int], file: str, first: int
) -> tuple[pl.DataFrame, int]:
    """A block's rows from below its first lines, and the line that follows them."""
    names = [*map(str, range(width)), OVERFLOW]
    wanted = [*map(pl.col, map(str, positions)), pl.col(OVERFLOW).str.contains(r"\S")]
    split = partial(
        pl.scan_csv,
        has_header=False,
        separator=separator,
        schema=dict.fromkeys(names, pl.String),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
    if b'"' not in block or _plainly_quoted(block, separator):
        rows = split(block, skip_lines=above).select(wanted).collect(engine="in-memory")
        return numbered(rows, first), first + rows.height
    tidy, lines, following = _requoted(
        "".join(block.decode().split("\n", above)[above:]), separator, width, file, first
    )
    return split(tidy).select(wanted).collect().insert_column(0, pl.Series(LINE, lines, pl.UInt32)), following


def _plainly_quoted(block: bytes, separator: str) -> bool:
    """Whether every quotation mark belongs to a quoted cell that stays on its line."""
    mark = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)'
    return bool(pl.Series([block.decode()]).str.contains(rf"\A(?:{cell}(?:{mark}|\r?\n))*{cell}\r?\z").item())


def _requoted(text: str, separator: str, width: int, file: str, first: int) -> tuple[bytes, list[int], int]:
    """Text with stray quotation marks or cells of several lines as strict CSV, with each row's line."""
    tidy, lines, following = io.StringIO(), [], first
    writer = csv.writer(tidy, delimiter=separator, lineterminator="\n")
    for cells, line, following in _rows(text, separator, file, first):
        swallowed = (part for cell in cells if following > line + 1 for part in cell.split("\n")[1:])
        if any(part.count(separator) >= max(width - 1, 1) for part in swallowed):
            message = "a quotation mark opens here and swallows the rows below."
            raise InputError(message, "Close it or remove it.", file=file, line=line)
        writer.writerow(cells)
        lines.append(line)
    return tidy.getvalue().encode(), lines, following
