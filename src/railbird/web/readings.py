"""How each file was read, with menus to correct it."""

import re
from contextlib import suppress
from typing import Any, cast, get_args

from railbird.api.inspect import Inspection, inspect_file
from railbird.errors import InputError
from railbird.odds.spellings import OddsFormat
from railbird.reading.formats.containers import grids_of
from railbird.reading.formats.sources import File, Upload
from railbird.reading.options import ReadOptions
from railbird.report.view import Facts, view_of
from railbird.web.jobs import Slot
from railbird.web.submission import Submission

# A menu's values, each with its words.
Options = dict[str, str]

CHOICES: dict[str, Options] = {
    "odds_format": {name: name.capitalize() for name in get_args(OddsFormat)},
    "date_order": {"dmy": "Day first (dmy)", "mdy": "Month first (mdy)", "ymd": "Year first (ymd)"},
    "decimal_mark": {".": "Point, as in 2.5", ",": "Comma, as in 2,5"},
}


def reading_of(slot: Slot, sent: Submission) -> dict[str, Any]:
    """What `reading.html` shows about a slot's first file, which need not be usable."""
    upload = sent.uploads[slot.name][0]
    choices = {} if slot.prefix else _sheets(upload) | CHOICES
    shown = {"slot": slot, "typed": sent.typed, "choices": choices, "facts": [], "roles": [], "unfound": []}
    with suppress(InputError):
        shown |= _columns(inspect_file(upload, slot.kind, **_own_options(slot, sent)), slot, sent)
    return shown


def _columns(seen: Inspection, slot: Slot, sent: Submission) -> dict[str, Any]:
    found = {row["role"]: row for row in seen.table.drop_nulls("role").iter_rows(named=True)}
    every = seen.summary["roles"]
    wanted = re.findall(r"--column (\w+)=", seen.summary["problem"] or "")
    roles = [
        role for role in every if role in (*found, *wanted) or f"column.{slot.prefix}{role}" in sent.typed
    ]
    return {
        "facts": [item for part in view_of(seen).sections if isinstance(part, Facts) for item in part.items],
        "columns": {f"={heading}": heading for heading in seen.table["heading"]} | {"=": "No column"},
        "found": found,
        "roles": roles,
        "unfound": [role for role in every if role not in roles],
    }


def _sheets(upload: Upload) -> dict[str, Options]:
    with suppress(InputError):
        names = {
            grid.sheet: grid.sheet for grid in grids_of(File(upload.name, upload.data), None) if grid.sheet
        }
        if len(names) > 1:
            return {"sheet": names}
    return {}


def _own_options(slot: Slot, sent: Submission) -> ReadOptions:
    options: dict[str, Any] = dict(sent.reading())
    column = {
        role.removeprefix(slot.prefix): heading
        for role, heading in options["column"].items()
        if role.rpartition(".")[0] == slot.prefix.removesuffix(".")
    }
    # The sheet and the format of odds are the first slot's.
    unshared = {"sheet": None, "odds_format": None} if slot.prefix else {}
    return cast(ReadOptions, options | unshared | {"column": column})
