"""Files of race results, with a full finishing order or only who won and who placed."""

from typing import NamedTuple

import polars as pl

from railbird.betting.outcomes import complete_results
from railbird.betting.schemas import OUTCOMES, QUOTES, Outcomes, Quotes, conform
from railbird.errors import InputError
from railbird.options.commands import MOST_RUNNERS
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading import limits
from railbird.reading.formats.sources import Sources
from railbird.reading.racing import runners
from railbird.reading.racing.register import Register
from railbird.reading.racing.runners import WITHDRAWN, every, lower, part
from railbird.reading.skipped import Skipped
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import FLAGS, Table, read_tables

RUNS = 3_000_000
_CLOCK = r"(?:([0-9]+)[:.m]\s*)??([0-9]{1,3}(?:[.,][0-9]+)?)s?"
_FINISH = r"^(?:=|dh)?\s*([0-9]{1,3})(?:[.,]0)?(?:st|nd|rd|th)?\s*(?:=|\(?dh\)?|(?:/|of)\s*[0-9]+)?$"
# Pulled up, fell, unseated, brought down, refused, ran out, disqualified, void and their kin.
_NO_FINISH = (
    r"^(?:[pfubrsodlcv]|pu|ur|bd|ro|su|co|rr|fe|lr|ff|rtr|ref|lft|dnf|tnp|dq|dsq|disq|voi|void|unpl?|unplaced"
    r"|fell|pulled up|unseated(?: rider)?|brought down|refused|ran out|disqualified|did not finish|also ran)$"
)
_OUTCOMES = FLAGS | dict.fromkeys(["won", "win", "winner", "w", "placed"], True)
_OUTCOMES |= dict.fromkeys(["lost", "lose", "loser", "l", "unplaced"], False)

FIELDS = (
    Role(
        "date",
        ["race date", "meeting date"],
        ["local meeting date", "event date", "event dt", "day"],
        required=True,
    ),
    Role(
        "race_id", [], ["race id", "win market id", "market id", "race", "race no", "race number", "event id"]
    ),
    runners.HORSE,
    Role(
        "position",
        ["pos", "finish position", "finishing position", "fin pos", "placing"],
        ["finish", "fin", "plc", "pl"],
    ),
    Role("won", ["winner", "win result", "win lose", "is winner"], ["win"], fits=every("|".join(_OUTCOMES))),
    Role("placed", ["place result", "is placed"]),
    Role("result", [], ["result", "place", "rank"]),
    Role("win_odds", [], runners.PRICE_NAMES),
    Role("place_dividend", ["place div", "place payout"]),
    *runners.FIELDS,
    Role("finish_seconds", ["finish time", "finishing time"], ["secs", "time"], fits=every(_CLOCK)),
)


class Results(NamedTuple):
    """A row for each runner.

    `runs` has the columns of `Outcomes`, with the name as `horse`. It also has `identity` (one number for a
    horse, however it is spelt), `win_odds`, `place_odds`, `finish_seconds` and the race's conditions.
    """

    runs: pl.DataFrame
    register: Register
    skipped: tuple[Skipped, ...]

    def outcomes(self) -> Outcomes:
        return Outcomes(conform(self.runs.rename({"horse": "name"}), OUTCOMES))

    def quotes(self) -> Quotes:
        markets = (self.runs.with_columns(market=pl.lit(m), odds=f"{m}_odds") for m in ("win", "place"))
        prices = pl.concat(conform(each.with_columns(when=pl.lit("final")), QUOTES) for each in markets)
        return Quotes(prices.drop_nulls("odds"))


def read_results(sources: Sources, options: Reading = AS_FOUND) -> Results:
    """Read one or more files of results as one history. A runner that is listed twice counts once."""
    tables, register = read_tables(sources, FIELDS, options=options), Register()
    if sum(map(len, tables)) > RUNS:
        raise limits.too_large("the history", RUNS, "runs", "Give its latest years.", file=tables[-1].file)
    files = [_rows(table).with_columns(file=index) for index, table in enumerate(tables)]
    rows = pl.concat(each.with_columns(identity=register.identify(each)) for each in files)
    rows = rows.with_columns(event=runners.race_labels(rows), selection=pl.coalesce("given_id", "horse"))
    rows, repeats = _without_repeats(rows)
    _check_races(rows, tables)
    skipped = [row for table in tables for row in table.skipped]
    skipped += [
        Skipped(file=tables[file].file, line=line, reason=why) for file, line, why in repeats.iter_rows()
    ]
    working = ["race", "course_name", "off", "given_id", "file", "line"]
    return Results(complete_results(rows).drop(working), register, tuple(skipped))


