"""What each bet was on and when, and the closing prices: the columns of a ledger beside the money."""

import re
from collections.abc import Iterator

import polars as pl

from railbird.betting.payoffs import lay_as_back
from railbird.reading.bets.entries import IN_PLAY, LAY, where
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.words import PARLAY
from railbird.reading.tables.table import Table

_RACE_NUMBER = re.compile(r"(?i)(?:r|race)? ?[0-9]{1,2}")
# The roles that each label is made from: the first group of which the file has any.
_ROLES = {
    "event": (("event", "track", "home", "away"), ("market_id", "key")),
    "market": (("market", "market_id", "bet_type"), ("key",)),
    "selection": (("selection", "athlete"),),
    "description": (("description",),),
    "line": (("line",),),
}


def labels_of(
    rows: pl.DataFrame, plan: ReadPlan, table: Table, *, dates_needed: bool
) -> dict[str, pl.Series]:
    """Those that the file has. A date that cannot be read refuses the file only if dates are needed."""
    found = {role[1:]: table.text(role) for role in plan.positions if role[0] == "+"}
    found |= dict(_names(rows, plan, table))
    if "selection" not in found and "side" in table and plan.conventions.lays == "none":
        found["selection"] = _keys_of(table, "side")
    if (
        "event" in found
        and (parlay := table.says(PARLAY, "bet_type") | rows.get_column("parlay", default=False)).any()
    ):
        # A parlay is on several events, any of which other bets may share.
        found["event"] = found["event"].set(parlay, None)
    if "lay" in rows and rows["lay"].any():
        found["side"] = where(rows, pl.when(LAY).then(pl.lit("lay")))
    if "date" in plan.positions:
        found["date"] = table.date("date", strict=False) if plan.conventions.dated else _as_written(table)
        if dates_needed:
            table.refuse(
                found["date"].is_null() & where(rows, IN_PLAY), "date", "must be a date, like 2025-03-14."
            )
        events = table.header.column("event").cells
        if "event" in found and (
            ("track" in table and not events) or (events and all(map(_RACE_NUMBER.fullmatch, events)))
        ):
            # A course, or a race's number, comes round again.
            found["event"] = found["event"] ^ found["date"].cast(pl.String).hash()
    return found | dict(_closing(rows, plan, table))


def _closing(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> Iterator[tuple[str, pl.Series]]:
    for role in ("closing_odds", "closing_rival"):
        if role in plan.positions:
            closing = pl.lit(table.odds(role, strict=False))
            yield (
                role,
                where(
                    rows,
                    pl.when(LAY).then(lay_as_back(closing)).otherwise(closing) if "lay" in rows else closing,
                ),
            )
    if "closing_odds" in plan.positions and "closing_line" in plan.positions:
        in_pick = (
            table.text("selection")
            .cast(pl.String)
            .str.extract(r"(?:^|\s)([-+]?[0-9.]+)$")
            .cast(pl.Float64, strict=False)
        )
        taken, closed = (
            table.number("line", strict=False).fill_null(in_pick),
            table.number("closing_line", strict=False),
        )
        yield "line_moved", closed.is_not_null() & closed.ne_missing(taken)


def _as_written(table: Table) -> pl.Series:
    cells = table.days("date")
    return cells.spread(cells.values.cast(pl.String))


def _names(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> Iterator[tuple[str, pl.Series]]:
    for name, groups in _ROLES.items():
        roles = next(
            filter(None, ([role for role in group if role in plan.positions] for group in groups)), []
        )
        if name in rows:
            yield name, _keys(rows[name])
        elif name == "description" and roles:
            # An exchange adds the bet's id and its time.
            yield name, _keys(table.text(name).str.replace(r"\s*\|\s*(?:Betfair|ID) .*", ""))
        elif len(roles) == 1:
            yield name, _keys_of(table, roles[0])
        elif roles:
            whole = pl.concat_str(map(table.text, roles), separator=" ", ignore_nulls=True)
            yield name, _keys(where(rows, whole.replace("", None)))


def _keys_of(table: Table, role: str) -> pl.Series:
    cells = table.cells(role, coded=table.raw(role).dtype != pl.String)
    return cells.spread(_keys(cells.values))


def _keys(names: pl.Series) -> pl.Series:
    """Names are only ever compared, and their hashes are lighter to move."""
    keys = names.cast(pl.String).hash()
    return keys.set(names.is_null(), None) if names.has_nulls() else keys
