"""Files of race results, with a full finishing order or only who won and who placed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from railbird.betting.frames import beside, in_order
from railbird.betting.outcomes import complete_results
from railbird.betting.schemas import OUTCOMES, QUOTES, Outcomes, Quotes, conform
from railbird.errors import InputError
from railbird.options.commands import MOST_RUNNERS
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading.formats.sources import Sources, all_parts
from railbird.reading.racing import joins
from railbird.reading.racing.fields import WORDS, roles
from railbird.reading.racing.register import Register, ids_mislead, namesakes_apart
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.result_files import read_files
from railbird.reading.racing.runners import RACE_NAMES, race_labels
from railbird.reading.racing.sheets import Wanted
from railbird.shelves import NO_SHELF, Shelf

FIELDS = tuple(
    replace(each, role="win_odds") if each.role == "odds" else each
    for each in roles("race", "runner", "price", "result")
)
WANTED = Wanted(FIELDS, ("position", "won", "result"))
# Leaving out more than this share of the races could skew the rest.
MOST_LEFT_OUT = 0.05
# Prices that add up to this are those of several races. One very short price does not show that.
SEVERAL_BOOKS, BOOK = 1.9, (1 / pl.col("win_odds")).clip(upper_bound=0.6)
_WORKING = (
    "course_name",
    "meeting_no",
    "off",
    "file",
    "line",
    "fault",
    "stamp",
    "in_place_market",
    "bookmaker",
    "field_size",
)


class Results(NamedTuple):
    """A row for each runner.

    `runs` has the columns of `Outcomes`, with the name as `horse`. It also has `identity` (one number for a
    horse, however it is spelt, and `by_name` before namesakes were parted), its prices, `finish_seconds` and
    the race's conditions.
    """

    runs: pl.DataFrame
    register: Register
    # Whether the files' ids were used to know a horse.
    has_ids: bool

    def outcomes(self) -> Outcomes:
        return Outcomes(conform(self.runs.rename({"horse": "name"}), OUTCOMES))

    def quotes(self) -> Quotes:
        columns = {
            ("win", "final"): ("win_odds", pl.col("volume")),
            ("place", "final"): ("place_odds", pl.coalesce("place_volume", "volume")),
            ("win", "early"): ("early_odds", pl.coalesce("early_volume", "volume")),
            ("place", "early"): ("early_place_odds", pl.coalesce("place_volume", "volume")),
        }
        prices = (
            self.runs.select(
                "event", "selection", market=pl.lit(market), when=pl.lit(when), odds=odds, available=money
            )
            for (market, when), (odds, money) in columns.items()
        )
        return Quotes(pl.concat(conform(each.drop_nulls("odds"), QUOTES) for each in prices))


def read_results(
    sources: Sources,
    options: Reading = AS_FOUND,
    remarks: Remarks | None = None,
    extra: Sequence[str] = (),
    bookmakers: Sequence[str] = (),
    shelf: Shelf = NO_SHELF,
) -> Results:
    """Read files of results as one history. Each of the `extra` headings becomes a column "+heading"."""
    remarks = remarks or Remarks()
    wanted = replace(WANTED, extra=extra, bookmakers=bookmakers)
    rows, files, said, _ = read_files(all_parts(sources), wanted, options, shelf)
    remarks.add(said)
    rows, register = rows.with_columns(selection=pl.coalesce("given_id", "horse")), Register()
    if misleading := ids_mislead(rows):
        remarks.note("The horses' ids do not keep to their names, so horses were known by name.")
        rows = rows.with_columns(given_id=pl.lit(None, pl.String))
    rows = rows.with_columns(
        identity=pl.concat(
            map(register.identify, rows.select("file", "date", "given_id", "horse").partition_by("file"))
        )
    )

    def leave_out(left: pl.DataFrame, reason: pl.Expr) -> None:
        for (file,), each in left.sort("file", "line").group_by("file", maintain_order=True):
            remarks.leave_out(files[file], each["line"], each.with_columns(reason=reason)["reason"])

    rows, strays = joins.with_place_markets(rows)
    if rows.is_empty():
        raise InputError("these are place markets alone.", "Give the win markets' file too.", file=files[0])
    leave_out(strays, pl.format("{} has a place price and no row in a win market", "horse"))
    rows = joins.with_best_prices(_with_events(rows), "event")
    if joins.are_picks(rows):
        remarks.note(
            "The rows are single bets and not whole markets, so each was set against its own losing."
        )
        rows = joins.with_other_sides(rows)
    repeated = joins.repeats(rows) & rows["fault"].is_null()
    leave_out(rows.filter(repeated), pl.format("{} is already listed on {}", "horse", "date"))
    rows = _with_faults(_with_scratchings(in_order(rows.filter(~repeated), "file", "line")), files)
    leave_out(
        rows.drop_nulls("fault"),
        pl.format('race "{}" is left out: {}', pl.col("event").str.head(60), "fault"),
    )
    rows = rows.filter(pl.col("fault").is_null())
    copies = joins.early_copies(rows)
    copied = rows["event"].is_in(copies["event"].implode())
    leave_out(
        beside(rows.filter(copied), copies, "event"), pl.format("the same race is there again on {}", "later")
    )
    rows = _with_wholeness(rows.filter(~copied), remarks)
    rows = rows.with_columns(
        in_hong_kong=pl.col("course").str.contains(f"^(?:{WORDS['hong_kong']})$").fill_null(False)
    )
    runs = complete_results(rows).drop(*_WORKING, "in_hong_kong")
    return Results(
        runs.with_columns(identity=namesakes_apart(runs), by_name="identity"), register, not misleading
    )


def _with_events(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that names no race may be in that above it or that below, which are both spoilt."""
    lost = pl.col("date").is_null() | pl.all_horizontal(pl.col("race", "race_no", "off").is_null())
    if rows.select(lost.any()).item():
        beside = lost.shift().fill_null(False) | lost.shift(-1).fill_null(False)
        fault = pl.when(beside).then(pl.lit("a row beside it names no race or no day"))
        filled = (
            pl.when(lost)
            .then(pl.when(~lost).then(name).forward_fill().backward_fill())
            .otherwise(name)
            .alias(name)
            for name in RACE_NAMES
        )
        rows = rows.with_columns(*filled, fault=pl.coalesce("fault", fault))
    event = race_labels(rows)
    return rows.with_columns(
        event=event, fixture=race_labels(rows.drop("market")) if rows["market"].count() else event
    )


