"""A source as a table, read by role into numbers, odds, chances, dates and text."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import AS_FOUND, OddsFormat, Reading
from railbird.reading import limits
from railbird.reading.cells.dates import parse_dates, without_time
from railbird.reading.cells.distinct import Cells, DoubtError, extremes, repeated, where
from railbird.reading.cells.numbers import mark_among, parse_numbers
from railbird.reading.cells.prices import EXCEL_DATE, MADE_A_DATE, Cents, PriceCells, could_be
from railbird.reading.formats.containers import corrected, grids_of, refusing_damage
from railbird.reading.formats.sources import File, Frame, Source, Sources, all_parts, listed, parts_of
from railbird.reading.tables.headings import Header, find_headers, only_header
from railbird.reading.tables.roles import Layout, Role
from railbird.reading.tables.rows import Rows
from railbird.wording import Advice, Phrase

_YES = "1 1.0 true t yes y x ✓ ✔ ja oui si sí sì sim wahr vrai verdadero verdadeiro vero waar sant"
_NO = "0 0.0 false f no n nein non nao não nee nei nej falsch faux falso onwaar usant falskt"
FLAGS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
TOO_MANY_CELLS = "the row has more cells than the header.", "Quote any cell that holds the separator."


@dataclass(frozen=True, kw_only=True)
class Table(Rows):
    """Rows of a source, with a getter for each kind of cell.

    A getter returns a series named for the role. A blank cell is null, and so is every cell of a role that
    has no column. A cell that cannot be read is refused, unless `strict=False` makes it null too.
    """

    def text(self, role: str) -> pl.Series:
        if (raw := self.raw(role)).dtype.is_integer() or not raw.count():
            return raw.cast(pl.String)
        cells = self.cells(role, coded=raw.dtype != pl.String)
        return cells.spread(cells.values).alias(role)

    def serial(self, role: str) -> pl.Series:
        """Text that is usually a whole number, which a program may have saved as 3.0."""
        text = self.text(role)
        return text.str.replace(r"^([0-9]+)\.0+$", "${1}") if text.str.ends_with(".0").any() else text

    def words(self, role: str, meanings: Mapping[str, Any], *, strict: bool = True) -> pl.Series:
        """What each cell means, by a mapping from words in lower case."""
        cells = self.cells(role, coded=True)
        problem = f"is not one of: {', '.join(list(meanings)[:12])}."
        return self._read(role, cells, cells.filled.replace_strict(meanings, default=None), problem, strict)

    def flag(self, role: str, *, strict: bool = True) -> pl.Series:
        cells = self.cells(role, coded=True)
        flags = cells.filled.replace_strict(FLAGS, default=None, return_dtype=pl.Boolean)
        return self._read(role, cells, flags, "must be yes or no, true or false, or 1 or 0.", strict)

    def number(self, role: str, *, strict: bool = True, ignoring: str | None = None) -> pl.Series:
        """Numbers, less any words beside them that match the pattern `ignoring`."""
        cells, key = self.cells(role), (role, ("number", ignoring))
        if key not in self._cells:
            worded = ignoring and cells.filled.dtype == pl.String
            self._cells[key] = self._numbers(
                role, cells.filled.str.replace(ignoring or "", "") if worded else cells.filled
            )
        return self._read(role, cells, self._cells[key], "must be a number.", strict)

    def count(self, role: str) -> pl.Series:
        """Whole numbers of 0 or more, as floats."""
        numbers = self.number(role)
        self.refuse((numbers < 0) | (numbers % 1 != 0), role, "must be a whole number, 0 or more.")
        return numbers

    def chance(self, role: str, *, strict: bool = True) -> pl.Series:
        """Chances from 0 to 1. A percentage needs its sign, in the cell or in the heading."""
        cells = self.cells(role)
        values, percent = cells.filled, repeated(False, len(cells.filled))
        if values.dtype == pl.String:
            values, percent = (
                values.str.strip_chars_end("% \xa0\u202f"),
                values.str.ends_with("%").fill_null(False),
            )
        numbers = self._numbers(role, values, small=True)
        if role in self and "%" in self.header.heading(role) and (numbers.filter(~percent) > 1).any():
            percent = percent | True
        chances = where(percent, numbers, lambda part: part / 100, numbers)
        if not all(0 <= end <= 1 for end in extremes(chances) or ()):
            chances = chances.set(~chances.is_between(0, 1).fill_null(True), None)
        return self._read(role, cells, chances, "must be a chance from 0 to 1, like 0.55 or 55%.", strict)

    def days(self, role: str) -> Cells:
        """A column of dates as they were written, less their times."""
        if (role, "days") not in self._cells:
            # Times are cut from the cells where those have them, and else only from the distinct values.
            raw = self.raw(role)
            timed = raw.dtype == pl.String and raw.head(100).str.contains(":", literal=True).any()
            cells = Cells.of(without_time(raw) if timed else raw, self.lexicons.get(role))
            self._cells[role, "days"] = cells if timed else Cells(without_time(cells.values), cells.codes)
        return cast(Cells, self._cells[role, "days"])

    def date(self, role: str, *, strict: bool = True) -> pl.Series:
        if role not in self:
            return self.raw(role).cast(pl.Date)
        cells = self.days(role)
        if (key := (role, "dates")) not in self._cells:
            with self._doubting(role, cells):
                self._cells[key] = parse_dates(
                    cells.filled, lambda fits: self.settle(role, "date_order", fits)
                )
        return self._read(role, cells, self._cells[key], "must be a date, like 2025-03-14.", strict)

    def odds(
        self,
        role: str,
        *,
        strict: bool = True,
        cents: Cents = Cents.IF_PRICED,
        likely: OddsFormat | None = None,
    ) -> pl.Series:
        """Decimal odds above 1. Where the format is in doubt it is the `likely` one, if that fits."""
        cells = self.cells(role)
        prices = PriceCells.of(cells.filled, lambda values: self._numbers(role, values, small=True))
        written, from_python = self.settle(role, "odds_format", []), self.is_from_python(role)
        if written is None and not from_python and prices.bare.count():
            formats = prices.formats(self.header.heading(role), cents)
            written = self.settle(
                role, "odds_format", [name for name in formats if name == likely] or formats
            )
            if written is None:
                with self._doubting(role, cells):
                    raise DoubtError(
                        prices.differ(formats), could_be(formats), Advice("odds_format", *formats)
                    )
        if prices.evident.count():
            self.formats[role]["spelling"] = "fractional"
        odds = cells.spread(prices.decimal(written or "decimal", signed=not from_python)).alias(role)
        if strict and (bad := odds.is_null() & ~cells.blank).any():
            self.refuse(bad & self.says(EXCEL_DATE, role), role, *MADE_A_DATE)
            self.refuse(bad, role, "must be above 1, written like 2.5, 6/4 or +150.", "Correct the price.")
        return odds

    def is_from_python(self, role: str) -> bool:
        """Numbers that were made in Python are never American odds."""
        return self.header.grid.in_memory and self.raw(role).dtype.is_numeric()

    def _read(self, role: str, cells: Cells, parsed: pl.Series, problem: str, strict: bool) -> pl.Series:
        if strict and parsed.has_nulls():
            self.refuse(cells.rows_where(parsed.is_null() & cells.filled.is_not_null()), role, problem)
        return cells.spread(parsed).alias(role)

    @contextmanager
    def _doubting(self, role: str, cells: Cells) -> Iterator[None]:
        try:
            yield
        except DoubtError as doubt:
            self.formats[role]["doubt"] = "ambiguous"
            self.refuse(cells.rows_where(doubt.doubtful), role, doubt.problem, Phrase("{}.", doubt.advice))
            raise

    def _numbers(self, role: str, values: pl.Series, *, small: bool = False) -> pl.Series:
        """Numbers by the column's decimal mark. Among `small` ones, such as odds, 1.250 is near 1."""

        def settle(shown: set[str], doubtful: pl.Series) -> str | None:
            given = self.options.decimal_mark
            if "decimal_mark" in self.formats[role] or (given and (not small or given in shown or not shown)):
                return self.settle(role, "decimal_mark", "")
            own = {mark for mark in ".," if doubtful.str.contains(mark, literal=True).any()}
            if small and values.str.contains("^[+-][0-9]").sum() > len(values) / 5 and not shown:
                shown = {".", ","} - own
            elif small and not doubtful.str.contains(r"[.,](?:00[01]|500)$|^[+-]").all():
                shown = own
            elif small:
                shown = shown or own
            grid = self.header.grid
            shown = shown or mark_among(cell for column in self.header.columns for cell in column.cells)
            if len(marks := sorted(shown or grid.usual_mark or ".,")) == 1:
                self.formats[role]["decimal_mark"] = marks[0]
            return self.formats[role].get("decimal_mark")

        if values.dtype.is_temporal() or values.dtype == pl.Boolean:
            return repeated(None, len(values))
        with self._doubting(role, self.cells(role)):
            return parse_numbers(values, settle)


