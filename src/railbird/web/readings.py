"""How each file was read, with menus to correct it."""

from contextlib import suppress
from typing import Any, get_args

from railbird.api.inspect import Inspection, inspect_file
from railbird.errors import InputError
from railbird.options.groups import AS_FOUND, OddsFormat
from railbird.reading.formats.containers import grids_of
from railbird.reading.formats.sources import File, Upload
from railbird.report.view import Facts, view_of
from railbird.web.submission import Submission
from railbird.wording import advice_in

# A menu's values, each with its words.
Menu = dict[str, str]

CHOICES: dict[str, Menu] = {
    "odds_format": {name: name.replace("_", " ").title() for name in get_args(OddsFormat)},
    "date_order": {"dmy": "Day first (dmy)", "mdy": "Month first (mdy)", "ymd": "Year first (ymd)"},
    "decimal_mark": {".": "Point, as in 2.5", ",": "Comma, as in 2,5"},
    "encoding": {"cp932": "Japanese", "big5": "Chinese (Big5)", "gb18030": "Chinese (GB)", "cp949": "Korean"}
    | {"cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish"},
}


def reading_of(slot: str, sent: Submission) -> dict[str, Any]:
    """What `reading.html` shows about a slot's first file, which need not be usable."""
    upload = sent.uploads[slot][0]
    kind, prefix = sent.job.slots[slot].holds, sent.job.prefix(slot)
    choices = {} if prefix else _sheets(upload, kind) | CHOICES
    shown = {
        "kind": kind,
        "prefix": prefix,
        "typed": sent.typed,
        "choices": choices,
        "facts": [],
        "roles": [],
        "unfound": [],
    }
    with suppress(InputError):
        shown |= _columns(
            inspect_file(
                upload,
                kind,
                **_own_options(prefix, sent),
                resolutions=sent.uploads.get("resolutions") or None,
            ),
            prefix,
            sent,
        )
    return shown


def _columns(seen: Inspection, prefix: str, sent: Submission) -> dict[str, Any]:
    found = {row["role"]: row for row in seen.table.drop_nulls("role").iter_rows(named=True)}
    every = seen.summary["roles"]
    wanted = [advice.role for advice in advice_in(seen.summary["problem"])]
    roles = [role for role in every if role in (*found, *wanted) or f"column.{prefix}{role}" in sent.typed]
    return {
        "facts": [item for part in view_of(seen).sections if isinstance(part, Facts) for item in part.items],
        "columns": {f"={heading}": heading for heading in seen.table["heading"]} | {"=": "No column"},
        "found": found,
        "roles": roles,
        "unfound": [role for role in every if role not in roles],
    }


def _sheets(upload: Upload, kind: str) -> dict[str, Menu]:
    with suppress(InputError):
        names = {
            grid.sheet: grid.sheet
            for grid in grids_of(File(upload.name, upload.data), AS_FOUND)
            if grid.sheet
        }
        if len(names) > 1:
            together = (
                {"sheets": {"pool": "All as one history", "people": "Each as a person"}}
                if kind == "bets"
                else {}
            )
            return {"sheet": names} | together
    return {}


def _own_options(prefix: str, sent: Submission) -> dict[str, Any]:
    options = sent.reading()
    column = {
        role.removeprefix(prefix): heading
        for role, heading in options["column"].items()
        if role.rpartition(".")[0] == prefix.removesuffix(".")
    }
    # The sheet and the format of odds are the first slot's.
    unshared = {"sheet": None, "odds_format": None} if prefix else {}
    return options | unshared | {"column": column}
