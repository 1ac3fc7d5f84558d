"""The roles of the columns of results, cards and forecasts."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from railbird.reading.data import listed, load
from railbird.reading.tables.roles import ColumnSample, Layout, Role
from railbird.reading.tables.table import FLAGS

_HEADINGS = load("race_headings")
LAYOUTS = tuple(Layout(**layout) for layout in _HEADINGS["layout"])
WORDS = {name: "|".join(listed(words)) for name, words in _HEADINGS["words"].items()}
WITHDRAWN = f"^(?:{WORDS['withdrawn']})$"
# Words in the heading of a price that is not on offer for this race's win.
NOT_OFFERED = (
    "place|fair|rated|model|my|true|tissue|last|past|prev\\w*|avg|average|min|max|lay|inplay|rank|sales?"
)
CLOCK = r"(?:([0-9]+)[:.m']\s*)??([0-9]{1,3}(?:[.,][0-9]+)?)s?"
OUTCOMES = FLAGS | dict.fromkeys(["won", "win", "winner", "w", "placed"], True)
OUTCOMES |= dict.fromkeys(["lost", "lose", "loser", "l", "unplaced"], False)


def every(pattern: str) -> Callable[[Sequence[str]], bool]:
    """A test that most of a column's first cells have this shape."""
    return lambda cells: 2 * sum(bool(re.fullmatch(pattern, cell, re.I)) for cell in cells) > len(cells)


def _unless(pattern: str) -> Callable[[Sequence[str]], bool]:
    return lambda cells: not every(pattern)(cells)


_WHOLE, _RACE_NUMBER = r"\d{1,3}(?:\.0)?", r"(?:r|c|race ?|第 ?)?\d{1,2}(?:\.0)?(?:r| ?場)?"
# What a column must hold to play a role.
_FITS = {
    "date": _unless(rf"{_WHOLE}|\d\d?:\d\d(?::\d\d)?|[a-z]+"),
    "course": _unless(r"c\d\d?|\d"),
    "off": every(r"(?:[01]?\d|2[0-3])[:.h][0-5]\d(?::00)? ?(?:[ap]m|発走)?"),
    "race_id": lambda cells: bool(cells),
    "race_no": every(_RACE_NUMBER),
    "field_size": lambda cells: every(_WHOLE)(cells) and not {*cells} <= {"0", "1"},
    "market": _unless(r"[\d.]+"),
    "number": every(rf"{_WHOLE}[a-dx]?|nr"),
    "ran": lambda cells: all(cell.lower() in FLAGS for cell in cells),
    "won": every("|".join(OUTCOMES)),
    "finish_seconds": every(CLOCK),
}


def _like_odds(column: ColumnSample) -> bool:
    return (
        column.mentions("odds|price")
        and not column.mentions(NOT_OFFERED)
        and every(r"[\d./]+[a-z]?|ev\w*")(column.cells)
    )


def roles(*groups: str, only: Collection[str] | None = None) -> tuple[Role, ...]:
    """The roles of these groups of headings. One that is in several has the headings of them all."""
    headings: dict[str, list[str]] = {}
    for group in groups:
        for role, names in _HEADINGS[group].items():
            if only is None or role in only:
                headings.setdefault(role, []).extend(listed(names))
    tests: dict[str, dict[str, Any]] = {role: {"fits": fits} for role, fits in _FITS.items()}
    tests["odds"] = {"resembles": _like_odds}
    return tuple(Role(role, [], names, **tests.get(role, {})) for role, names in headings.items())


OF_RUNNER = frozenset(each.role for each in roles("runner", "price", "result", "card", "forecast")) | {
    "win_odds"
}
