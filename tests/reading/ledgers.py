"""A bet history read whole, for the tests of the reader."""

from dataclasses import dataclass

import polars as pl

from railbird.betting.schemas import TicketKind
from railbird.betting.settlement import with_profit
from railbird.options.groups import BetReading
from railbird.reading.bets.reader import BetReader, Planner


@dataclass
class Read:
    bets: pl.DataFrame
    names: pl.Series
    unreadable: list
    incomplete: list
    counts: dict
    skipped: list
    notes: list
    batches: int


def read_ledger(sources, dates_needed=False, slice_by=None, strict=True, **options):
    reader, held = BetReader(sources, Planner(BetReading(**options), dates_needed, slice_by)), []
    for tickets in reader.batches():
        held = [] if tickets is None else [*held, tickets]
    if strict:
        reader.check()
    bets, bettors, rows = pl.concat(held, how="diagonal_relaxed"), reader.book.bettors(), reader.book.rows
    if "kind" in bets:
        bets = bets.filter(pl.col("kind").ne_missing(TicketKind.OPEN))
    marks = (bettors[name].to_list() for name in ("unreadable", "incomplete"))
    return Read(
        with_profit(bets), bettors["bettor"], *marks, rows.counts, rows.skipped, list(rows.notes), len(held)
    )
