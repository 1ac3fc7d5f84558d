"""A user's own forecasts, matched to the runners of their results or their card."""

from dataclasses import replace

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.sources import Sources
from railbird.reading.racing import runners
from railbird.reading.racing.fields import roles
from railbird.reading.racing.prices import prices
from railbird.reading.racing.register import name_parts
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import Wanted, find_tables
from railbird.reading.tables.table import Table

_USED = (
    "date",
    "course",
    "off",
    "race_id",
    "race_no",
    "market",
    "horse_id",
    "horse",
    "number",
    "probability",
    "fair_odds",
    "p_place",
)
FIELDS = roles("race", "runner", "forecast", only=_USED)
KEYS = ("date", "event", "race", "race_no", "market", "course", "selection", "horse", "number")
# The ways to find a row's race, surest first. A key serves only where it marks one runner.
_RACES = (
    ("date", "race", "market"),
    ("race", "market"),
    ("date", "race"),
    ("event",),
    ("race",),
    ("date", "course", "race_no"),
    ("date",),
    (),
)


def read_forecasts(
    sources: Sources,
    past: pl.DataFrame | None,
    options: Reading,
    remarks: Remarks,
    card: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """`event`, `selection`, `p_yours` and `p_place_yours` for the past runs and the card's."""
    tables, _ = find_tables(
        sources, Wanted(FIELDS, ("probability", "fair_odds")), options, replace(remarks, unused={})
    )
    # The card may be the file of forecasts too.
    for table in tables:
        for role in ("probability", "fair_odds", "p_place"):
            remarks.unused.pop(table.header.column(role).heading, None)
    rows = pl.concat(_rows(table, remarks).with_columns(file=file) for file, table in enumerate(tables))
    if not (rows["p_yours"] > 0).any():
        raise InputError(
            "no forecast is above 0.", "Give each runner's chance of winning.", file=tables[0].file
        )
    runs = pl.concat((each.select(KEYS) for each in (past, card) if each is not None), how="vertical_relaxed")
    run = runs_of(rows, runs.head(0 if past is None else len(past)))
    if card is not None:
        # An undated card is for the last day that is forecast.
        today = card.with_columns(date=pl.col("given_date").fill_null(pl.lit(rows["date"].max(), pl.Date)))
        on_card = runs_of(rows, today.select(KEYS), anywhere=True) + (len(runs) - len(card))
        run = on_card.zip_with(rows["date"].is_not_null() | run.is_null(), run).fill_null(run)
        if not on_card.count():
            raise InputError(
                "no forecast matches a runner on the card.",
                "Spell its races and horses alike.",
                file=tables[0].file,
            )
    rows = rows.with_columns(run=run)
    again, said = (
        ~pl.col("run").is_first_distinct() & pl.col("run").is_not_null(),
        pl.struct("run", "p_yours"),
    )
    for file, line in (
        rows.drop_nulls("p_yours")
        .filter(again & said.is_first_distinct())
        .select("file", "line")
        .head(1)
        .rows()
    ):
        raise InputError(
            "this runner already has another forecast.", "Remove one.", file=tables[file].file, line=line
        )
    reasons = {
        "no such runner is listed": pl.col("run").is_null(),
        "the chance is empty": pl.col("p_yours").is_null(),
        "the forecast is there twice": ~said.is_first_distinct(),
    }
    rows = rows.with_columns(
        reason=pl.coalesce(pl.when(holds).then(pl.lit(why)) for why, holds in reasons.items())
    )
    used = rows.filter(pl.col("reason").is_null())
    if not (used["p_yours"] > 0).any():
        fix = "Give race_id (or date) and horse_id (or horse) as the results spell them."
        raise InputError("no forecast matches a runner in the results.", fix, file=tables[0].file)
    for (file,), left in rows.drop_nulls("reason").group_by("file", maintain_order=True):
        remarks.leave_out(tables[file].file, left["line"], left["reason"])
    return runs.select("event", "selection")[used["run"]].hstack(used["p_yours", "p_place_yours"])


def _rows(table: Table, remarks: Remarks) -> pl.DataFrame:
    chance = (
        table.chance("probability") if "probability" in table else 1 / prices(table, "fair_odds", remarks)
    )
    place = table.chance("p_place")
    table.refuse(place < chance, "p_place", "is below the chance of winning, which it includes.")
    # A saddle number alone is too easily another horse's.
    return runners.who_and_where(table).with_columns(
        p_yours=chance, p_place_yours=place, number=pl.lit(None, pl.String)
    )


def runs_of(rows: pl.DataFrame, runs: pl.DataFrame, *, anywhere: bool = False) -> pl.Series:
    """Each row's position in the runs, or null. `anywhere` lets a row with no day be a horse's only run."""
    # A program that took the ids for numbers may have written 12 as 12.0.
    ids = pl.col("event", "race", "selection").str.replace(r"^([0-9]+)\.0$", "${1}")
    left = rows.with_columns(ids, name=_names(rows["horse"])).with_row_index("row")
    known = runs.with_columns(ids, name=_names(runs["horse"])).with_row_index("run")
    found = pl.Series([None], dtype=pl.UInt32).new_from_index(0, len(rows))
    for key in (
        [*race, runner]
        for race in _RACES
        for runner in ("selection", "name", "number")[: 2 + (race[:1] == ("date",) and len(race) > 1)]
    ):
        # A day, where both give one, must agree.
        asking = (
            left.drop_nulls(key)
            if len(key) > 1
            else left.filter(pl.col("date").is_null() & anywhere).drop_nulls(key)
        )
        if len(asking):
            met = asking.join(known.select(*key, "run", day="date").unique(key, keep="none"), key)
            met = met.filter(pl.col("date").eq(pl.col("day")).fill_null(True) | pl.lit("event" in key))
            found, left = found.scatter(met["row"], met["run"]), left.join(met, "row", "anti")
    return found


def _names(horses: pl.Series) -> pl.Series:
    distinct = horses.drop_nulls().unique()
    return horses.replace_strict(
        distinct, [name_parts(name)[0] for name in distinct], default=None, return_dtype=pl.String
    )
