"""A race card: the runners of one or more races that are still to be run."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from railbird.betting.outcomes import usual_places
from railbird.errors import InputError
from railbird.options.commands import MOST_RUNNERS
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading import limits
from railbird.reading.formats.sources import Source, Sources
from railbird.reading.racing import horse_records, results, runners
from railbird.reading.racing.register import Register
from railbird.reading.skipped import Skipped
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import Table, read_table
from railbird.wording import advice_in

RUNS = 2_000_000
FIELDS = (
    runners.HORSE,
    Role("race", [], ["race id", "race", "race no", "race number", "market id", "market", "race name"]),
    Role("date", ["race date", "meeting date"]),
    Role("odds", [], [*runners.PRICE_NAMES, "morning line", "ml", "ml odds", "forecast"]),
    *horse_records.FIELDS,
    *runners.FIELDS,
)


class Card(NamedTuple):
    # In the card's order, with `race`, the columns of a record, and those of a results table but the result.
    runners: pl.DataFrame
    history: pl.DataFrame | None
    skipped: tuple[Skipped, ...]


def read_card(source: Source, history: Sources | None = None, options: Reading = AS_FOUND) -> Card:
    """Read a card and any results that go with it, so that a horse has one `identity` in both."""
    if history is None or (isinstance(history, list | tuple) and not history):
        rows, skipped = _runners(source, None, options)
        return Card(rows, None, skipped)
    of_card, of_history = split_options(options, FIELDS, results.FIELDS, "history")
    with naming_columns_of("history"):
        past = _history(history, of_history)
    rows, skipped = _runners(source, past.register, of_card)
    return Card(rows, past.runs, skipped + past.skipped)


def _history(sources: Sources, options: Reading) -> results.Results:
    """A format of odds may be meant for the card alone, so the results take it only if they are in doubt."""
    try:
        return results.read_results(sources, replace(options, odds_format=None))
    except InputError as error:
        if options.odds_format and any(each.option == "odds_format" for each in advice_in(error.fix)):
            return results.read_results(sources, options=options)
        raise


def _priced_by_pool(table: Table) -> bool:
    """Whether Win and Place are the prices of those pools, as on a tote board, and not part of a record."""
    if "wins" not in table or any(role in table for role in ("odds", "runs", "thirds")):
        return False
    text = runners.lower(table, "wins")
    return text.str.contains(r"[.,/][0-9]*[1-9]").any() and not text.str.contains(r"^0[.,]|%").any()


def _runners(
    source: Source, register: Register | None, options: Reading
) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    table = read_table(source, FIELDS, options=options)
    if len(table) > RUNS:
        raise limits.too_large("the card", RUNS, "runners", "Split it.", file=table.file)
    by_pool = _priced_by_pool(table)
    odds = "wins" if by_pool else "odds"
    out, skipped = runners.withdrawn(table, odds), table.skipped
    absent = zip(table.lines.filter(out), runners.horses(table)["horse"].filter(out), strict=True)
    skipped += tuple(
        Skipped(file=table.file, line=line, reason=f"{horse} is a non-runner") for line, horse in absent
    )
    if out.all():
        raise InputError("every horse is a non-runner.", "Add one that runs.", file=table.file)
    table = table.filter(~out)

    rows = pl.DataFrame(
        {
            # A race's name or date is often written once, beside its first runner.
            "race": table.text("race").forward_fill(),
            "date": table.date("date").forward_fill().backward_fill(),
            **runners.horses(table).to_dict(),
            "win_odds": runners.prices(table, odds),
            **runners.conditions(table).to_dict(),
            **horse_records.records(table, optional=by_pool or register is not None).to_dict(),
        }
    ).with_columns(pl.col("off", "course", "course_name").forward_fill())
    if by_pool:
        rows = rows.with_columns(pl.col("place_odds").fill_null(runners.prices(table, "seconds")))
    if rows["race"].count():
        table.refuse(rows["race"].is_null(), None, "the race is empty.", "Name it, as the later rows do.")
    if not (register or rows["win_odds"].count() or rows["times_placed"].count() or rows["has_form"].any()):
        raise table.header.missing("runs")
    # One day's races need no date in their names.
    labels = runners.race_labels(rows.with_columns(date=pl.when(pl.col("date").n_unique() > 1).then("date")))
    rows = rows.with_columns(race=labels, identity=(register or Register()).identify(rows))

    twice = rows.select(~pl.struct("race", "identity").is_first_distinct()).to_series()
    role = "horse" if "horse" in table else "horse_id"
    table.refuse(twice, role, "is in its race twice.", "Remove one row, or add a race column.")
    crowded = rows.select(pl.int_range(pl.len()).over("race") >= MOST_RUNNERS).to_series()
    table.refuse(crowded, None, f"a race is past the limit of {MOST_RUNNERS} runners.", "Add a race column.")
    paid = pl.col("places_paid").max().over("race").fill_null(usual_places(pl.len().over("race")))
    rows = rows.with_columns(selection=pl.coalesce("given_id", "horse"), places_paid=paid)
    return rows.drop("given_id", "off", "course_name"), skipped
