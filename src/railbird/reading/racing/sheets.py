"""The tables of runners in some files, whatever their shape, and any tables of races that go with them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.cells.dates import parse_dates
from railbird.reading.cells.distinct import DoubtError
from railbird.reading.formats.containers import corrected, grids_of
from railbird.reading.formats.grid import Grid
from railbird.reading.formats.nested import LIST
from railbird.reading.formats.sources import File, Frame, Source, Sources, all_parts, listed, parts_of
from railbird.reading.matches import as_runners, match_header
from railbird.reading.racing.fields import LAYOUTS, OF_RUNNER
from railbird.reading.racing.remarks import Remarks
from railbird.reading.tables.headings import Header, find_headers, only_header
from railbird.reading.tables.pairs import SharedSheet
from railbird.reading.tables.roles import Role, locate_column
from railbird.reading.tables.table import Table, table_of
from railbird.wording import Phrase

NAMING = frozenset({"race_id", "race_no", "off", "race_name"})
_DAY = re.compile(r"(?<!\d)(?:(?:19|20)\d\d([-_. ]?)\d\d\1\d\d|\d\d([-_. ]?)\d\d\2(?:19|20)\d\d)(?!\d)")


@dataclass(frozen=True)
class Wanted:
    """What a table of runners is read for."""

    fields: Sequence[Role]
    # It has one of these roles, unless there are none.
    telling: Collection[str] = ()
    named_by: Sequence[str] = ("horse", "horse_id")
    # Headings to be read besides, each as the role "+heading".
    extra: Sequence[str] = ()
    # The bookmakers whose prices are wanted, where each has columns of its own.
    bookmakers: Sequence[str] = ()
    # Whether like sheets that each name their races are read together.
    pooled: bool = True

    def fits(self, header: Header) -> bool:
        roles = header.positions.keys() | header.rivals.keys()
        return bool(roles & {*self.named_by} and (not self.telling or roles & {*self.telling}))


def find_tables(
    sources: Sources, wanted: Wanted, options: Reading, remarks: Remarks
) -> tuple[list[Table], list[Table]]:
    """The tables of runners, and those of races."""
    runners, races = list[Header](), list[Header]()
    for part in all_parts(sources):
        headers = _headers(part, wanted, options)
        chosen = _runners_among(headers, wanted)
        others = [
            each
            for each in headers
            if each.positions.keys() & {*NAMING, "meeting_no"}
            and not each.positions.keys() & OF_RUNNER - {"status", "number"}
        ]
        if not chosen and not others:
            _refuse(headers, wanted)
        runners += chosen
        races += (
            others
            * all("date" not in each.positions for each in chosen)
            * (headers[0].grid.own_columns is None or not chosen)
        )
    if not runners:
        _refuse(races, wanted)
    for role, heading in options.column.items():
        if heading and not any(role in each.positions for each in (*runners, *races)):
            raise runners[0].unheaded(heading)
    runners = [_with_extras(header, wanted.extra) for header in runners]
    remarks.unused |= {
        column.heading: None for header in runners for column in header.unused() if column.heading != LIST
    }
    tables = [[_table(header, wanted, options) for header in headers] for headers in (runners, races)]
    remarks.skipped += [row for table in (*tables[0], *tables[1]) for row in table.skipped]
    return tables[0], tables[1]


def survey_runners(source: Source, wanted: Wanted, options: Reading) -> Header:
    """The header of a source's first table of runners, or else of whatever is most like one."""
    headers = _headers(parts_of(listed(source)[0])[0], wanted, options)
    with suppress(InputError, IndexError):
        return _runners_among(headers, wanted)[0]
    return max(headers, key=lambda each: len(each.positions))


def _headers(part: File | Frame, wanted: Wanted, options: Reading) -> list[Header]:
    """A header for each sheet or list."""
    options = corrected(options, part)
    if isinstance(options.sheet, SharedSheet):
        with suppress(InputError):
            if any(
                map(wanted.fits, headers := _headers(part, wanted, replace(options, sheet=options.sheet[:])))
            ):
                return headers
        options = replace(options, sheet=None)
    grids = grids_of(part, options, nested=True)
    sheets = [[grid] for grid in grids if grid.head] if any(grid.sheet is not None for grid in grids) else []
    headers = [
        find_headers(each, wanted.fields, LAYOUTS, _columns_in(each, options))[0]
        for each in sheets or [grids]
    ]
    if wanted.telling and not any(map(wanted.fits, headers)) and (matches := match_header(grids)):
        grid = as_runners(matches, options, wanted.bookmakers, chances="probability" in wanted.telling)
        return find_headers([grid], wanted.fields, (), {}) if grid else headers
    return headers


