"""Tables that name their own columns: those in memory, Parquet and JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.delimited import utf8
from railbird.reading.grid import Grid, as_text, check_width, numbered
from railbird.reading.sources import File, Frame

IN_MEMORY = "the table"
# A batch holds about this many cells.
BATCH_CELLS = 2**24
BATCH_ROWS_IN_MEMORY = 2**24


def memory_grid(source: Frame) -> Grid:
    table = source if isinstance(source, pl.DataFrame | pl.LazyFrame) else _converted(source)
    return _grid(table, IN_MEMORY, "a table in memory", in_memory=True)


def parquet_grid(file: File) -> Grid:
    return _grid(pl.scan_parquet(file.content, glob=False, hive_partitioning=False), file.name, "Parquet")


def _grid(
    table: pl.DataFrame | pl.LazyFrame,
    file: str,
    container: str,
    sheet: str | None = None,
    in_memory: bool = False,
) -> Grid:
    names = table.collect_schema().names()
    check_width(len(names), file)

    def batches(_: int, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        chosen = table.select(pl.nth(position).alias(str(position)) for position in positions)
        height = table.lazy().select(pl.len()).collect().item()
        step = BATCH_ROWS_IN_MEMORY if isinstance(chosen, pl.DataFrame) else BATCH_CELLS // len(positions)
        for start in range(0, max(height, 1), step):
            rows = chosen.slice(start, step)
            yield numbered(rows if isinstance(rows, pl.DataFrame) else rows.collect(), start + 1)

    head = table.lazy().head(limits.HEAD_ROWS).collect()
    sample = as_text(head.with_columns(pl.selectors.temporal().dt.to_string()))
    return Grid(
        file=file,
        container=container,
        head=[names, *sample],
        batches=batches,
        sheet=sheet,
        named=True,
        in_memory=in_memory,
    )


def _converted(source: Any) -> pl.DataFrame:
    if hasattr(source, "reset_index"):
        source = source.reset_index(drop=not any(source.index.names), allow_duplicates=True)
    if not hasattr(source, "items"):
        if hasattr(source, "__arrow_c_stream__"):
            return pl.DataFrame(source)
        kind = type(source).__name__
        raise InputError(
            f"a {kind} is not a table. Give a path, a polars, pandas or Arrow table, or a dict of lists."
        )
    columns = [_column(values).alias(str(name)) for name, values in source.items()]
    if len({column.name for column in columns}) < len(columns):
        raise InputError("two columns have the same name. Rename one.", file=IN_MEMORY)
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
        if column.dtype != pl.Object:
            return column
    except (TypeError, ValueError, OverflowError, ImportError, pl.exceptions.PolarsError):
        pass
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(list(values), dtype=pl.Float64, strict=False)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def json_grids(file: File) -> list[Grid]:
    """Each list of records in a JSON or JSON Lines file, however deep, as if it were a sheet."""
    documents = _documents(utf8(file.whole(limits.JSON_BYTES)).decode(), file.name)
    found: dict[str, list[Mapping[str, Any]]] = {}
    for path, records in _record_lists(documents[0] if len(documents) == 1 else documents, ""):
        found.setdefault(path, []).extend(records)
    if not found:
        raise InputError(
            'there is no list of rows in this JSON. Give [{"odds": 2.5, ...}, ...].', file=file.name
        )
    return [
        _grid(pl.DataFrame(list(_columns(records, file.name))), file.name, "JSON", path or None)
        for path, records in found.items()
    ]


def _documents(text: str, file: str) -> list[Any]:
    # Numbers stay text, so that a long id keeps its digits and a late "5/2" its place.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    documents, end, text = [], 0, text.rstrip()
    try:
        while end < len(text):
            while text[end].isspace():
                end += 1
            document, end = decoder.raw_decode(text, end)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON: {error.msg}. Export it again.", file=file, line=error.lineno
        ) from None
    return documents


def _record_lists(node: Any, path: str) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    if isinstance(node, list) and node and all(isinstance(item, list) for item in node):
        yield path, [dict(zip(map(str, node[0]), row, strict=False)) for row in node[1:]]
    elif isinstance(node, list) and any(isinstance(item, dict) for item in node):
        yield path, [item if isinstance(item, dict) else {} for item in node]
        # Pages of an API's answer each hold a list of their own.
        for item in node:
            if isinstance(item, dict) and len(item) <= 3:
                yield from _record_lists(item, path)
    elif isinstance(node, dict):
        yield from _in_object(node, path)


def _in_object(node: dict[str, Any], path: str) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    values = list(node.values())
    if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
        yield from _record_lists([node["columns"], *node["data"]], path)
    elif values and all(
        isinstance(v, list) and v and len(v) == len(values[0]) and _is_cell(v[0]) for v in values
    ):
        yield path, [dict(zip(node, row, strict=True)) for row in zip(*values, strict=True)]
    elif values and all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        yield path, [{name: column.get(row) for name, column in node.items()} for row in values[0]]
    elif len(values) > 1 and all(isinstance(v, dict) and all(map(_is_cell, v.values())) for v in values):
        yield path, values
    else:
        for key, value in node.items():
            yield from _record_lists(value, f"{path}.{key}".lstrip("."))


def _is_cell(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _columns(records: Sequence[Mapping[str, Any]], file: str, prefix: str = "") -> Iterator[pl.Series]:
    """Each key as a column of text. The keys of an inner object follow its own, as in "price.decimal"."""
    names = dict.fromkeys(chain.from_iterable(records))
    check_width(len(names), file)
    for name in names:
        values = [record.get(name) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {dict}:
            yield from _columns([value or {} for value in values], file, f"{prefix}{name}.")
        elif kinds <= {str}:
            yield pl.Series(prefix + name, values, pl.String)
        else:
            yield pl.Series(prefix + name, [None if value is None else str(value) for value in values])
