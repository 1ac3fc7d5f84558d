"""JSON whose records lie within others, as runners do in races. Each takes on the cells around it."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

# The heading under which records have the number of the list that they stood in.
LIST = "list number"
# Keys that every level has, and that so say nothing without their level's name.
_OF_ITS_LEVEL = frozenset({"id", "name", "no", "number", "key", "title", "status", "type", "time"})
Records = dict[tuple[str, ...], list[tuple[Mapping[str, Any], Mapping[str, Any]]]]


def nested_records(document: Any) -> Records:
    """By the names of the lists on the way down, each record's own cells and those that it inherits.

    >>> races = {"GB": {"13:10": {"id": "7", "going": "Good", "runners": [{"name": "Kite"}]}}}
    >>> nested_records(races)["runners",]
    [({'name': 'Kite'}, {'race id': '7', 'going': 'Good', 'list number': '1'})]
    """
    found: Records = {}
    _walk(document, (), "", {}, found, count(1))
    return found


def _walk(
    node: Any, path: tuple[str, ...], key: str, around: dict[str, Any], found: Records, lists: Iterator[int]
) -> None:
    if records := _records(node):
        path, around = (*path, key), around | {LIST: str(next(lists))}
        level = (
            key.removesuffix("s")
            if key.lower() in ("bookmakers", "markets", "runners", "horses", "meetings")
            else "race"
        )
        holding = {name for record in records for name, value in record.items() if _records(value)}
        for record in records:
            cells = _cells(record, holding)
            found.setdefault(path, []).append((cells, around))
            inherited = around | _inherited(cells, level)
            for name, value in record.items():
                if name in holding and not _records(value):
                    # A runner with no prices is still a runner.
                    found.setdefault((*path, name), []).append(({}, inherited))
                elif not _is_cell(value):
                    _walk(value, path, name, inherited, found, lists)
    elif isinstance(node, dict):
        around = around | _inherited(_cells(node, set()), "race")
        for name, value in node.items():
            _walk(value, path, name, around, found, lists)
    elif isinstance(node, list):
        for value in node:
            _walk(value, path, key, around, found, lists)


def _records(node: Any) -> list[dict[str, Any]]:
    """A list of objects, or an object of like objects that hold no lists of them."""
    if isinstance(node, dict) and len(node) > 1 and all(isinstance(each, dict) for each in node.values()):
        first, *others = values = list(node.values())
        alike = all(2 * len(first.keys() & each.keys()) > len(first) for each in others)
        flat = not any(_records(value) or _holds_records(value) for each in values for value in each.values())
        return [{"key": key, **each} for key, each in node.items()] if alike and flat else []
    return [each for each in node if isinstance(each, dict)] if isinstance(node, list) else []


def _holds_records(node: Any) -> bool:
    return isinstance(node, dict) and any(_records(each) or _holds_records(each) for each in node.values())


def _is_cell(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _cells(record: Mapping[str, Any], holding: set[str]) -> dict[str, Any]:
    """Its cells and those of its inner objects, as in "jockey.name"."""
    cells = {}
    for name, value in record.items():
        if _is_cell(value) and name not in holding:
            cells[name] = value
        elif isinstance(value, dict) and not _holds_records(value) and not _records(value):
            cells |= {f"{name}.{inner}": cell for inner, cell in _cells(value, set()).items()}
    return cells


def _inherited(cells: Mapping[str, Any], level: str) -> dict[str, Any]:
    """A race's facts may stand in an object of their own, as in "race_info.course"."""
    named = {}
    for name, value in cells.items():
        box, _, inner = name.partition(".")
        name = inner if inner and any(word in box.lower() for word in ("race", "info", "meta")) else name
        named[f"{level} {name}" if name.lower() in _OF_ITS_LEVEL else name] = value
    return named
