"""A card that is only numbers with prices or chances, as exotic bets need it."""

import polars as pl

from railbird.options.groups import Reading
from railbird.reading.formats.sources import Source
from railbird.reading.racing import runners
from railbird.reading.racing.fields import roles
from railbird.reading.racing.prices import prices, settle_odds_to_one
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import Wanted, find_tables
from railbird.reading.tables.table import Table

_USED = {
    "date",
    "course",
    "off",
    "race_id",
    "race_no",
    "horse",
    "number",
    "non_runner",
    "status",
    "jockey",
    "places_paid",
    "probability",
    "odds",
    "place_odds",
    "pool_size",
    "place_pool_size",
    "max_stake",
}
FIELDS = roles("race", "runner", "price", "forecast", "card", only=_USED)
WANTED = Wanted(FIELDS, named_by=("number", "horse"), pooled=False)


def read_numbers(source: Source, options: Reading, remarks: Remarks) -> pl.DataFrame:
    """The runners, with `race`, `number`, `odds` and `probability`, any of which may be null."""
    tables, _ = find_tables(source, WANTED, options, remarks)
    rows = pl.concat(_rows(table, remarks, alone=len(tables) == 1) for table in tables)
    return rows.with_columns(
        race=runners.race_labels(rows.with_columns(date=pl.when(pl.col("date").n_unique() > 1).then("date")))
    )


def _rows(table: Table, remarks: Remarks, *, alone: bool) -> pl.DataFrame:
    table.require("number")
    rows, out = runners.entered(table, alone=alone), runners.withdrawn(table, "odds")
    table.refuse(rows["number"].is_null() & ~out, "number", "is empty.", "Give the saddle number.")
    if out.any():
        remarks.leave_out(
            table.file,
            table.lines.filter(out),
            "number " + rows["number"].filter(out).fill_null("?") + " is a non-runner",
        )
        table, rows = table.filter(~out), rows.filter(~out)
    settle_odds_to_one(table, "odds", rows.select(runners.RACE_NAMES).hash_rows(), remarks)
    figures = {
        role: table.number(role) if role in table else table.raw(role)
        for role in ("pool_size", "place_pool_size", "max_stake", "places_paid")
    }
    chance = table.chance("probability") if "probability" in table else table.raw("probability")
    return rows.with_columns(
        **figures,
        odds=prices(table, "odds", remarks),
        place_odds=prices(table, "place_odds", remarks),
        probability=chance,
    )