def _columns_in(grids: Sequence[Grid], options: Reading) -> dict[str, str]:
    """A column that is named may be in only one of several tables."""
    rows = [row for grid in grids for row in (grid.head[:1] if grid.named else grid.head)]
    return {
        role: heading
        for role, heading in options.column.items()
        if not heading or any(locate_column(row, str(heading)) is not None for row in rows)
    }


def _own_roles(header: Header) -> set[str]:
    own = header.grid.own_columns or len(header.columns)
    return {role for role, at in header.positions.items() if at < own} | {*header.rivals}


def _runners_among(headers: Sequence[Header], wanted: Wanted) -> list[Header]:
    fitting = [each for each in headers if wanted.fits(each)]
    if len(fitting) < 2:
        return fitting
    if fitting[0].grid.own_columns is not None:
        named = [each for each in fitting if _own_roles(each) & {*wanted.named_by}] or fitting
        best = max(named, key=lambda each: (len(_own_roles(each) & OF_RUNNER), len(each.grid.sheet or "")))
        # Each runner may hold a list of bookmakers' prices.
        inner = (
            each
            for each in fitting
            if (each.grid.sheet or "").startswith(best.grid.sheet or "") and each is not best
        )
        return [
            next(
                (
                    each
                    for each in inner
                    if "bookmaker" in _own_roles(each) and "horse" not in _own_roles(each)
                ),
                best,
            )
        ]
    # A sheet of a whole day makes those of single races needless.
    whole = [each for each in fitting if each.positions.keys() & NAMING]
    most = max(len(each.positions) for each in whole or fitting)
    alike = [
        each
        for each in whole or fitting
        if 2 * len(each.positions) > most and any(column.cells for column in each.columns)
    ]
    of_races = not whole and all(re.search(r"\d", each.grid.sheet or "") for each in alike)
    return alike if (wanted.pooled and whole) or of_races else [only_header(alike or fitting[:1])]


def _refuse(headers: Sequence[Header], wanted: Wanted) -> None:
    best = max(headers, key=lambda each: len(each.positions))
    named = best.positions.keys() & {*wanted.named_by}
    raise best.missing(next(iter(wanted.telling)) if named and wanted.telling else wanted.named_by[0])


def _with_extras(header: Header, extra: Sequence[str]) -> Header:
    found = {f"+{name}": locate_column(header.headings, name) for name in (*extra, LIST)}
    return replace(
        header, positions={**header.positions, **{role: at for role, at in found.items() if at is not None}}
    )


def _table(header: Header, wanted: Wanted, options: Reading) -> Table:
    key = next((role for role in wanted.named_by if role in header.positions), "")
    return table_of(header, [replace(each, required=each.role == key) for each in wanted.fields], options)


def names_of(table: Table) -> Iterator[str]:
    """What a table is called, which may say whose race it is: its sheet, and then its file."""
    grid = table.header.grid
    yield from [grid.sheet] if grid.sheet and grid.container != "JSON" else []
    yield from [] if grid.in_memory else [Path(grid.file).name.partition(".")[0] or grid.file]


def day_in_name(table: Table) -> date | None:
    """The day of a table that has no dates, if its sheet or its file is named for one."""
    for name in names_of(table):
        if found := _DAY.search(name):
            digits = re.sub(r"\D", "", found[0])
            parts = (
                (digits[:4], digits[4:6], digits[6:])
                if found[1] is not None
                else (digits[:2], digits[2:4], digits[4:])
            )
            try:
                days = parse_dates(
                    pl.Series(["-".join(parts)]), lambda fits: table.settle("date", "date_order", fits)
                )
            except DoubtError as doubt:
                problem = f'there is no date column, and the date in "{name}" {doubt.problem}'
                raise InputError(problem, Phrase("{}.", doubt.advice), file=table.file) from None
            if days.count():
                day: date = days[0]
                return day
    return None
