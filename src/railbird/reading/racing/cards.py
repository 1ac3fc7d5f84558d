"""A race card: the runners of one or more races that are still to be run."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

import polars as pl

from railbird.betting.frames import beside
from railbird.betting.outcomes import places_in_prices, usual_places
from railbird.errors import InputError
from railbird.options.commands import MOST_RUNNERS
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading import limits
from railbird.reading.formats.sources import Sources
from railbird.reading.racing import horse_records, results, runners
from railbird.reading.racing.fields import NOT_OFFERED, WORDS, every, roles
from railbird.reading.racing.prices import lower, prices, settle_odds_to_one
from railbird.reading.racing.register import Register, among_namesakes
from railbird.reading.racing.remarks import Remarks
from railbird.reading.racing.result_rows import factor
from railbird.reading.racing.sheets import Wanted, find_tables
from railbird.reading.tables.roles import candidates, locate_column
from railbird.reading.tables.table import Table, table_of
from railbird.wording import Advice, Phrase

RUNS = 2_000_000
# A card calls its race `race`, and a market there is a race too.
_RACE = {"race_id": ("market",)}
FIELDS = tuple(
    replace(each, fallbacks=(*each.fallbacks, *_RACE.get(each.role, ())))
    for each in roles("race", "runner", "price", "card")
    if each.role != "market"
)
WANTED = Wanted(FIELDS, pooled=False)
_MONEY = ("pool_size", "place_pool_size", "max_stake", "held")


def read_card(
    sources: Sources,
    options: Reading = AS_FOUND,
    remarks: Remarks | None = None,
    history: results.Results | None = None,
    extra: Sequence[str] = (),
    form_order: str | None = None,
    bookmakers: Sequence[str] = (),
    *,
    forecast: bool = False,
) -> pl.DataFrame:
    """The runners in the card's order, with `race`, a record, and what results say before a race.

    A horse has the `identity` that it has in the history. With several bookmakers it has a row for each.
    Unless the user has a `forecast` of their own in use, any chances on the card are pointed out.
    """
    remarks = remarks or Remarks()
    options = replace(
        options, column={"race_id" if role == "race" else role: each for role, each in options.column.items()}
    )
    tables, _ = find_tables(sources, replace(WANTED, extra=extra), options, remarks)
    for table in tables:
        for heading in (each for each in extra if f"+{each}" not in table):
            raise table.header.unheaded(heading)
        if not forecast:
            _advise_on_chances(table, remarks)
    if sum(map(len, tables)) > RUNS:
        raise limits.too_large("the card", RUNS, "runners", "Split it.", file=tables[0].file)
    each = (
        _rows(
            table, extra, remarks, form_order, bookmakers, alone=len(tables) == 1, helped=history is not None
        )
        for table in tables
    )
    rows = pl.concat((part.with_columns(file=file) for file, part in enumerate(each)), how="vertical_relaxed")
    if rows.is_empty():
        raise InputError("every horse is a non-runner.", "Add one that runs.", file=tables[0].file)
    if not (history or rows["win_odds"].count() or rows["times_placed"].count() or rows["has_form"].any()):
        raise tables[0].header.missing("runs")
    # One day's races need no date in their names.
    labels = runners.race_labels(rows.with_columns(date=pl.when(pl.col("date").n_unique() > 1).then("date")))
    rows = rows.with_columns(race=labels, selection=pl.coalesce("given_id", "horse"))
    if history and not history.has_ids:
        rows = rows.with_columns(given_id=pl.lit(None, pl.String))
    rows = rows.with_columns(identity=(history.register.copy() if history else Register()).identify(rows))
    if history:
        rows = rows.with_columns(
            identity=among_namesakes(
                rows.with_columns(pl.col("date").fill_null(history.runs["date"].max() or date.min)),
                history.runs,
            )
        )
    _check_races(rows, tables)
    field = rows.unique(["race", "identity"], maintain_order=True).with_columns(ran=True)
    in_hong_kong = pl.col("course").str.contains(f"^(?:{WORDS['hong_kong']})$").any()
    paid = pl.coalesce(pl.max("places_paid"), places_in_prices(), usual_places(pl.len(), in_hong_kong))
    rows = beside(rows, field.group_by("race").agg(places_paid=paid), "race")
    return rows.drop("given_id", "off", "course_name", "meeting_no", "field_size", "file", "line")


def one_row_each(offers: pl.DataFrame) -> pl.DataFrame:
    """Each runner with its best `odds` and their `bookmaker`. Its `win_odds` are the middle price."""
    runner, best = pl.struct("race", "identity"), pl.col("win_odds").arg_max().fill_null(0)
    # No race of a history has an id like these.
    offers = offers.with_columns(odds="win_odds", event=" " + pl.col("race"))
    if not offers["bookmaker"].count():
        return offers
    return offers.with_columns(
        pl.col("odds", "place_odds").max().over(runner),
        pl.col("bookmaker").get(best).over(runner),
        win_odds=1 / (1 / pl.col("win_odds")).median().over(runner),
        max_stake=pl.when(pl.col("max_stake").is_not_null().all()).then(pl.sum("max_stake")).over(runner),
    ).filter(runner.is_first_distinct())


def _advise_on_chances(table: Table, remarks: Remarks) -> None:
    own = candidates(dict(enumerate(table.header.unused())), roles("forecast")[:2])
    for heading in [table.header.unused()[at].heading for places in own.values() for at in places][:1]:
        remarks.note(Phrase('To bet on your own "{}", {}.', heading, Advice("forecasts", table.file)))


def _priced_by_pool(table: Table) -> bool:
    """Whether Win and Place are the prices of those pools, as on a tote board, and not part of a record."""
    if "wins" not in table or any(role in table for role in ("odds", "runs", "thirds")):
        return False
    text = lower(table, "wins")
    return text.str.contains(r"[.,/][0-9]*[1-9]").any() and not text.str.contains(r"^0[.,]|%").any()


def _rows(
    table: Table,
    extra: Sequence[str],
    remarks: Remarks,
    form_order: str | None,
    bookmakers: Sequence[str],
    *,
    alone: bool,
    helped: bool,
) -> pl.DataFrame:
    by_pool = _priced_by_pool(table)
    odds = "wins" if by_pool else "odds" if "odds" in table else "early_odds"
    rows = runners.entered(table, alone=alone).with_columns(pl.col("date").backward_fill())
    table.refuse(rows["horse"].is_null(), None, "the horse has no name.", "Give it one.")
    if rows["race"].count():
        table.refuse(rows["race"].is_null(), None, "the race is empty.", "Name it, as the later rows do.")
    out = runners.withdrawn(table, odds)
    remarks.leave_out(table.file, table.lines.filter(out), rows["horse"].filter(out) + " is a non-runner")
    table, rows = table.filter(~out), rows.filter(~out)
    settle_odds_to_one(table, odds, rows.select(runners.RACE_NAMES).hash_rows(), remarks)
    records = horse_records.records(table, remarks, form_order, optional=by_pool or helped)
    rows = (
        rows.hstack(records)
        .with_columns(
            **runners.conditions(table, remarks),
            **{role: table.number(role).clip(0) for role in _MONEY},
            **{f"+{name}": factor(table, f"+{name}") for name in extra},
            win_odds=prices(table, odds, remarks),
            place_odds=prices(
                table, "seconds" if by_pool and "place_odds" not in table else "place_odds", remarks
            ),
            bookmaker=table.text("bookmaker"),
            line=table.lines.cast(pl.Int64),
        )
        .with_columns(pl.col("course").forward_fill())
    )
    return rows if odds in table and not bookmakers else _by_bookmaker(rows, table, bookmakers, remarks)


def _by_bookmaker(rows: pl.DataFrame, table: Table, named: Sequence[str], remarks: Remarks) -> pl.DataFrame:
    """A row for each price, where bookmakers have columns: those named, or those that make books."""
    header, parts = table.header, []
    spare = [
        each.heading
        for each in header.unused()
        if every(r"[\d.,/]+|ev\w*")(each.cells) and not each.mentions(NOT_OFFERED)
    ]
    for heading in named or spare:
        if (at := locate_column(header.headings, heading)) is None:
            raise header.unheaded(heading)
        own = table_of(
            replace(header, positions={**header.positions, heading: at}), table.fields, table.options
        )
        own = own.filter(own.lines.is_in(table.lines.implode()))
        with suppress(*[] if named else [InputError]):
            part = rows.with_columns(
                win_odds=prices(own, heading, remarks if named else None),
                bookmaker=pl.lit(re.sub(r"(?i)^(?:odds|prices?)\W|\W(?:odds|price)$", "", heading)),
            )
            books = part.group_by(runners.RACE_NAMES).agg(book=(1 / pl.col("win_odds")).sum())
            if named or books["book"].is_between(0.98, 1.5).sum() > 0.7 * len(books):
                parts.append((heading, part))
    if len(parts) < 2 and not named:
        return rows
    for heading, _ in parts:
        remarks.unused.pop(heading, None)
    remarks.note(f"The prices of {', '.join(heading for heading, _ in parts):.200} were compared.")
    return pl.concat(part for _, part in parts).sort("line", maintain_order=True)


def _check_races(rows: pl.DataFrame, tables: Sequence[Table]) -> None:
    naming = Phrase("Add a race column, or {}.", Advice("column", "HEADING", role="race"))
    book = results.BOOK.sum().over("race", "bookmaker")
    faults = (
        (
            ~pl.struct("race", "identity", "bookmaker").is_first_distinct(),
            'horse "{horse:.60}" is in its race twice.',
            Phrase("Remove one row, or {}.", Advice("column", "HEADING", role="race")),
        ),
        (
            pl.col("identity").is_first_distinct().cum_sum().over("race") > MOST_RUNNERS,
            f"a race is past the limit of {MOST_RUNNERS} runners.",
            naming,
        ),
        (
            (book > results.SEVERAL_BOOKS) & (pl.len().over("race", "bookmaker") > 3),
            "the prices of this race add up to over {book:.0%}, so it looks like several races.",
            naming,
        ),
    )
    for fault, problem, fix in faults:
        for row in rows.with_columns(book=book).filter(fault).head(1).iter_rows(named=True):
            raise InputError(problem.format(**row), fix, file=tables[row["file"]].file, line=row["line"])
