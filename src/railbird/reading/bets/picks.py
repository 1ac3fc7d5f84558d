"""What each bet was on, and when: the columns that a caller gets only by asking."""

from collections.abc import Collection

import polars as pl

from railbird.errors import InputError
from railbird.reading.bets.entries import IN_PLAY, Entries
from railbird.reading.bets.money import as_back
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table
from railbird.wording import Phrase

# The roles that each of these columns is made from.
ROLES = {
    "date": ("date",),
    "event": ("event", "market_id", "track"),
    "market": ("market", "market_id", "bet_type"),
    "selection": ("selection", "athlete"),
    "side": ("side",),
    "line": ("line",),
    "closing_odds": ("closing_odds",),
}
# Below this, a figure headed "closing line" among moneylines is a point spread.
_LEAST_MONEYLINE = 100


def picks(entries: Entries, want: Collection[str], need: Collection[str]) -> dict[str, pl.Series]:
    """The wanted columns that the file has. A fault in one refuses the file only if the column is needed."""
    found = {}
    for name in (name for name in ROLES if name in want or name in need):
        roles = [role for role in ROLES[name] if role in entries.table.header.positions]
        if name in entries:
            found[name] = entries.frame[name]
        elif name == "side" and "lay" in entries:
            found[name] = entries.get(pl.when("lay").then(pl.lit("lay")).otherwise(pl.lit("back")))
        elif roles and (column := _read(entries, name, roles, name in need)) is not None:
            found[name] = column
        elif not roles and name in need:
            raise entries.table.header.missing(name)
    if "parlay" in entries and "event" in found:
        # A parlay is not the same pick as its first leg.
        found["event"] = found["event"].set(entries.frame["parlay"], None)
    return found


def _read(entries: Entries, name: str, roles: list[str], needed: bool) -> pl.Series | None:
    match name:
        case "side":
            return entries.get(pl.lit("back"))
        case "date":
            return _days(entries, needed)
        case "closing_odds":
            return _closing(entries)
    first, *others = (entries.table.text(role) for role in roles)
    joined = pl.concat_str(first, *others, separator=" ", ignore_nulls=True).replace("", None)
    return entries.get(joined) if others else first


def _days(entries: Entries, needed: bool) -> pl.Series:
    table = entries.table
    if needed:
        days = table.date("date", strict=False)
        table.refuse(days.is_null() & entries.get(IN_PLAY), "date", "must be a date, like 2025-03-14.")
        return days
    try:
        days = table.date("date", strict=False)
        if (
            not days.has_nulls()
            or not (days.is_null() & ~table.days("date").blank & entries.get(IN_PLAY)).any()
        ):
            return days
    except InputError:
        pass
    cells = table.days("date")
    return cells.spread(cells.values.cast(pl.String))


def _closing(entries: Entries) -> pl.Series | None:
    table = entries.table
    written = table.decisions.get(("odds", "odds format"))
    try:
        closing = table.odds("closing_odds", strict=False, likely=written)
        if _are_lines(table, american=written == "american"):
            entries.note("closing_odds", "holds lines, not odds, and was not used.")
            return None
    except InputError as doubt:
        entries.notes.append(Phrase("Closing odds were not used. {}", doubt.message))
        return None
    if not closing.count():
        return None
    return entries.get(as_back(pl.lit(closing))) if "lay" in entries else closing


def _are_lines(table: Table, *, american: bool) -> bool:
    """Whether a "closing line" holds point spreads and totals."""
    if "line" not in plain(table.header.heading("closing_odds")):
        return False
    figures = table.number("closing_odds", strict=False)
    lines = (figures.abs() < _LEAST_MONEYLINE) | (figures % 1 != 0) if american else figures % 0.5 == 0
    return 2 * lines.sum() > figures.count()
