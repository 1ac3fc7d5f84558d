"""The lists of records in JSON and JSON Lines, with every cell as text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.formats.delimited import utf8
from railbird.reading.formats.frames import frame_grid
from railbird.reading.formats.grid import Grid, check_width
from railbird.reading.formats.nested import nested_records
from railbird.reading.formats.sources import File


def json_grids(file: File, *, nested: bool) -> list[Grid]:
    """Each list of records in a JSON or JSON Lines file, however deep, as if it were a sheet.

    If they are `nested`, lists of one name are one sheet, whose records take on the cells around them.
    """
    documents = _documents(utf8(file.whole(limits.JSON_BYTES), file).decode(), file.name)
    if nested and (grids := list(_nested_grids(documents, file.name))):
        return grids
    # JSON Lines of one row is an object with nothing but cells.
    first = documents[0] if len(documents) == 1 else None
    is_row = isinstance(first, dict) and len(first) > 1 and all(map(_is_cell, first.values()))
    found: dict[str, list[Mapping[str, Any]]] = {}
    for path, records in _record_lists(documents if first is None or is_row else first, ""):
        found.setdefault(path, []).extend(records)
    if not found:
        raise InputError(
            "there is no list of rows in this JSON.", 'Give [{"odds": 2.5, ...}, ...].', file=file.name
        )
    return [
        frame_grid(pl.DataFrame(list(_columns(records, file.name))), file.name, "JSON", path or None)
        for path, records in found.items()
    ]


def _nested_grids(documents: list[Any], file: str) -> Iterator[Grid]:
    lists = nested_records(documents if len(documents) > 1 else documents[0])
    # A table that pandas saved by columns is an object of like objects too.
    if any("".join(records[0][0].keys() - {"key"}).isdigit() for records in lists.values()):
        return
    for path, records in lists.items():
        own = list(_columns([cells for cells, _ in records], file))
        names = {column.name for column in own}
        outer = [
            column for column in _columns([around for _, around in records], file) if column.name not in names
        ]
        if own:
            grid = frame_grid(
                pl.DataFrame([*own, *outer]), file, "JSON", ".".join(filter(None, path)) or None
            )
            yield replace(grid, own_columns=len(own))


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
            f"this is not valid JSON: {error.msg}.", "Export it again.", file=file, line=error.lineno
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
                yield from _labelled(item, path)
    elif isinstance(node, dict):
        yield from _in_object(node, path)


def _labelled(group: dict[str, Any], path: str) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    """The lists in a group such as {"name": "Ann", "bets": [...]}, whose words hold for each record."""
    labels = {key: value for key, value in group.items() if isinstance(value, str) and value[:1].isalpha()}
    for inner, records in _record_lists(group, path):
        yield inner, [{**labels, **record} for record in records] if labels else records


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
