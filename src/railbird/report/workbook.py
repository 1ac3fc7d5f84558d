"""A result as a formatted workbook, in which numbers are numbers and text is never a formula or a link."""

import math
import re
from collections.abc import Sequence
from datetime import date
from io import BytesIO
from typing import Any

import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from railbird.api.result import AnyResult
from railbird.errors import InputError
from railbird.progress import steps
from railbird.report.figures import written
from railbird.report.view import Facts, Style, Tabular, View, view_of

# A sheet's rows, less the one for headings.
MOST_ROWS = 1_048_575

NUMBER_FORMATS = {
    Style.TEXT: "General",
    Style.COUNT: "#,##0",
    Style.NUMBER: "#,##0.000",
    Style.SIGNED: "+#,##0.000;-#,##0.000;0.000",
    Style.FINE: "+0.0000;-0.0000;0.0000",
    Style.ODDS: "#,##0.00",
    Style.MONEY: "#,##0.00",
    Style.PROFIT: "+#,##0.00;-#,##0.00;0.00",
    Style.PERCENT: "0.0%",
    Style.CHANCE: "0.000%",
    Style.RETURN: "+0.0%;-0.0%;0.0%",
}
# The style of each field of a result, by its name. The first pattern that fits the whole name decides.
FIELDS = {
    r"bets|wins|picks|missing|rank|places|markets|\w+_bets|bets_\w+|\w+_runs?|unreadable": Style.COUNT,
    r"roi|ev|lp|\w*edge(?<!p_edge)|clv\w*|\w+_return|return_\w+": Style.RETURN,
    r"p_\w+|probability|\w*fraction|kelly|recommended|break_even|book|rate_\w+": Style.PERCENT,
    r"\w*odds\w*": Style.ODDS,
    r"profit": Style.PROFIT,
    r"\w*stake|bankroll\w*|\w+_balance|p\d\d|\w*pool_size|held|proposed|liability|cost": Style.MONEY,
}
HEADING = {"bold": True, "font_color": "#ffffff", "bg_color": "#1c2530"}


def workbook(result: AnyResult) -> bytes:
    """The whole table under its field names, then the summary, any further tables and the rows left out."""
    view = view_of(result)
    grids = [section for section in (*view.sections, *view.details) if isinstance(section, Tabular)]
    styles = {column.key: column.style for grid in reversed(grids) for column in grid.columns}
    for name in result.table.select(cs.numeric()).columns:
        style = next((style for names, style in FIELDS.items() if re.fullmatch(names, name)), None)
        if style and styles.get(name) is not Style.CHANCE:
            styles[name] = style
    file = BytesIO()
    book = Workbook(file, {"in_memory": True, "remove_timezone": True})
    book.set_properties({"title": view.title})
    _add_table(book, "Table", result.table, styles)
    _add_summary(book, view, result.settings)
    for grid in grids:
        if not all(column.key in result.table.columns for column in grid.columns):
            shown = grid.rows.select(column.key for column in grid.columns)
            own = {column.key: column.style for column in grid.columns}
            _add_table(book, grid.title, shown, own, [column.heading for column in grid.columns])
    if result.skipped:
        _add_table(book, "Left out", pl.DataFrame(result.skipped, infer_schema_length=None), {})
    book.close()
    return file.getvalue()


def _add_table(
    book: Workbook,
    title: str,
    rows: pl.DataFrame,
    styles: dict[str, Style],
    headings: list[str] | None = None,
) -> None:
    if rows.height > MOST_ROWS:
        raise InputError(
            f"{rows.height:,} rows do not fit a sheet of {MOST_ROWS:,}.", "Write .csv or .parquet."
        )
    sheet = book.add_worksheet(_sheet_name(book, title))
    for at, column in enumerate(steps(rows.get_columns(), "Writing the workbook")):
        heading = headings[at] if headings else column.name
        style = styles.get(column.name, Style.NUMBER if column.dtype.is_float() else Style.TEXT)
        pattern = "yyyy-mm-dd" if column.dtype.is_temporal() else NUMBER_FORMATS[style]
        # Counts that were weighted by age, or halved in a dead heat, are not whole.
        pattern += ".0" * (style is Style.COUNT and bool((column % 1 > 0).any()))
        cells = book.add_format({"num_format": pattern})
        longest = max((len(written(value, style)) for value in column.head(1000)), default=0)
        # The heading leaves room for its filter button.
        sheet.set_column(at, at, min(60, max(len(heading) + 4, longest + 2)))
        _write(sheet, 0, at, heading, book.add_format(HEADING))
        for line, value in enumerate(column.to_list(), start=1):
            _write(sheet, line, at, value, cells)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows.height, rows.width - 1)


def _add_summary(book: Workbook, view: View, settings: Sequence[tuple[str, str]]) -> None:
    sheet = book.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    label = book.add_format({"bold": True, "valign": "top", "text_wrap": True})
    prose = book.add_format({"valign": "top", "text_wrap": True})
    sheet.set_column(0, 0, 34)
    sheet.set_column(1, 1, 90)
    sheet.ignore_errors({"number_stored_as_text": "B1:B1000"})
    _write(sheet, 0, 0, view.title, book.add_format({"bold": True, "font_size": 14}))
    blocks = [
        [("Answer", view.answer)],
        [("Note", note) for note in (*view.notes, *view.asides)],
        *(list(section.items) for section in (*view.sections, *view.details) if isinstance(section, Facts)),
        [("Assumption", assumption) for assumption in view.assumptions],
        list(settings),
    ]
    line = 2
    for block in filter(None, blocks):
        for name, words in block:
            _write(sheet, line, 0, name, label)
            _write(sheet, line, 1, words, prose)
            line += 1
        line += 1


def _write(sheet: Worksheet, line: int, at: int, value: Any, look: Format) -> None:
    """One cell by its type. The library's own `write` would guess, and turn some text into formulas."""
    match value:
        case None:
            pass
        case bool():
            sheet.write_boolean(line, at, value, look)
        case int() | float() if math.isfinite(value):
            sheet.write_number(line, at, value, look)
        case float():
            sheet.write_string(line, at, written(value, Style.NUMBER), look)
        case date():
            sheet.write_datetime(line, at, value, look)
        case str() if value.startswith("<r>"):
            # xlsxwriter copies such a string into the file as markup, unless it arrives in pieces.
            sheet.write_rich_string(line, at, value[0], value[1], value[2:], look)
        case _:
            sheet.write_string(line, at, str(value), look)


def _sheet_name(book: Workbook, title: str) -> str:
    """A title as Excel allows it: short, with little punctuation, and unlike any other."""
    name = " ".join(re.sub(r"[^\w,.%()-]", " ", title).split())[:27].strip() or "Table"
    taken = {"history", *(sheet.name.lower() for sheet in book.worksheets())}
    return f"{name} {len(taken)}" if name.lower() in taken else name
