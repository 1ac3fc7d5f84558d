"""How each file was read, with menus to correct it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from railbird.api.inspect import columns_of, inspect_file
from railbird.errors import InputError
from railbird.options.groups import AS_FOUND, OddsFormat
from railbird.reading.bets import resolutions
from railbird.reading.formats.containers import grids_of
from railbird.reading.formats.sources import File, Upload
from railbird.reading.racing import numbers, tickets, user_forecasts
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import survey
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
TOGETHER = {"pool": "All as one history", "people": "Each as a person"}
# The roles in the kinds of file that `inspect` does not describe.
OTHER_KINDS: dict[str, Sequence[Role]] = {
    "forecasts": user_forecasts.FIELDS,
    "resolutions": resolutions.FIELDS,
    "tickets": tickets.FIELDS,
}


def reading_of(sent: Submission, slot: str, at: int) -> dict[str, Any]:
    """What `reading.html` shows about one file, which need not be usable."""
    upload, kind = sent.uploads[slot][at], sent.job.slots[slot].holds
    corrections = dict(upload.corrections)
    column = {f"column.{role}": f"={heading}" for role, heading in corrections.pop("column", {}).items()}
    shown = {
        "id": f"{sent.job.name}-{slot}-{at}",
        "chosen": corrections | column,
        "choices": _sheets(upload, kind) | CHOICES,
    }
    # A correction that makes the file unreadable must not take away the menu that undoes it.
    for tried in (upload, replace(upload, corrections=corrections), replace(upload, corrections={})):
        with suppress(InputError):
            return shown | _columns(tried, kind, sent, column)
    return shown | {"facts": [], "roles": [], "unfound": []}


def _columns(upload: Upload, kind: str, sent: Submission, chosen: Collection[str]) -> dict[str, Any]:
    if kind in OTHER_KINDS:
        table = columns_of(survey(upload, OTHER_KINDS[kind]), {})
        every, facts = [each.role for each in OTHER_KINDS[kind]], []
        wanted = [
            each.role for each in OTHER_KINDS[kind] if each.required or each.role in ("probability", "odds")
        ]
    else:
        seen = inspect_file(upload, kind, resolutions=sent.uploads.get("resolutions") or None)
        table, every = seen.table, seen.summary["roles"]
        facts = [item for part in view_of(seen).sections if isinstance(part, Facts) for item in part.items]
        wanted = [advice.role for advice in advice_in(seen.summary["problem"])]
    if (sent.job.name, kind) == ("exotics", "card") and not sent.uploads["history"] + sent.uploads[
        "forecasts"
    ]:
        every, wanted = [each.role for each in numbers.FIELDS if each.role in every], ["number"]
    found = {row["role"]: row for row in table.drop_nulls("role").iter_rows(named=True)}
    roles = [role for role in every if role in (*found, *wanted) or f"column.{role}" in chosen]
    return {
        "facts": [(label, value) for label, value in facts if label != "File"],
        "columns": {f"={heading}": heading for heading in table["heading"]} | {"=": "No column"},
        "found": found,
        "roles": roles,
        "unfound": [role for role in every if role not in roles],
    }


def _sheets(upload: Upload, kind: str) -> dict[str, Menu]:
    with suppress(InputError):
        grids = grids_of(File(upload.name, upload.data), AS_FOUND)
        if len(names := {grid.sheet: grid.sheet for grid in grids if grid.sheet}) > 1:
            return {"sheet": names} | ({"sheets": TOGETHER} if kind == "bets" else {})
    return {}
