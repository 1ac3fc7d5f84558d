"""The rows of files of results, before they are set against each other. Only what is new is read again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading import limits
from railbird.reading.formats.sources import File, Frame
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.result_rows import race_rows, runner_rows
from railbird.reading.racing.sheets import NAMING, Wanted, find_tables
from railbird.shelves import Entry, Shelf, key_of, packed, unpacked

RUNS = 3_000_000
# A file that has grown is read as about this many of its first and last rows, and then its new lines.
SAMPLE_ROWS = 1_000


class Listed(NamedTuple):
    """`rows` are those of `runner_rows`, each with the place of its `file` among the `files`."""

    rows: pl.DataFrame
    files: list[str]
    remarks: Remarks
    # Whether no table leans on another for its races.
    separable: bool = True


def read_files(parts: Sequence[File | Frame], wanted: Wanted, options: Reading, shelf: Shelf) -> Listed:
    """Files on the shelf are not read again, if they are still the first and only the last has grown."""
    files = [part for part in parts if isinstance(part, File)]
    if len(files) < len(parts) or not shelf.keeps:
        return _read(parts, wanted, options)
    key = key_of("rows", repr((vars(options), wanted.extra, wanted.bookmakers, files[0])))
    marks, listed = [key_of(repr(file), file.content) for file in files], None
    if kept := shelf.get(key):
        # Whatever goes wrong with a part is for a reading of the whole to say.
        with suppress(InputError):
            listed = _extended(kept, files, marks, wanted, options)
    listed = listed or _read(files, wanted, options)
    if listed.separable and len(listed.remarks.skipped) < limits.LISTED_ROWS:
        about = {"files": listed.files, "remarks": listed.remarks.plain(), "marks": marks}
        shelf.put(key, packed(listed.rows, about | {"size": files[-1].size}), rows=len(listed.rows))
    return listed


def _read(parts: Sequence[File | Frame], wanted: Wanted, options: Reading) -> Listed:
    tables, of_races = find_tables(parts, wanted, options, remarks := Remarks())
    _check_size(sum(map(len, tables)), tables[-1].file)
    named = [
        (frozenset(table.header.positions.keys() & NAMING), race_rows(table, remarks)) for table in of_races
    ]
    # Races may in turn belong to meetings, which have fewer names and so are joined last.
    races = [
        _joined([rows for names, rows in named if names == wanted_names])
        for wanted_names in sorted(dict(named), key=len, reverse=True)
    ]
    rows = [
        runner_rows(table, races, wanted.extra, remarks, alone=len(tables) == 1).with_columns(file=index)
        for index, table in enumerate(tables)
    ]
    places = {name: at for at, name in enumerate(dict.fromkeys(table.file for table in (*tables, *of_races)))}
    remarks.skipped.sort(key=lambda row: places[row["file"]])
    return Listed(_joined(rows), [table.file for table in tables], remarks, separable=not of_races)


def _extended(
    kept: Entry, files: list[File], marks: list[str], wanted: Wanted, options: Reading
) -> Listed | None:
    rows, about = unpacked(kept)
    listed, (*earlier, last) = Listed(rows, about["files"], Remarks.of(about["remarks"])), about["marks"]
    if marks[: len(earlier)] != earlier or len(files) == len(earlier):
        return None
    grown, *new = files[len(earlier) :]
    if marks[len(earlier)] != last:
        if (more := _new_lines(listed, grown, about["size"], last, wanted, options)) is None:
            return None
        listed = listed._replace(rows=_joined([rows, more]))
    if new:
        if not (following := _read(new, wanted, options)).separable:
            return None
        rows = _joined([listed.rows, following.rows.with_columns(pl.col("file") + len(listed.files))])
        listed.remarks.add(following.remarks)
        listed = listed._replace(rows=rows, files=listed.files + following.files)
    _check_size(len(listed.rows), listed.files[-1])
    return listed if len(listed.remarks.skipped) < limits.LISTED_ROWS else None


def _new_lines(
    listed: Listed, file: File, size: int, mark: str, wanted: Wanted, options: Reading
) -> pl.DataFrame | None:
    """The later days at the end of a text file, if they leave the reading of the rest as it was.

    How a column is read depends on all of its cells. So the new lines are read below the file's first and
    last ones, which must have cells in the same columns and come out as they did before.
    """
    data, known = file.stored(), listed.rows.filter(file=len(listed.files) - 1)
    old = memoryview(data)[:size]
    ends = np.flatnonzero(np.frombuffer(old, np.uint8) == ord("\n")) + 1
    if listed.remarks.notes or len(ends) != known["line"].max() or ends[-1] != size:
        return None
    if key_of(repr(file), old) != mark:
        return None
    # The last rows begin with a day, since a race may be named only beside its first runner.
    lines, days = known["line"], known["date"]
    resumed = lines[int(days.eq_missing(days.tail(SAMPLE_ROWS)[0]).arg_max() or 0)] - 1
    opening = min(lines.head(SAMPLE_ROWS)[-1], resumed)
    sample = data[: ends[opening - 1]] + data[ends[resumed - 1] :] if opening < resumed else data
    again, line = _read([replace(file, content=sample)], wanted, options), pl.col("line")
    rows = again.rows.with_columns(line + (line > opening) * (resumed - opening), file=len(listed.files) - 1)
    shown, new = rows.filter(line <= len(ends)), rows.filter(line > len(ends))
    agrees = (
        not again.remarks.notes
        and all(row["line"] + resumed - opening <= len(ends) for row in again.remarks.skipped)
        and shown.equals(known.filter(~line.is_between(opening + 1, resumed)))
        and all(shown[column.name].count() for column in new if column.count())
        and new["date"].gt(days.max()).fill_null(False).all()
    )
    return new if agrees else None


def _joined(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables, how="vertical_relaxed")


def _check_size(runs: int, file: str) -> None:
    if runs > RUNS:
        raise limits.too_large("the history", RUNS, "runs", "Give its latest years.", file=file)
