"""The rows of one table of results, as they stand."""

from collections.abc import Sequence

import polars as pl

from railbird.reading.racing import finishes, measures, runners
from railbird.reading.racing.fields import WORDS
from railbird.reading.racing.joins import with_races
from railbird.reading.racing.prices import prices, settle_odds_to_one
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.sheets import day_in_name, names_of
from railbird.reading.tables.table import Table

_POSITION = "a finishing position, or a code such as PU, F or NR"
_PLACE_MARKET, _OTHER_MARKET = (f"^(?:{WORDS[kind]})$" for kind in ("place_market", "other_place_market"))


def race_rows(table: Table, remarks: Remarks) -> pl.DataFrame:
    """From a table with a row for each race."""
    named = runners.race_names(table, alone=True)
    return pl.DataFrame({"date": table.date("date"), **named, **runners.conditions(table, remarks)})


def runner_rows(
    table: Table, races: Sequence[pl.DataFrame], extra: Sequence[str], remarks: Remarks, *, alone: bool
) -> pl.DataFrame:
    """A row with a `fault` spoils its race."""
    order, winner = finishes.result_roles(table)
    nobody = pl.select(
        pl.all_horizontal(map(table.blank, ("horse", "horse_id", order, winner, "win_odds")))
    ).to_series()
    other = table.says(_OTHER_MARKET, "market")
    remarks.leave_out(table.file, table.lines.filter(nobody), "the row has no runner")
    remarks.leave_out(
        table.file, table.lines.filter(other), "only win markets and main place markets are read"
    )
    table = table.filter(~nobody & ~other)
    rows = pl.DataFrame({**runners.horses(table), **runners.conditions(table, remarks)})
    rows = rows.with_columns(
        **runners.race_names(table, alone=alone and bool(races)),
        date=_dates(table, needed=not races),
    )
    for each in races:
        rows = with_races(rows, each, table.file)
    if not rows["date"].count():
        raise table.header.missing("date")
    # A race's name or date is often written once, beside its first runner.
    sparse = [name for name in runners.RACE_NAMES if 0 < 2 * rows[name].count() < len(rows)]
    rows = rows.with_columns(pl.col(sparse).forward_fill())

    read = {
        order: finishes.positions(table, order),
        **{role: finishes.outcomes(table, role) for role in (winner, "placed")},
    }
    faults = [
        pl.when(bad).then(
            pl.format(
                f'{role} "{{}}" must be {_POSITION if role == order else "1 or 0, or yes or no"}',
                table.text(role).str.head(40),
            )
        )
        for role, (_, bad) in read.items()
        if bad.any()
    ]
    nameless = pl.when(pl.col("horse").is_null()).then(pl.lit("a horse has no name"))
    time = "off" if "finish_seconds" not in table and runners.times_each_runner(table) else "finish_seconds"
    return rows.with_columns(
        **_prices(table, rows.select(runners.RACE_NAMES).hash_rows(), remarks),
        **{f"+{name}": factor(table, f"+{name}") for name in extra},
        horse=pl.col("horse").fill_null(""),
        ran=~runners.withdrawn(table, order, winner, "win_odds"),
        position=read[order][0],
        won=read[winner][0],
        placed=read["placed"][0],
        # Null where the file says nothing of how it ran.
        finished=pl.when(
            ~table.blank(order) & ~table.says("^(?:np|0)$", order) | read[winner][0].is_not_null()
        ).then(True),
        finish_seconds=runners.measure(table, time, measures.seconds, "83.25 or 1:23.25", remarks),
        **_markets(table),
        bookmaker=table.text("bookmaker"),
        line=table.lines.cast(pl.Int64),
        fault=pl.coalesce(*faults, nameless),
    )


def factor(table: Table, role: str) -> pl.Series:
    """A column of the user's choice, as text, in which a number has a point and nothing else."""
    if role not in table:
        return table.raw(role).cast(pl.String)
    numbers, blank = table.number(role, strict=False), table.blank(role)
    return numbers.cast(pl.String).fill_null(table.text(role).str.to_lowercase().set(blank, None))


def _dates(table: Table, *, needed: bool) -> pl.Series | pl.Expr:
    if "date" not in table:
        if (day := day_in_name(table) if needed else None) is None and needed:
            raise table.header.missing("date")
        return pl.lit(day, pl.Date)
    days = table.date("date", strict=False)
    if 2 * days.count() <= (~table.blank("date")).sum():
        table.date("date")
    if not days.count():
        table.refuse(days.is_null(), None, "the date is empty.", "Give the day of the race.")
    return days


def _prices(table: Table, race: pl.Series, remarks: Remarks) -> dict[str, pl.Series]:
    settle_odds_to_one(table, "win_odds", race, remarks)
    roles = ("win_odds", "place_odds", "place_dividend", "early_odds", "early_place_odds")
    found = {role: prices(table, role, remarks) for role in roles}
    # Betfair writes 1 where nothing was matched, and its morning is after most of Australia's races.
    early = found["early_odds"].replace(1, None)
    if table.header.column("early_odds").mentions("morningwap"):
        early = early.set(table.says(r"^(?:aus|nzl?) /|\((?:aus|nzl?)\)", "course"), None)
    # A place seldom pays more than a win, so a file in which most do gives its dividends for a larger ticket.
    dearer = found["place_dividend"] > found["win_odds"]
    if 2 * dearer.sum() > dearer.count() > 1:
        fix = "Give dividends for a stake of 1, not for a ticket of 2 or 10."
        table.refuse(dearer, "place_dividend", "is more than the win price.", fix)
    money = {
        role: table.number(role, strict=False).clip(0) for role in ("volume", "place_volume", "early_volume")
    }
    return found | money | {"early_odds": early}


def _markets(table: Table) -> dict[str, pl.Series | pl.Expr]:
    """Whether each row is of a place market, and the `stamp` that it shares with its win market."""
    in_place = table.says(_PLACE_MARKET, "market", "race_name")
    if any(name.lower().startswith("dwbf") and "place" in name.lower() for name in names_of(table)):
        in_place = in_place | True
    # Betfair's two markets have different ids, and one time.
    timed = (
        "date" in table
        and table.raw("date").dtype != pl.Date
        and table.raw("date").head(1).cast(pl.String).str.contains(":").any()
    )
    return {
        "in_place_market": in_place,
        "stamp": table.raw("date").cast(pl.String) if timed else pl.col("date").cast(pl.String),
    }
