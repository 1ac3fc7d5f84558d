"""How a file is understood."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

import polars as pl

from railbird.api.result import Result
from railbird.errors import InputError
from railbird.options.commands import InspectOptions
from railbird.options.declaring import takes
from railbird.options.groups import BetReading, Reading, SlateReading
from railbird.reading.bets.account import RowCounts
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.reader import BetReader, Planner
from railbird.reading.bets.words import Status
from railbird.reading.formats.sources import Source, replayable
from railbird.reading.racing import cards, results
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import survey_runners
from railbird.reading.slate import fields as slate_fields
from railbird.reading.slate.bookmakers import with_bookmakers
from railbird.reading.slate.reader import read_slate
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import survey, table_of
from railbird.wording import advice_in

# How a format or a convention reads to a person. Any other that is text stands as it is.
_WORDS = {"american": "American", "hong_kong": "Hong Kong", ",": "decimal comma", ".": ""}
_WORDS |= {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_WORDS |= {"gross": "includes the stake", "net": "net of the stake", "running": "a running total"}
_WORDS |= {"selection": "the selection's", "liability": "a lay's liability", "bet": "", "backer": ""}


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

    # For a bet history: how it is read, in TOML, to be saved and passed back as its `layout`.
    layout: str | None = None


@dataclass
class _Findings:
    header: Header
    # What was decided of each role.
    readings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    rows: RowCounts = field(default_factory=RowCounts)
    layout: str | None = None


@takes(InspectOptions)
def inspect_file(options: InspectOptions) -> Inspection:
    """Show each column's role, how its cells are read, and the rows that are left out.

    A file that a command would refuse is still described, with the refusal as its `problem`.

    >>> seen = inspect_file({"Price": ["5/2", "Evs"], "W/L": ["W", "L"], "Notes": ["", ""]})
    >>> seen.table.select("heading", "role", "reading").rows()
    [('Price', 'odds', 'fractional'), ('W/L', 'result', None), ('Notes', None, None)]
    """
    kind, source, problem = options.kind, replayable(options.source), None
    if kind == "bets":
        planner = Planner(BetReading.of(options))
        fields: Sequence[Role] = FIELDS
        found = _Findings(survey(source, FIELDS, layouts=planner.layouts, options=planner.reading))
    elif kind == "slate":
        fields = slate_fields.FIELDS
        found = _Findings(survey(source, fields, layouts=slate_fields.LAYOUTS, options=Reading.of(options)))
    else:
        wanted = cards.WANTED if kind == "card" else results.WANTED
        fields, found = wanted.fields, _Findings(survey_runners(source, wanted, Reading.of(options)))
    try:
        if kind == "bets":
            _read_bets(BetReader(source, planner), found)
        else:
            _read_other(source, fields, kind, SlateReading.of(options), found)
    except InputError as refusal:
        problem = refusal.message
        found.readings = found.readings or {
            str(refusal.subject): {"doubt": "ambiguous" * bool(advice_in(refusal.fix))}
        }
    header, counts = found.header, found.rows.counts
    table = columns_of(header, found.readings)
    summary: InspectionSummary = {
        "file": header.grid.file,
        "kind": kind,
        "container": header.grid.container,
        "sheet": header.grid.sheet,
        "layout": header.layout.name if header.layout else None,
        "header_line": None if header.grid.named else header.row + 1,
        "odds_format": next(iter(table.filter(pl.col("role").is_in(["odds", "win_odds"]))["reading"]), None),
        "rows": counts.total(),
        "counts": dict(counts),
        "roles": [each.role for each in fields],
        "notes": list(found.rows.notes),
        "problem": problem,
    }
    return Inspection(table=table, summary=summary, skipped=tuple(found.rows.skipped), layout=found.layout)


def _read_bets(reader: BetReader, found: _Findings) -> None:
    deque(reader.batches(), maxlen=0)
    reader.book.bettors()
    found.rows = reader.book.rows
    for plan in reader.plans[:1]:
        how, readings = (
            plan.conventions,
            defaultdict(dict, {role: dict(each) for role, each in plan.formats.items()}),
        )
        readings["stake"]["lays"], readings[how.result]["lays"] = how.lay_stake, how.lay_result
        readings[how.amount or "profit"]["money"] = "" if how.structure else how.money
        readings["odds"]["legs"] = "legs multiplied" * how.leg_prices
        readings[how.result]["0"] = "0 is a push" * (plan.words.get("0") is Status.VOID)
        found.header, found.readings, found.layout = plan.header, readings, str(plan)
    reader.check()


def _read_other(
    source: Source, fields: Sequence[Role], kind: str, reading: SlateReading, found: _Findings
) -> None:
    if kind == "slate":
        found.header, _ = with_bookmakers(found.header, (), reading)
    table, remarks = table_of(found.header, fields, reading), Remarks()
    found.readings, found.rows.counts = table.formats, Counter(data=len(table), **table.clutter_counts())
    if kind == "slate":
        remarks.skipped += read_slate(source, reading)[1]
    else:
        (cards.read_card if kind == "card" else results.read_results)(source, Reading.of(reading), remarks)
    found.rows.skipped, found.rows.notes = remarks.skipped, remarks.notes
    for role in table.header.positions:
        if role.endswith("odds"):
            table.odds(role, strict=False)
        elif role == "date":
            table.date(role, strict=False)


def columns_of(header: Header, readings: Mapping[str, Mapping[str, Any]]) -> pl.DataFrame:
    roles = {position: role for role, position in header.positions.items()}
    rivals = {position: f"could be the {role}" for role, found in header.rivals.items() for position in found}

    def described(position: int) -> str | None:
        said = (_WORDS.get(each, each) for each in readings.get(roles.get(position, ""), {}).values())
        return ", ".join(dict.fromkeys(filter(None, said))) or rivals.get(position)

    rows = [
        (
            heading,
            roles.get(position),
            described(position),
            next((cell[:200] for cell in header.columns[position].cells), None),
        )
        for position, heading in enumerate(header.headings)
        if heading
    ]
    return pl.DataFrame(
        rows, schema=dict.fromkeys(["heading", "role", "reading", "example"], pl.String), orient="row"
    )
