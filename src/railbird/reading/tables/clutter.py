"""Rows that are not data: blank ones, the header again, totals and notes under the table."""

import re
from collections.abc import Sequence

import polars as pl

from railbird.reading.cells.distinct import Cells, tidy_text
from railbird.reading.tables.headings import Header

BLANK, HEADER, OTHER_HEADER, TOTAL, NOTE = "blank", "repeated header", "other header", "totals", "note"

_TOTAL = (
    r"(?:(?:grand|sub|running)[ -]?)?"
    r"(?:totals?|total[et]|totaal|totais|sum|summ?[ae]|som+a|gesamt|suma|average|avg|overall"
    r"|i alt|yhteensä|razem|celkem|итого)"
)
# "Total" is also a kind of bet.
_MAY_SAY_TOTAL = ("market", "selection", "bet_type", "bet")
# A totals row with every cell filled is believed only this near the end.
_FOOT_ROWS = 5


def clutter_in(
    rows: pl.DataFrame, header: Header, required: Sequence[str], cells: Cells
) -> pl.DataFrame | None:
    """The place (`row`) and `kind` of each row that is not data, or None if no row could be one.

    Only the last rows, and those whose one of these `cells` is blank or holds a heading, are looked at.
    """
    suspect = cells.blank
    if cells.values.dtype == pl.String:
        suspect = suspect | cells.rows_where(cells.filled.is_in(_lowered(header)))
    if not suspect.any() and not any(_is_odd(row, header) for row in rows.tail(_FOOT_ROWS).rows()):
        return None
    foot = max(rows.height - _FOOT_ROWS, 0)
    places = pl.concat(
        [suspect.head(foot).arg_true(), pl.int_range(foot, rows.height, dtype=pl.UInt32, eager=True)]
    )
    names = sorted((name for name in rows.columns if name.isdigit()), key=int)
    text = _lower(rows.select(names)[places]).with_columns(row=places)
    return text.select("row", kind=_kind(names, header, required, foot)).drop_nulls()


def _is_odd(row: Sequence[object], header: Header) -> bool:
    """Whether a row, which starts with its line, has hardly any cells or mentions a total or a heading."""
    texts = [cell.strip().lower() for cell in row if isinstance(cell, str)]
    filled = sum(isinstance(cell, int | float) and cell == cell for cell in row[1:] if cell is not False)
    filled += sum(any(map(str.isalnum, text)) for text in texts)
    return filled <= 1 or any(re.search(_TOTAL, text) or text in _lowered(header) for text in texts)


def _lowered(header: Header) -> list[str]:
    return [heading.lower() for heading in header.headings if len(heading) > 1 and not heading[0].isdigit()]


def _lower(rows: pl.DataFrame) -> pl.DataFrame:
    """Every cell as tidy text, in which a cell of another type is "0" and a rule is blank."""

    def as_text(column: pl.Series) -> pl.Series:
        if column.dtype == pl.String:
            return column
        known = (column.fill_nan(None) if column.dtype.is_float() else column).is_not_null()
        return known.replace_strict({True: "0"}, default=None)

    cells = tidy_text(pl.concat([*map(as_text, rows)]))
    cells = cells.str.to_lowercase().str.replace(r"^[-=_:`*~]+$", "").replace("", None)
    return pl.DataFrame(
        {name: cells.slice(at * len(rows), len(rows)) for at, name in enumerate(rows.columns)}
    )


def _kind(names: Sequence[str], header: Header, required: Sequence[str], foot: int) -> pl.Expr:
    filled = pl.sum_horizontal(pl.col(names).is_not_null())
    echoes = pl.sum_horizontal(pl.col(name) == header.headings[int(name)].lower() for name in names)
    headings = pl.sum_horizontal(pl.col(names).is_in(_lowered(header)))
    lacking = pl.any_horizontal(False, *(pl.col(name).is_null() for name in required))
    at_foot = pl.col("row") >= foot
    betting = {str(header.positions[role]) for role in _MAY_SAY_TOTAL if role in header.positions}
    label = pl.coalesce(names)
    plain_label = pl.coalesce(
        pl.when(name not in betting).then(pl.col(name)).otherwise(pl.col(name).str.head(0)) for name in names
    )
    gaps = filled <= len(names) - 2
    total = (
        (lacking & label.str.contains(rf"^{_TOTAL}[\s:]*$"))
        | (lacking & gaps & plain_label.str.contains(rf"^{_TOTAL}\b|\b{_TOTAL}:?$"))
        | (at_foot & plain_label.str.contains(rf"^{_TOTAL}[\s:]*$"))
    )
    sentence = pl.col(names[0]).str.contains(r"^#|[:©]|(?:\S+\s+){3}")
    return (
        pl.when(filled == 0)
        .then(pl.lit(BLANK))
        .when(headings >= echoes + 2, 2 * headings > filled)
        .then(pl.lit(OTHER_HEADER))
        .when(echoes >= min(2, len(names)), 2 * echoes > filled)
        .then(pl.lit(HEADER))
        .when(total)
        .then(pl.lit(TOTAL))
        .when(filled == 1, len(names) > 1, lacking | at_foot, sentence)
        .then(pl.lit(NOTE))
    )
