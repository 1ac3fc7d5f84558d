"""Which row of a source is its header, and what its columns were found to be."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise

from railbird.errors import InputError, bad_option
from railbird.reading.formats.grid import Grid
from railbird.reading.tables.roles import (
    ColumnSample,
    Layout,
    Role,
    candidates,
    keys_of,
    locate_column,
    plain,
)
from railbird.wording import Advice, Phrase

# A row with this many known headings heads a table.
_HEADS_A_TABLE = 3
# Columns that are filled less deeply than this, against the main table, are a side table.
_SAME_DEPTH = 0.7


@dataclass(frozen=True, kw_only=True)
class Header:
    grid: Grid
    row: int
    # Each column's heading, with some of its cells that are not empty.
    columns: tuple[ColumnSample, ...]
    # The positions of the table itself, and then those of any table of like depth beside it.
    blocks: tuple[Sequence[int], ...]
    positions: Mapping[str, int] = field(default_factory=dict)
    # Roles that several columns could play, which is an error only if the role is used.
    rivals: Mapping[str, Sequence[int]] = field(default_factory=dict)
    layout: Layout | None = None

    @cached_property
    def headings(self) -> tuple[str, ...]:
        return tuple(column.heading for column in self.columns)

    def unused(self) -> list[ColumnSample]:
        """The columns that hold something and have no role."""
        spare = (each for at, each in enumerate(self.columns) if at not in self.positions.values())
        return [column for column in spare if column.heading and column.cells]

    def heading(self, role: str) -> str:
        return self.headings[self.positions[role]]

    def column(self, role: str) -> ColumnSample:
        """The heading and first cells of a role, which are empty if it has no column."""
        return self.columns[self.positions[role]] if role in self.positions else ColumnSample("", [])

    def unheaded(self, name: str) -> InputError:
        """The refusal for a heading that was asked for and is not there."""
        seen = ", ".join(filter(None, self.headings))
        return InputError(f'no column is headed "{name}".', f"Choose from: {seen:.600}.", file=self.grid.file)

    def missing(self, role: str) -> InputError:
        """The refusal for a role that has no column, or more than one."""
        if role in self.rivals:
            names = [self.headings[position] for position in self.rivals[role]]
            rivals = " and ".join(f'"{name}"' for name in names)
            fix = Phrase("{}.", Advice("column", *names, role=role)) if len(set(names)) > 1 else "Rename one."
            return InputError(f"the columns {rivals} could each be the {role}.", fix, file=self.grid.file)
        shown = [heading[:40] for heading in self.headings if heading]
        seen = ", ".join(shown[:25]) + (", ..." if len(shown) > 25 else "")
        fix = Phrase("Add one, or {}.", Advice("column", "HEADING", role=role))
        return InputError(f"there is no {role} column among the headings: {seen}.", fix, file=self.grid.file)


def find_headers(
    grids: Sequence[Grid], fields: Sequence[Role], layouts: Sequence[Layout], column: Mapping[str, str]
) -> list[Header]:
    """The row with the most known headings, in the grid that has most and in any sheet with such a table."""
    known = set[str]().union(*(each.keys for each in fields), *(each.weaker_keys for each in fields))
    known |= {plain(name) for layout in layouts for name in re.split("[,|]", layout.signature)}
    known |= {plain(str(name)) for name in column.values()}
    known.discard("")
    scored = [(*_best_row(grid, known), grid) for grid in grids if grid.head]
    if not scored:
        raise InputError("the file is empty.", "It needs a header and at least one row.", file=grids[0].file)
    scored.sort(key=lambda found: (-found[0], -len(found[2].head[found[1]])))
    headers = [assign_roles(_header(grid, row, known), fields, layouts, column) for _, row, grid in scored]
    needed = [each.role for each in fields if each.required]
    whole = [
        h for h in headers if h.positions and all(role in h.positions or role in h.rivals for role in needed)
    ]
    header = (whole or headers)[0]
    _check_named(header, fields, column)
    filled = (h for h in whole[1:] if h.grid.sheet is not None and any(map(any, h.grid.head[h.row + 1 :])))
    return [header, *(h for h in filled if 2 * len(h.positions) > len(header.positions))]


def _known_in(cells: Sequence[str], known: set[str]) -> set[tuple[str, str]]:
    """A row's known headings. One alone among figures is a cell of the data, such as a result of Won."""
    figures = {cell for cell in cells if cell[:1].isdigit()}
    found = {keys for cell in {*cells} - figures if not known.isdisjoint(keys := keys_of(cell))}
    return set() if figures and len(found) == 1 else found


