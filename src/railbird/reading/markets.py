"""Prices of one market or of many."""

from collections.abc import Sequence
from typing import Unpack

import polars as pl

from railbird.reading.options import ReadOptions
from railbird.reading.runners import prices, race_labels
from railbird.reading.skipped import Skipped
from railbird.reading.sources import Source
from railbird.reading.table import Field, read_table

FIELDS = (
    Field("market", ["market id"], ["race id", "race", "event id", "event", "match", "game", "fixture"]),
    Field("selection", [], ["horse", "runner", "outcome", "team", "name", "horse id"]),
    Field("odds", ["price", "win odds", "decimal odds"], ["dec", "sp", "bsp"], required=True),
    Field("date"),
    Field("course", ["track", "venue"], ["meeting"]),
)


def read_markets(source: Source, **options: Unpack[ReadOptions]) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """`market`, `selection` and `odds` from a row for each selection. With no market column there is one."""
    table = read_table(source, FIELDS, **options)
    # Many sheets name a market only on its first row.
    race, day, course = (table.text(role).forward_fill() for role in ("market", "date", "course"))
    market = race_labels(pl.select(race=race, date=day, course=course, course_name=course, off=None))
    rows = pl.select(market=market, selection=table.text("selection"), odds=prices(table, "odds"))
    repeated = rows.select(~pl.struct("market", "selection").is_first_distinct()).to_series()
    table.refuse(
        repeated & rows["selection"].is_not_null(),
        "selection",
        "is listed twice in its market. Remove one, or name the markets with --column market=HEADING.",
    )
    number = pl.int_range(1, pl.len() + 1).over("market").cast(pl.String)
    return rows.with_columns(pl.col("selection").fill_null(number)), table.skipped


def read_markets_across(
    source: Source, headings: Sequence[str], **options: Unpack[ReadOptions]
) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """The same from a row for each market, named by its line, with a price under each of the headings."""
    table = read_table(source, [Field(heading, required=True) for heading in headings], **options)
    columns = [
        pl.select(market=table.lines, selection=pl.lit(heading), odds=prices(table, heading))
        for heading in headings
    ]
    return pl.concat(columns).sort("market", maintain_order=True).cast({"market": pl.String}), table.skipped
