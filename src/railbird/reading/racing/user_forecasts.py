"""A user's own forecasts, matched to the runners of their results."""

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading import limits
from railbird.reading.formats.sources import Source
from railbird.reading.racing import runners
from railbird.reading.racing.register import name_parts
from railbird.reading.skipped import Skipped
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import Table, read_table

FIELDS = (
    Role("race_id", [], ["race id", "market id", "race", "market"]),
    Role("date", ["race date"]),
    runners.HORSE,
    runners.HORSE_ID,
    Role(
        "probability",
        ["p win", "win probability", "win prob", "win chance"],
        ["prob", "chance", "forecast", "prediction", "p form", "p"],
    ),
    Role("fair_odds", ["rated price", "model odds", "tissue"]),
    Role("p_place", ["place probability", "place prob", "place chance"]),
)
# The ways to find a row's runner, surest first.
KEYS = (("event", "selection"), ("event", "name"), ("date", "selection"), ("date", "name"))


def read_forecasts(
    source: Source, runs: pl.DataFrame, options: Reading = AS_FOUND
) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """`event`, `selection`, `p_yours` and `p_place_yours` for the runs that have a forecast."""
    table = read_table(source, FIELDS, options=options)
    if "date" not in table:
        table.require("race_id")
    if "fair_odds" not in table:
        table.require("probability")
    chance = table.chance("probability") if "probability" in table else 1 / runners.prices(table, "fair_odds")
    if not (chance > 0).any():
        raise InputError("no forecast is above 0.", "Give each runner's chance of winning.", file=table.file)
    run = _runs_of(table, runs)
    table.refuse(
        run.is_not_null() & ~run.is_first_distinct(),
        None,
        "this runner already has a forecast.",
        "Remove one.",
    )
    place = table.chance("p_place")
    table.refuse(place < chance, "p_place", "is below the chance of winning, which it includes.")

    reason = (
        pl.when(run.is_null())
        .then(pl.lit("no such runner is in the results"))
        .when(chance.is_null())
        .then(pl.lit("the chance is empty"))
    )
    rows = pl.select(line=table.lines, reason=reason, run=run, p_yours=chance, p_place_yours=place)
    used = rows.filter(pl.col("reason").is_null())
    if not (used["p_yours"] > 0).any():
        raise InputError(
            "no forecast matches a runner in the results.",
            "Give race_id (or date) and horse_id (or horse) as the results spell them.",
            file=table.file,
        )
    unused = rows.drop_nulls("reason").select("line", "reason").head(limits.LISTED_ROWS)
    skipped = (
        *table.skipped,
        *(Skipped(file=table.file, line=line, reason=why) for line, why in unused.rows()),
    )
    return runs.select("event", "selection")[used["run"]].hstack(used["p_yours", "p_place_yours"]), skipped


def _runs_of(table: Table, runs: pl.DataFrame) -> pl.Series:
    """Each row's position in the results, or null."""
    named = runners.horses(table)
    rows = pl.select(
        event=table.text("race_id"),
        date=table.date("date"),
        selection=named["given_id"].fill_null(named["horse"]),
        name=_names(named["horse"]),
    )
    # A program that took the ids for numbers may have written 12 as 12.0.
    ids = pl.col("event", "selection").str.replace(r"^([0-9]+)\.0$", "${1}")
    rows, known = (
        rows.with_columns(ids),
        runs.with_columns(ids, name=_names(runs["horse"])).with_row_index("run"),
    )
    found = [
        rows.join(
            known.select(*key, "run").unique(key, keep="none"), on=key, how="left", maintain_order="left"
        )["run"]
        for key in KEYS
    ]
    return pl.select(pl.coalesce(found)).to_series()


def _names(horses: pl.Series) -> pl.Series:
    distinct = horses.unique()
    return horses.replace_strict(distinct, [name_parts(name)[0] for name in distinct])