def _rows(table: Table) -> pl.DataFrame:
    """One file's rows as they stand."""
    if "off" not in table:
        table.require("race_id")
    day, race = table.date("date"), table.text("race_id")
    table.refuse(day.is_null(), None, "the date is empty.", "Give the day of the race.")
    table.refuse(
        race.is_null() & table.blank("off"), None, "the race is empty.", "Give its id or its number."
    )
    order, winner = _result_roles(table)
    time = "off" if "finish_seconds" not in table and runners.times_each_runner(table) else "finish_seconds"
    rows = pl.DataFrame(
        {
            "date": day,
            "race": race,
            **runners.horses(table).to_dict(),
            "ran": ~runners.withdrawn(table, order, winner, "win_odds"),
            "position": _positions(table, order),
            "won": _outcomes(table, winner),
            "placed": _outcomes(table, "placed"),
            "win_odds": runners.prices(table, "win_odds", zero_is_blank=True),
            "place_dividend": runners.prices(table, "place_dividend", zero_is_blank=True),
            "finish_seconds": runners.measure(table, time, _seconds, "83.25 or 1:23.25"),
            **runners.conditions(table).to_dict(),
            "line": table.lines.cast(pl.Int64),
        }
    )
    # A place seldom pays more than a win, so a file in which most do gives its dividends for a larger ticket.
    dearer = rows["place_dividend"] > rows["win_odds"]
    if 2 * dearer.sum() > dearer.count() > 1:
        fix = "Give dividends for a stake of 1, not for a ticket of 2 or 10."
        table.refuse(dearer, "place_dividend", "is more than the win price.", fix)
    return rows


def _result_roles(table: Table) -> tuple[str, str]:
    """The roles that give the order and the winner. A column headed Result or Place may be either."""
    if "position" in table or "won" in table:
        return "position", "won"
    if "result" not in table:
        raise table.header.missing("position")
    has_order = lower(table, "result").str.contains(r"^[2-9]").any()
    return ("result", "won") if has_order else ("position", "result")


def _positions(table: Table, role: str) -> pl.Series:
    text = lower(table, role)
    position = text.str.extract(_FINISH).cast(pl.Int64)
    unread = position.is_null() & ~text.str.contains(f"{_NO_FINISH}|{WITHDRAWN}")
    table.refuse(unread, role, "must be a finishing position, or a code such as PU, F or NR.")
    return position.replace(0, None)


def _outcomes(table: Table, role: str) -> pl.Series:
    outcome = table.words(role, _OUTCOMES | {"placed": role == "placed"}, strict=False)
    unread = outcome.is_null() & ~lower(table, role).str.contains(f"{_NO_FINISH}|{WITHDRAWN}")
    table.refuse(unread, role, "must be 1 or 0, or yes or no.")
    return outcome


def _seconds(text: pl.Expr, bare: pl.Expr) -> pl.Expr:
    clock = f"^(?:0?0:)??{_CLOCK}$"
    return bare.fill_null(60 * part(text, clock).fill_null(0) + part(text, clock, 2))


def _without_repeats(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each runner's first row, or first with a result, and the file, line and reason of the others."""
    known = pl.any_horizontal(pl.col("position", "won").is_not_null())
    rows = rows.sort(~known, maintain_order=True)
    # Two files may know one race by different ids, but a horse does not run in both on one day.
    repeat = ~pl.struct("event", "identity").is_first_distinct()
    if rows["file"].n_unique() > 1:
        repeat |= pl.col("file") != pl.col("file").first().over("date", "identity")
    repeated = rows.select(repeat).to_series()
    reason = pl.format("{} is already listed on {}", "horse", "date")
    repeats = (
        rows.filter(repeated).sort("file", "line").head(limits.LISTED_ROWS).select("file", "line", reason)
    )
    return rows.filter(~repeated).sort("file", "line"), repeats


def _check_races(rows: pl.DataFrame, tables: list[Table]) -> None:
    """Refuse races that are really several, as when two meetings share race numbers with no course."""
    tied = [(pl.col("position") == place).sum() > 1 for place in (1, 2, 3)]
    merged = (pl.len() > MOST_RUNNERS) | pl.all_horizontal(tied) | (pl.col("won").sum() > 4)
    races = rows.group_by("event", maintain_order=True).agg(pl.col("file", "line").first(), merged=merged)
    for race, file, line, _ in races.filter("merged").head(1).iter_rows():
        raise InputError(
            f'race "{race:.60}" looks like several races: it has too many winners or runners.',
            "Give each race its own id, or add a course column.",
            file=tables[file].file,
            line=line,
        )
