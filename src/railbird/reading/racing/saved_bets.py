"""The bets of a card as it was saved, or of any list of stakes on runners."""

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.sources import Sources
from railbird.reading.racing import runners
from railbird.reading.racing.fields import roles
from railbird.reading.racing.prices import prices
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import Wanted, day_in_name, find_tables
from railbird.reading.tables.table import Table

_USED = (
    "date",
    "course",
    "off",
    "race_id",
    "race_no",
    "horse_id",
    "horse",
    "number",
    "odds",
    "place_odds",
    "probability",
    "p_place",
)
FIELDS = (*roles("bet"), *roles("race", "runner", "price", "forecast", only=_USED))


def read_saved_bets(sources: Sources, options: Reading, remarks: Remarks) -> tuple[pl.DataFrame, list[str]]:
    """A row for each runner, with its stakes and prices for a win and a place; and the files' names."""
    tables, _ = find_tables(sources, Wanted(FIELDS, ("stake", "place_stake")), options, remarks)
    rows = pl.concat(_rows(table, remarks).with_columns(file=file) for file, table in enumerate(tables))
    if not rows.select((pl.sum_horizontal("stake", "place_stake") > 0).any()).item():
        raise InputError(
            "nothing is staked.", "Save a card that was rated with a bankroll.", file=tables[0].file
        )
    return rows, [table.file for table in tables]


def _rows(table: Table, remarks: Remarks) -> pl.DataFrame:
    table.refuse(
        table.says(r"\blay\b|each|place", "side"),
        "side",
        "cannot be settled here.",
        "Give backs, with a place bet under place_stake and place_odds.",
    )
    money: dict[str, pl.Series] = {}
    for kind in ("", "place_"):
        stake = table.number(f"{kind}stake").fill_null(0)
        odds = prices(table, f"{kind}odds_taken").fill_null(prices(table, f"{kind}odds"))
        table.refuse(stake < 0, f"{kind}stake", "must be an amount of money, 0 or more.")
        table.refuse(
            (stake > 0) & odds.is_null(), f"{kind}stake", "has no price.", "Give the odds that were taken."
        )
        money |= {f"{kind}stake": stake, f"{kind}odds": odds}
    day = table.date("date").fill_null(
        pl.Series([day_in_name(table) if table.blank("date").all() else None], dtype=pl.Date)
    )
    places = table.count("places").cast(pl.Int64)
    return runners.who_and_where(table).with_columns(
        **money, date=day, places=places, p_win=table.chance("probability"), p_place=table.chance("p_place")
    )
