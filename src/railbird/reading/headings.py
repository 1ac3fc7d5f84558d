"""Which row is the header, and which column plays each role."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from railbird.errors import InputError
from railbird.reading.grid import Grid

_UNITS = re.compile(r"\(.*?\)|\[.*?\]|\b(?:r\$|usd|eur|gbp|aud|cad|nzd|brl|nok|sek|dkk|chf|pln|kr)(?!\w)")


@dataclass(frozen=True)
class Field:
    """A role that a column can play, and the headings that announce it.

    Headings match in any case, with or without accents, spaces, punctuation and a unit in brackets.
    """

    role: str
    # Equally good headings, so that two of them in one file are rivals. The role's own name always matches.
    names: Sequence[str] = ()
    # Weaker headings, in order of preference, for a file that has none of the names.
    fallbacks: Sequence[str] = ()
    required: bool = False
    # Judges a column by its first cells. It settles rivals, and a fallback must pass it.
    fits: Callable[[Sequence[str]], bool] | None = None


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A platform's export, known by headings that no other file has together."""

    name: str
    signature: Sequence[str]
    # Roles to headings. An empty heading leaves the role without a column. Other roles are found as usual.
    columns: Mapping[str, str] = field(default_factory=dict)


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

    def missing(self, role: str) -> InputError:
        """The refusal for a role that has no column, or more than one."""
        if role in self.rivals:
            names = [self.headings[position] for position in self.rivals[role]]
            rivals = " and ".join(f'"{name}"' for name in names)
            fix = f'Pass --column {role}="{names[0]}" or the other' if len(set(names)) > 1 else "Rename one"
            return InputError(f"the columns {rivals} could each be the {role}. {fix}.", file=self.grid.file)
        shown = [heading[:40] for heading in self.headings if heading]
        seen = ", ".join(shown[:25]) + (", ..." if len(shown) > 25 else "")
        message = (
            f"there is no {role} column among the headings: {seen}. Add one, or pass --column {role}=HEADING."
        )
        return InputError(message, file=self.grid.file)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Text with nothing but its letters and digits, in lower case and without accents.

    >>> plain("Cotações "), plain("Profit/Loss"), plain("#")
    ('cotacoes', 'profitloss', '#')
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(filter(str.isalnum, letters)) or letters.strip()


def _keys(heading: str) -> tuple[str, str]:
    """A heading in full, and without its unit."""
    short = heading[:200]
    return plain(short), plain(_UNITS.sub("", short.casefold()))


def find_header(
    grids: Sequence[Grid], fields: Sequence[Field], layouts: Sequence[Layout], column: Mapping[str, str]
) -> Header:
    """The row with the most known headings, in the grid that has most, and the roles of its columns."""
    known = {plain(name) for each in fields for name in (each.role, *each.names, *each.fallbacks)}
    known |= {plain(name) for layout in layouts for name in layout.signature}
    known |= {plain(str(name)) for name in column.values()}
    known.discard("")
    scored = [(*_best_row(grid, known), grid) for grid in grids if grid.head]
    if not scored:
        raise InputError("the file is empty. It needs a header and at least one row.", file=grids[0].file)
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


def _best_row(grid: Grid, known: set[str]) -> tuple[int, int]:
    rows = grid.head[:1] if grid.named else grid.head
    scores = [
        len(
            {
                keys
                for cell in row
                if cell[:1] not in "0123456789" and not known.isdisjoint(keys := _keys(cell))
            }
        )
        for row in rows
    ]
    if not any(scores):
        return 0, max(range(len(rows)), key=lambda row: sum(map(bool, rows[row])))
    return max(scores), scores.index(max(scores))


def _sample(grid: Grid, row: int, position: int) -> list[str]:
    cells = (cells[position].strip() for cells in grid.head[row + 1 :] if position < len(cells))
    return [cell for cell in cells if cell and cell != grid.head[row][position].strip()]


def _main_columns(grid: Grid, row: int, known: set[str]) -> list[int]:
    """The columns of the table itself. A side table stands beyond an unheaded column, and is shorter."""
    headings = grid.head[row]
    blocks = [
        list(run)
        for headed, run in groupby(range(len(headings)), lambda p: bool(headings[p].strip()))
        if headed
    ]
    if len(blocks) < 2:
        return [position for block in blocks for position in block]

    def depth(block: list[int]) -> int:
        named = [position for position in block if not known.isdisjoint(_keys(headings[position]))]
        return max(len(_sample(grid, row, position)) for position in named or block)

    main = max(
        blocks, key=lambda block: (sum(not known.isdisjoint(_keys(headings[p])) for p in block), depth(block))
    )
    return [position for block in blocks if depth(block) >= 0.7 * depth(main) for position in block]