def headers_of(
    part: File | Frame, fields: Sequence[Role], layouts: Sequence[Layout], options: Reading
) -> list[Header]:
    return find_headers(grids_of(part, options), fields, layouts, corrected(options, part).column)


def survey(
    source: Source, fields: Sequence[Role], *, layouts: Sequence[Layout] = (), options: Reading = AS_FOUND
) -> Header:
    """The headings of a source, or of its first file, and their roles. Only the first rows are read."""
    return headers_of(parts_of(listed(source)[0])[0], fields, layouts, options)[0]


def batches_of(header: Header, positions: Collection[int]) -> Iterator[pl.DataFrame]:
    """The rows below a header, in these columns and the first few, which label a total."""
    labels = range(min(1 if header.grid.named else 3, len(header.headings)))
    positions = sorted({*labels, *positions})
    with refusing_damage(header.grid.file):
        yield from header.grid.batches(header.row, positions)


def table_of(header: Header, fields: Sequence[Role], options: Reading) -> Table:
    """All the rows under a header."""
    table = Table(header=header, fields=fields, options=corrected(options, header.grid), rows=pl.DataFrame())
    table.require(*(each.role for each in fields if each.required))
    batches = []
    for batch in batches_of(header, header.positions.values()) if header.headings else ():
        batches.append(batch)
        if sum(map(len, batches)) > limits.TABLE_ROWS:
            raise limits.too_large(
                "the table", limits.TABLE_ROWS, "rows", "Give part of it.", file=table.file
            )
    if batches:
        table = table.holding(pl.concat(batches))
    if not len(table):
        raise InputError("there are no rows below the header.", "Add at least one.", file=table.file)
    table.refuse(table.overflowing(), None, *TOO_MANY_CELLS)
    return table