def _best_row(grid: Grid, known: set[str]) -> tuple[int, int]:
    """The number of known headings in the row that has most, and its place."""
    rows = grid.head[:1] if grid.named else grid.head
    found = [_known_in(cells, known) for cells in rows]
    scores = [len(keys) for keys in found]
    if not any(scores):
        return 0, max(range(len(rows)), key=lambda row: sum(map(bool, rows[row])))
    for upper, lower in pairwise(row for row, score in enumerate(scores) if score >= _HEADS_A_TABLE):
        # One row of figures under headings of its own sums up the table below.
        is_summary = sum(map(any, rows[upper + 1 : lower])) == 1
        # Cells such as Win, Lay and Lost are headings too, but not in a row with figures.
        is_summary &= not any(cell[:1].isdigit() for cell in rows[lower])
        if is_summary and 2 * len(found[upper] & found[lower]) <= scores[upper]:
            scores[upper] = 0
    return max(scores), scores.index(max(scores))


def _sample(grid: Grid, row: int, position: int) -> list[str]:
    cells = (cells[position].strip() for cells in grid.head[row + 1 :] if position < len(cells))
    return [cell for cell in cells if cell and cell != grid.head[row][position].strip()]


def _header(grid: Grid, row: int, known: set[str]) -> Header:
    """A row as a header. A side table stands beyond an unheaded column, and is shorter."""
    columns = [
        ColumnSample(" ".join(cell.split()), _sample(grid, row, p)) for p, cell in enumerate(grid.head[row])
    ]
    blocks = [
        list(run)
        for headed, run in groupby(range(len(columns)), lambda p: bool(columns[p].heading))
        if headed
    ]

    def named_and_depth(block: list[int]) -> tuple[int, int]:
        named = [at for at in block if not known.isdisjoint(keys_of(columns[at].heading))]
        return len(named), max(len(columns[at].cells) for at in named or block)

    main, *others = sorted(blocks, key=named_and_depth, reverse=True) or [[]]
    deep = (block for block in others if named_and_depth(block)[1] >= _SAME_DEPTH * named_and_depth(main)[1])
    return Header(
        grid=grid, row=row, columns=tuple(columns), blocks=(main, [at for block in deep for at in block])
    )


def assign_roles(
    header: Header, fields: Sequence[Role], layouts: Sequence[Layout], column: Mapping[str, str]
) -> Header:
    """Roles as the user gives them, then as known layouts do, and then by the usual headings."""
    headings = header.headings
    present = {key for block in header.blocks for at in block for key in keys_of(headings[at])}
    matching = [each for each in layouts if each.matches(present)]
    given = {role: locate_column(headings, str(name or "")) for role, name in column.items()}
    for role, name in (pair for layout in matching for pair in layout.columns.items()):
        either = [
            at for each in (name, *name.split("|")) if (at := locate_column(headings, each)) is not None
        ]
        if not name or (either and either[0] not in given.values()):
            given.setdefault(role, either[0] if name else None)
    found: dict[str, list[int]] = {}
    for block in filter(None, header.blocks):
        free = {at: header.columns[at] for at in block if at not in given.values()}
        taken = {*given, *found}
        found |= candidates(free, [each for each in fields if each.role not in taken])
    positions = {role: position for role, position in given.items() if position is not None}
    positions |= {role: places[0] for role, places in found.items() if len(places) == 1}
    rivals = {role: places for role, places in found.items() if len(places) > 1}
    return replace(header, positions=positions, rivals=rivals, layout=next(iter(matching), None))


def _check_named(header: Header, fields: Sequence[Role], column: Mapping[str, str]) -> None:
    roles = [each.role for each in fields]
    for role, name in column.items():
        if role not in roles:
            raise bad_option("column", None, f'has no role "{role}".', f"Choose from: {', '.join(roles)}.")
        if name and role not in header.positions:
            raise header.unheaded(name)


def only_header(headers: Sequence[Header], *advice: Advice) -> Header:
    """Reading one of two sheets that both hold such a table would lose the other's rows unseen."""
    if len(headers) > 1:
        sheets = " and ".join(f'"{each.grid.sheet}"' for each in headers)
        fix = Phrase(
            "To choose one, {}." + " To read them all, {}." * len(advice), Advice("sheet", "NAME"), *advice
        )
        raise InputError(f"the sheets {sheets} each hold such a table.", fix, file=headers[0].grid.file)
    return headers[0]
