"""Which row of a source is its header, and what its columns were found to be."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
    headings: tuple[str, ...]
    positions: Mapping[str, int]
    # Roles that several columns could play, which is an error only if the role is used.
    rivals: Mapping[str, Sequence[int]]
    layout: Layout | None

    def sample(self, position: int) -> list[str]:
        """The first cells of a column that are not empty."""
        return _sample(self.grid, self.row, position)

    def heading(self, role: str) -> str:
        return self.headings[self.positions[role]]

    def column(self, role: str) -> ColumnSample:
        """The heading and first cells of a role, which are empty if it has no column."""
        if role not in self.positions:
            return ColumnSample("", [])
        return ColumnSample(self.heading(role), self.sample(self.positions[role]))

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


def find_header(
    grids: Sequence[Grid], fields: Sequence[Role], layouts: Sequence[Layout], column: Mapping[str, str]
) -> Header:
    """The row with the most known headings, in the grid that has most, and the roles of its columns."""
    known = {plain(name) for each in fields for name in (each.role, *each.names, *each.fallbacks)}
    known |= {plain(name) for layout in layouts for name in re.split("[,|]", layout.signature)}
    known |= {plain(str(name)) for name in column.values()}
    known.discard("")
    scored = [(*_best_row(grid, known), grid) for grid in grids if grid.head]
    if not scored:
        raise InputError("the file is empty.", "It needs a header and at least one row.", file=grids[0].file)
    scored.sort(key=lambda found: (-found[0], -len(found[2].head[found[1]])))
    headers = [_assigned(grid, row, known, fields, layouts, column) for _, row, grid in scored]
    needed = [each.role for each in fields if each.required]
    whole = [
        h for h in headers if h.positions and all(role in h.positions or role in h.rivals for role in needed)
    ]
    header = (whole or headers)[0]
    _check_named(header, fields, column)
    _check_alone(header, whole)
    return header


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


def _main_columns(grid: Grid, row: int, known: set[str]) -> dict[int, ColumnSample]:
    """The columns of the table itself. A side table stands beyond an unheaded column, and is shorter."""
    columns = [
        ColumnSample(" ".join(cell.split()), _sample(grid, row, p)) for p, cell in enumerate(grid.head[row])
    ]
    runs = groupby(enumerate(columns), lambda placed: bool(placed[1].heading))
    blocks = [dict(run) for headed, run in runs if headed]

    def named_and_depth(block: dict[int, ColumnSample]) -> tuple[int, int]:
        named = [column for column in block.values() if not known.isdisjoint(keys_of(column.heading))]
        return len(named), max(len(column.cells) for column in named or block.values())

    _, depth = max(map(named_and_depth, blocks), default=(0, 0))
    deep = (block for block in blocks if named_and_depth(block)[1] >= _SAME_DEPTH * depth)
    return {position: column for block in deep for position, column in block.items()}


def _assigned(
    grid: Grid,
    row: int,
    known: set[str],
    fields: Sequence[Role],
    layouts: Sequence[Layout],
    column: Mapping[str, str],
) -> Header:
    """Roles as the user gives them, then as a known layout does, and then by the usual headings."""
    headings = tuple(" ".join(cell.split()) for cell in grid.head[row])
    columns = _main_columns(grid, row, known)
    present = {key for each in columns.values() for key in keys_of(each.heading)}
    layout = next((each for each in layouts if each.matches(present)), None)
    given = {role: locate_column(headings, str(name or "")) for role, name in column.items()}
    for role, name in layout.columns.items() if layout else ():
        position = next(
            (at for each in name.split("|") if (at := locate_column(headings, each)) is not None), None
        )
        if not name or position not in (None, *given.values()):
            given.setdefault(role, position)
    found = candidates(
        {position: each for position, each in columns.items() if position not in given.values()},
        [each for each in fields if each.role not in given],
    )
    positions = {role: position for role, position in given.items() if position is not None}
    positions |= {role: places[0] for role, places in found.items() if len(places) == 1}
    rivals = {role: places for role, places in found.items() if len(places) > 1}
    return Header(grid=grid, row=row, headings=headings, positions=positions, rivals=rivals, layout=layout)


def _check_named(header: Header, fields: Sequence[Role], column: Mapping[str, str]) -> None:
    roles = [each.role for each in fields]
    for role, name in column.items():
        if role not in roles:
            raise bad_option("column", None, f'has no role "{role}".', f"Choose from: {', '.join(roles)}.")
        if name and role not in header.positions:
            raise header.unheaded(name)


def _check_alone(header: Header, whole: Sequence[Header]) -> None:
    """Reading one of two sheets that both hold such a table would lose the other's rows unseen."""
    alike = [
        h
        for h in whole
        if 2 * len(h.positions) > len(header.positions) and any(map(any, h.grid.head[h.row + 1 :]))
    ]
    sheets = [f'"{each.grid.sheet}"' for each in alike if each.grid.sheet is not None]
    if len(sheets) > 1:
        problem = f"the sheets {' and '.join(sheets)} each hold such a table."
        raise InputError(
            problem, Phrase("To choose one, {}.", Advice("sheet", "NAME")), file=header.grid.file
        )