def _with_scratchings(rows: pl.DataFrame) -> pl.DataFrame:
    """A runner with no result and no price was scratched, if the others have both."""
    unseen = pl.all_horizontal(pl.col("finished", "win_odds").is_null())
    if not rows.select((unseen & pl.col("ran")).any() & pl.col("win_odds").count().gt(0)).item():
        return rows.drop("finished")
    others = (pl.col("win_odds").count() > 1) & (pl.col("finished").count() > 0)
    return rows.with_columns(ran=pl.col("ran") & ~(unseen & others.over("event"))).drop("finished")


def _with_faults(rows: pl.DataFrame, files: Sequence[str]) -> pl.DataFrame:
    """Give every runner its race's `fault`, and refuse the files if too many races have one."""
    tied = [(pl.col("position") == place).sum() > 1 for place in (1, 2, 3)]
    winners = pl.max_horizontal(pl.col("won").sum(), (pl.col("position") == 1).sum())
    priced = (winners > 1) & (BOOK.filter("ran").sum() > SEVERAL_BOOKS)
    merged = (pl.len() > MOST_RUNNERS) | pl.all_horizontal(tied) | (winners > 4) | priced
    several = "it looks like several races, with too many winners or runners"
    races = rows.group_by("event", maintain_order=True).agg(
        pl.col("file", "line").sort_by(pl.col("fault").is_null(), maintain_order=True).first(),
        fault=pl.coalesce(pl.col("fault").drop_nulls().first(), pl.when(merged).then(pl.lit(several))),
    )
    bad = races.drop_nulls("fault")
    if len(bad) > max(MOST_LEFT_OUT * len(races), 1) or len(bad) == len(races):
        race, file, line, fault = bad.row(0)
        fix = "Give each race its own id, or add a course column." if fault == several else "Correct it."
        more = f" {len(bad):,} of {len(races):,} races cannot be read." * (len(bad) > 1)
        raise InputError(
            f'race "{race:.60}" cannot be used: {fault}.', fix + more, file=files[file], line=line
        )
    return beside(rows, bad.select("event", "fault"), "event")


def _with_wholeness(rows: pl.DataFrame, remarks: Remarks) -> pl.DataFrame:
    """`whole` is false in a race of which the file holds fewer runners than ran."""
    ran = pl.max_horizontal(pl.max("field_size"), pl.max("position"), 0)
    races = rows.group_by("event").agg(whole=pl.len() >= ran)
    if short := (~races["whole"]).sum():
        remarks.note(
            f"The file holds fewer runners than ran in {short:,} of {len(races):,} races, which get no bet."
        )
    return beside(rows, races, "event").with_columns(
        whole=pl.col("whole") & pl.col("selection").ne(joins.OTHER_SIDE)
    )