def read_tables(
    sources: Sources,
    fields: Sequence[Role],
    *,
    layouts: Sequence[Layout] = (),
    options: Reading = AS_FOUND,
) -> list[Table]:
    """A table for each file of these paths, folders, patterns or tables in memory."""
    parts = all_parts(sources)
    return [
        table_of(only_header(headers_of(part, fields, layouts, options)), fields, options) for part in parts
    ]


def read_header(
    source: Source,
    fields: Sequence[Role],
    layouts: Sequence[Layout],
    options: Reading,
    *,
    nested: bool = False,
) -> Header:
    """The header of one file or table in memory. Of `nested` lists, it is that with the most roles."""
    parts = all_parts(source)
    if len(parts) > 1:
        raise InputError(f"{len(parts)} files were given where one is needed.", "Name one of them.")
    grids = grids_of(parts[0], options, nested=nested)
    headers = find_headers(grids, fields, layouts, corrected(options, parts[0]).column)
    return only_header(headers) if headers[0].grid.own_columns is None else headers[0]


def read_table(
    source: Source, fields: Sequence[Role], *, layouts: Sequence[Layout] = (), options: Reading = AS_FOUND
) -> Table:
    """One file or table in memory, held whole.

    >>> table = read_table({"Horse": ["Kite"], "SP": ["11/8F"]}, [Role("horse"), Role("odds", ["sp"])])
    >>> table.text("horse").item(), table.odds("odds").item()
    ('Kite', 2.375)
    """
    return table_of(read_header(source, fields, layouts, options), fields, options)
