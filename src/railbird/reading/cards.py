"""A race card: the runners of one or more races that are still to be run."""

from dataclasses import dataclass
from typing import Unpack

import polars as pl

from railbird.errors import InputError
from railbird.reading import limits, records, runners
from railbird.reading.options import ReadOptions
from railbird.reading.register import Register
from railbird.reading.skipped import Skipped
from railbird.reading.sources import Source
from railbird.reading.table import Field, read_table

RUNS = 2_000_000
FIELDS = (
    runners.HORSE,
    Field("race", [], ["race id", "race", "race no", "race number", "market id", "market", "race name"]),
    Field("date", ["race date", "meeting date"]),
    Field("odds", [], [*runners.PRICE_NAMES, "morning line", "ml", "forecast"]),
    *records.FIELDS,
    *runners.FIELDS,
)


@dataclass(frozen=True)
class Card:
    """The runners in the card's order, with `race`, `horse` and the columns of a results table and a record."""

    runners: pl.DataFrame
    skipped: tuple[Skipped, ...]


def read_card(source: Source, register: Register | None = None, **options: Unpack[ReadOptions]) -> Card:
    """Read a card. With the `register` of a history, its horses take the identities that they have there."""
    table = read_table(source, FIELDS, **options)
    if len(table) > RUNS:
        raise limits.too_large("the card", RUNS, "runners", "Split it.", file=table.file)
    out, skipped = runners.withdrawn(table, "odds"), table.skipped
    absent = zip(table.lines.filter(out), runners.horses(table)["horse"].filter(out), strict=True)
    skipped += tuple(
        Skipped(file=table.file, line=line, reason=f"{horse} is a non-runner") for line, horse in absent
    )
    if out.all():
        raise InputError("every horse is a non-runner. Add one that runs.", file=table.file)
    table = table.filter(~out)

    rows = pl.DataFrame(
        {
            # A race's name or date is often written once, beside its first runner.
            "race": table.text("race").forward_fill(),
            "date": table.date("date").forward_fill(),
            **runners.horses(table).to_dict(),
            "win_odds": runners.prices(table, "odds"),
            **runners.conditions(table).to_dict(),
            **records.records(table, optional=register is not None).to_dict(),
        }
    ).with_columns(pl.col("off", "course", "course_name").forward_fill())
    if rows["race"].count():
        table.refuse(rows["race"].is_null(), None, "the race is empty. Name it, as the later rows do.")
    if not (register or rows["win_odds"].count() or rows["times_placed"].count() or rows["has_form"].any()):
        raise table.header.missing("runs")
    rows = rows.with_columns(race=runners.race_labels(rows), identity=(register or Register()).identify(rows))

    twice = rows.select(~pl.struct("race", "identity").is_first_distinct()).to_series()
    role = "horse" if "horse" in table else "horse_id"
    table.refuse(twice, role, "is in its race twice. Remove one row, or add a race column.")
    crowded = rows.select(pl.int_range(pl.len()).over("race") >= runners.RUNNERS).to_series()
    table.refuse(crowded, None, f"a race is past the limit of {runners.RUNNERS} runners. Add a race column.")
    paid = pl.col("places_paid").max().over("race").fill_null(runners.usual_places(pl.len().over("race")))
    rows = rows.with_columns(horse_id=pl.coalesce("given_id", "horse"), places_paid=paid)
    return Card(rows.drop("given_id", "off", "course_name"), skipped)
