"""A result as a formatted workbook, in which numbers are numbers and text is never a formula or a link."""

import re
from io import BytesIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from railbird.api.result import Result
from railbird.errors import InputError
from railbird.report.figures import written
from railbird.report.sheets import Body, filled
from railbird.report.view import Facts, Grid, Style, View, view_of

# A sheet's rows, less the one for headings.
MOST_ROWS = 1_048_575

NUMBER_FORMATS = {
    Style.TEXT: "General",
    Style.COUNT: "General",
    Style.NUMBER: "#,##0.000",
    Style.SIGNED: "+#,##0.000;-#,##0.000;0.000",
    Style.ODDS: "#,##0.00",
    Style.MONEY: "#,##0.00",
    Style.PROFIT: "+#,##0.00;-#,##0.00;0.00",
    Style.PERCENT: "0.0%",
    Style.RETURN: "+0.0%;-0.0%;0.0%",
}
DATE_FORMAT = "yyyy-mm-dd"
HEADING = {"bold": True, "font_color": "#ffffff", "bg_color": "#1c2530"}


def workbook(result: Result) -> bytes:
    """The whole table under its field names, then the summary, any further tables and the rows left out."""
    view = view_of(result)
    grids = [section for section in view.sections if isinstance(section, Grid)]
    styles = {column.key: column.style for grid in reversed(grids) for column in grid.columns}
    file = BytesIO()
    book = Workbook(file, {"in_memory": True})
    book.set_properties({"title": view.title})
    # One format for each pattern: of two that are alike, xlsxwriter numbers only the first.
    looks = {each: book.add_format({"num_format": each}) for each in (*NUMBER_FORMATS.values(), DATE_FORMAT)}
    bodies = _add_table(book, looks, "Table", result.table, styles)
    _add_summary(book, view)
    for grid in grids:
        if not all(column.key in result.table.columns for column in grid.columns):
            shown = grid.rows.select(column.key for column in grid.columns)
            own = {column.key: column.style for column in grid.columns}
            bodies |= _add_table(
                book, looks, grid.title, shown, own, [column.heading for column in grid.columns]
            )
    if result.skipped:
        bodies |= _add_table(
            book, looks, "Left out", pl.DataFrame(result.skipped, infer_schema_length=None), {}
        )
    book.close()
    return filled(file, bodies)


def _add_table(
    book: Workbook,
    looks: dict[str, Format],
    title: str,
    rows: pl.DataFrame,
    styles: dict[str, Style],
    headings: list[str] | None = None,
) -> dict[int, Body]:
    """Lay out a sheet, and return its position with the rows that are still to be written."""
    if rows.height > MOST_ROWS:
        raise InputError(f"{rows.height:,} rows do not fit a sheet of {MOST_ROWS:,}. Write .csv or .parquet.")
    sheet = book.add_worksheet(_sheet_name(book, title))
    chosen = []
    for at, column in enumerate(rows):
        heading = headings[at] if headings else column.name
        style = styles.get(column.name, Style.NUMBER if column.dtype.is_float() else Style.TEXT)
        pattern = DATE_FORMAT if column.dtype.is_temporal() else NUMBER_FORMATS[style]
        chosen.append(looks[pattern])
        longest = max((len(written(value, style)) for value in column.head(1000)), default=0)
        # The heading leaves room for its filter button.
        sheet.set_column(at, at, min(60, max(len(heading) + 4, longest + 2)), chosen[-1])
        _write(sheet, 0, at, heading, book.add_format(HEADING))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows.height, rows.width - 1)
    return {sheet.index: Body(rows, chosen)}


def _add_summary(book: Workbook, view: View) -> None:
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
        [("Note", note) for note in view.notes],
        *(list(section.items) for section in view.sections if isinstance(section, Facts)),
        [("Assumption", assumption) for assumption in view.assumptions],
    ]
    line = 2
    for block in filter(None, blocks):
        for name, words in block:
            _write(sheet, line, 0, name, label)
            _write(sheet, line, 1, words, prose)
            line += 1
        line += 1


def _write(sheet: Worksheet, line: int, at: int, text: str, look: Format) -> None:
    """One cell of text. The library's own `write` would guess, and turn some text into formulas."""
    if text.startswith("<r>"):
        # xlsxwriter copies such a string into the file as markup, unless it arrives in pieces.
        sheet.write_rich_string(line, at, text[0], text[1], text[2:], look)
    else:
        sheet.write_string(line, at, text, look)


def _sheet_name(book: Workbook, title: str) -> str:
    """A title as Excel allows it: short, with little punctuation, and unlike any other."""
    name = " ".join(re.sub(r"[^\w,.%()-]", " ", title).split())[:27].strip() or "Table"
    taken = {"history", *(sheet.name.lower() for sheet in book.worksheets())}
    return f"{name} {len(taken)}" if name.lower() in taken else name
