"""Tables that name their own columns: those in memory and Parquet."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.formats.grid import Grid, as_text, check_width, numbered
from railbird.reading.formats.sources import File, Frame

IN_MEMORY = "the table"
# A batch holds about this many cells.
BATCH_CELLS = 2**24
BATCH_ROWS_IN_MEMORY = 2**24


def memory_grid(source: Frame) -> Grid:
    table = source if isinstance(source, pl.DataFrame | pl.LazyFrame) else _converted(source)
    return frame_grid(table, IN_MEMORY, "a table in memory", in_memory=True)


def parquet_grid(file: File) -> Grid:
    return frame_grid(
        pl.scan_parquet(file.content, glob=False, hive_partitioning=False), file.name, "Parquet"
    )


def frame_grid(
    table: pl.DataFrame | pl.LazyFrame,
    file: str,
    container: str,
    sheet: str | None = None,
    in_memory: bool = False,
) -> Grid:
    schema = table.collect_schema()
    names = schema.names()
    if odd := [_plain(name, kind) for name, kind in schema.items() if isinstance(kind, pl.Extension)]:
        table = table.with_columns(odd)
    check_width(len(names), file)

    def batches(_: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        # Selecting from a table in memory can copy it.
        chosen = (
            pl.DataFrame([table.to_series(at).alias(str(at)) for at in positions])
            if isinstance(table, pl.DataFrame)
            else table.select(pl.nth(at).alias(str(at)) for at in positions)
        )
        height = len(table) if isinstance(table, pl.DataFrame) else table.select(pl.len()).collect().item()
        step = BATCH_ROWS_IN_MEMORY if isinstance(chosen, pl.DataFrame) else BATCH_CELLS // len(positions)
        for start in range(0, max(height, 1), step):
            yield numbered(_collected(chosen.slice(start, step)), start + 1)

    head = _collected(table.head(limits.HEAD_ROWS))
    if any(kind.is_temporal() for kind in head.dtypes):
        head = head.with_columns(pl.selectors.temporal().dt.to_string())
    return Grid(
        file=file,
        container=container,
        head=[names, *as_text(head)],
        batches=batches,
        sheet=sheet,
        named=True,
        in_memory=in_memory,
    )


def _plain(name: str, kind: pl.Extension) -> pl.Expr:
    """A column in another library's own type. Periods are stored as counts, and only days' are dates."""
    stored = pl.col(name).ext.storage()
    if kind.ext_name() != "pandas.period":
        return stored
    return stored.cast(pl.Date) if '"D"' in (kind.ext_metadata() or "") else pl.format("period {}", stored)


def _collected(table: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
    return table if isinstance(table, pl.DataFrame) else table.collect()


def _converted(source: Any) -> pl.DataFrame:
    if hasattr(source, "reset_index"):
        source = source.reset_index(drop=not any(source.index.names), allow_duplicates=True)
    if not hasattr(source, "items"):
        if hasattr(source, "__arrow_c_stream__"):
            return pl.DataFrame(source)
        kind = type(source).__name__
        raise InputError(
            f"a {kind} is not a table.", "Give a path, a polars, pandas or Arrow table, or a dict of lists."
        )
    columns = [_column(values).alias(str(name)) for name, values in source.items()]
    if len({column.name for column in columns}) < len(columns):
        raise InputError("two columns have the same name.", "Rename one.", file=IN_MEMORY)
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name} has {len(column)}" for column in columns)
        raise InputError(f"the columns must be equally long, but {lengths}.", file=IN_MEMORY)
    return pl.DataFrame(columns)


def _column(values: Any) -> pl.Series:
    """A column of one type keeps it. Any other becomes text, so that no odd cell is coerced or blanked."""
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        values = [values]
    try:
        column = pl.Series(values)
        if column.dtype != pl.Object and not isinstance(column.dtype, pl.Extension):
            return column
    except (TypeError, ValueError, OverflowError, ImportError, pl.exceptions.PolarsError):
        pass
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(list(values), dtype=pl.Float64, strict=False)
    texts = pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
    # These are pandas's ways of saying None.
    return texts.replace(["NaT", "<NA>"], None)