def _assigned(
    grid: Grid,
    row: int,
    known: set[str],
    fields: Sequence[Field],
    layouts: Sequence[Layout],
    column: Mapping[str, str],
) -> Header:
    headings = tuple(" ".join(cell.split()) for cell in grid.head[row])
    free = {position: _keys(headings[position]) for position in _main_columns(grid, row, known)}
    present = {key for keys in free.values() for key in keys}
    layout = next((each for each in layouts if present.issuperset(map(plain, each.signature))), None)
    given = {role: located(headings, name) for role, name in (layout.columns if layout else {}).items()}
    given = {
        role: found
        for role, found in given.items()
        if found is not None or (layout and not layout.columns[role])
    }
    named = {role: located(headings, str(name or "")) for role, name in column.items()}
    given = {
        role: found for role, found in given.items() if found is None or found not in named.values()
    } | named
    positions = {role: position for role, position in given.items() if position is not None}
    rivals: dict[str, list[int]] = {}
    for search in (_by_name, _by_fallback):
        for each in fields:
            if each.role in given or each.role in positions or each.role in rivals:
                continue
            taken = {*positions.values(), *(position for found in rivals.values() for position in found)}
            found = search(
                each, {p: keys for p, keys in free.items() if p not in taken}, lambda p: _sample(grid, row, p)
            )
            if len(found) == 1:
                positions[each.role] = found[0]
            elif found:
                rivals[each.role] = found
    return Header(grid=grid, row=row, headings=headings, positions=positions, rivals=rivals, layout=layout)


def located(headings: Sequence[str], name: str) -> int | None:
    """The column with this heading: exactly, or else loosely."""
    exact = (position for position, heading in enumerate(headings) if heading == name.strip())
    loose = (
        p for unit in (0, 1) for p, heading in enumerate(headings) if _keys(heading)[unit] == plain(name)
    )
    return next(exact, next(loose, None)) if name.strip() else None


_Free = Mapping[int, tuple[str, str]]


def _by_name(wanted: Field, free: _Free, sample: Callable[[int], list[str]]) -> list[int]:
    names = {plain(name) for name in (wanted.role, *wanted.names)} - {
        plain(name) for name in wanted.fallbacks
    }
    found = [position for position, keys in free.items() if not names.isdisjoint(keys)]
    if len(found) > 1:
        found = [position for position in found if sample(position)] or found[:1]
        found = [position for position in found if wanted.fits and wanted.fits(sample(position))] or found
    elif found and wanted.fits and not wanted.fits(sample(found[0])):
        return _by_fallback(wanted, free, sample) or found
    return found


def _by_fallback(wanted: Field, free: _Free, sample: Callable[[int], list[str]]) -> list[int]:
    found = (position for name in wanted.fallbacks for position, keys in free.items() if plain(name) in keys)
    return [position for position in found if wanted.fits is None or wanted.fits(sample(position))][:1]


def _check_named(header: Header, fields: Sequence[Field], column: Mapping[str, str]) -> None:
    roles = [each.role for each in fields]
    for role, name in column.items():
        if role not in roles:
            raise InputError(f'--column has no role "{role}". Choose from: {", ".join(roles)}.')
        if name and role not in header.positions:
            seen = ", ".join(filter(None, header.headings))
            raise InputError(
                f'no column is headed "{name}". Choose the {role} from: {seen:.600}.', file=header.grid.file
            )


def _check_alone(header: Header, whole: Sequence[Header]) -> None:
    """Reading one of two sheets that both hold such a table would lose the other's rows unseen."""
    alike = [
        h
        for h in whole
        if 2 * len(h.positions) > len(header.positions) and any(map(any, h.grid.head[h.row + 1 :]))
    ]
    sheets = [f'"{each.grid.sheet}"' for each in alike if each.grid.sheet is not None]
    if len(sheets) > 1:
        message = f"the sheets {' and '.join(sheets)} each hold such a table. Choose one with --sheet."
        raise InputError(message, file=header.grid.file)
