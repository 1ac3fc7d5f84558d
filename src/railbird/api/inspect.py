"""How a file is understood."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypedDict

import polars as pl

from railbird.api.result import Result
from railbird.errors import InputError
from railbird.options.commands import InspectOptions
from railbird.options.declaring import takes
from railbird.options.groups import Reading, SlateReading
from railbird.reading.bets import reader
from railbird.reading.bets.picks import ROLES
from railbird.reading.formats.sources import Source, replayable
from railbird.reading.skipped import Skipped
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import read_table, survey

# The module that reads each other kind of file, and its reader.
_READERS = {
    "card": ("racing.cards", "read_card"),
    "results": ("racing.results", "read_results"),
    "slate": ("slate.reader", "read_slate"),
}
_WORDING: Mapping[tuple[str, Any], str] = {
    ("odds format", "decimal"): "decimal",
    ("odds format", "american"): "American",
    ("odds format", "fractional"): "fractional",
    ("odds format", "cents"): "cents",
    ("fractions", True): "fractional",
    ("decimal mark", ","): "decimal comma",
    ("date order", "dmy"): "day first",
    ("date order", "mdy"): "month first",
    ("date order", "ymd"): "year first",
    ("in doubt", True): "ambiguous",
    ("gross", True): "includes the stake",
    ("gross", False): "net of the stake",
    ("running total", True): "a running total",
    ("three-way", True): "0 is a push",
    ("selection's", True): "the selection's",
    ("liability", True): "a lay's liability",
    ("liability", False): "the backer's stake",
    ("legs have their own", True): "legs multiplied",
}


class InspectionSummary(TypedDict):
    file: str
    kind: str
    container: str
    sheet: str | None
    layout: str | None
    header_line: int | None
    odds_format: str | None
    rows: int
    # Rows by what became of them, and the roles that a column can be given.
    counts: dict[str, int]
    roles: list[str]
    notes: list[str]
    # What would make a command refuse the file.
    problem: str | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Inspection(Result[InspectionSummary]):
    """A row for each column of the file: its `heading`, `role`, `reading` and an `example`."""

    kind = "inspect"


@dataclass
class _Findings:
    decisions: Mapping[tuple[str, str], Any] = field(default_factory=dict)
    counts: Mapping[str, int] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None


@takes(InspectOptions)
def inspect_file(options: InspectOptions) -> Inspection:
    """Show each column's role, how its cells are read, and the rows that are left out.

    A file that a command would refuse is still described, with the refusal as its `problem`.

    >>> seen = inspect_file({"Price": ["5/2", "Evs"], "W/L": ["W", "L"], "Notes": ["", ""]})
    >>> seen.table.select("heading", "role", "reading").rows()
    [('Price', 'odds', 'fractional'), ('W/L', 'result', None), ('Notes', None, None)]
    """
    kind, reading = options.kind, SlateReading.of(options)
    source, found = replayable(options.source), _Findings()
    module: Any = reader if kind == "bets" else import_module(f"railbird.reading.{_READERS[kind][0]}")
    header = survey(source, module.FIELDS, layouts=getattr(module, "LAYOUTS", ()), options=reading)
    try:
        if kind == "bets":
            _read_bets(source, reading, found)
        else:
            _read_other(source, module.FIELDS, getattr(module, _READERS[kind][1]), reading, found)
    except InputError as refusal:
        found.problem = refusal.message
    table = _columns(header, found.decisions)
    summary: InspectionSummary = {
        "file": header.grid.file,
        "kind": kind,
        "container": header.grid.container,
        "sheet": header.grid.sheet,
        "layout": header.layout.name if header.layout else None,
        "header_line": None if header.grid.named else header.row + 1,
        "odds_format": next(iter(table.filter(pl.col("role").is_in(["odds", "win_odds"]))["reading"]), None),
        "rows": sum(found.counts.values()),
        "counts": dict(found.counts),
        "roles": [each.role for each in module.FIELDS],
        "notes": list(found.notes),
        "problem": found.problem,
    }
    return Inspection(table=table, summary=summary, skipped=found.skipped)


def _read_bets(source: Source, reading: Reading, found: _Findings) -> None:
    for part in reader.read_ledger_parts(source, want=ROLES, strict=False, options=reading):
        found.decisions = found.decisions or part.table.decisions
        found.counts, found.skipped, found.notes = part.counts, part.skipped, part.notes
    reader.check_readable(part.counts, part.first_fault)
    reader.check_settled(part)


def _read_other(
    source: Source,
    fields: Sequence[Role],
    reader: Callable[..., Any],
    reading: Reading,
    found: _Findings,
) -> None:
    table = read_table(source, fields, options=reading)
    found.decisions, found.counts = table.decisions, {"data": len(table), **table.clutter_counts()}
    found.skipped = reader(source, options=reading)[-1]
    for role in table.header.positions:
        if role.endswith("odds"):
            table.odds(role, strict=False)
        elif role == "date":
            table.date(role, strict=False)


def _columns(header: Header, decisions: Mapping[tuple[str, str], Any]) -> pl.DataFrame:
    roles = {position: role for role, position in header.positions.items()}
    rivals = {position: f"could be the {role}" for role, found in header.rivals.items() for position in found}

    def described(position: int) -> str | None:
        made = [
            (question, answer)
            for (role, question), answer in decisions.items()
            if role == roles.get(position)
        ]
        return ", ".join(
            dict.fromkeys(words for key, words in _WORDING.items() if key in made)
        ) or rivals.get(position)

    rows = [
        (
            heading,
            roles.get(position),
            described(position),
            next((cell[:200] for cell in header.sample(position)), None),
        )
        for position, heading in enumerate(header.headings)
        if heading
    ]
    return pl.DataFrame(
        rows, schema=dict.fromkeys(["heading", "role", "reading", "example"], pl.String), orient="row"
    )
