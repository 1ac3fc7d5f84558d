"""Bet histories of any size to one tally, a bucket of bettors at a time."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module

import polars as pl

from railbird.betting.schemas import Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError, bad_option
from railbird.options.groups import BetReading
from railbird.reading.bets.account import RowCounts
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.reader import BetReader, Planner
from railbird.reading.formats.sources import Sources, listed
from railbird.scale.dealing import Buckets

# Bets are held in memory up to this size. Past it, their buckets go to disk.
HELD_BYTES = 600_000_000
UNFIT_ROLES = ("bettor", "result", "profit", "returns", "bets", "wins", "losses")


@dataclass(frozen=True, kw_only=True)
class TalliedHistory:
    """What was read: the tally, and what the reader left out or has to say."""

    tally: Tally
    rows: RowCounts
    unused_columns: list[str]
    # The bets themselves, unless they came in buckets.
    ledger: Ledger | None = None


def planner_for(scope: Scope, reading: BetReading) -> Planner:
    if scope.file_column in UNFIT_ROLES:
        raise _unfit(scope.file_column, scope.file_column)
    return Planner(reading, scope.needs_dates, scope.file_column)


def unused_columns(plans: Iterable[ReadPlan], scope: Scope) -> list[str]:
    """The headings that played no part. This also refuses to slice by what is known only afterwards."""
    unused: dict[str, None] = {}
    for plan in plans:
        for role in UNFIT_ROLES:
            if plan.positions.get(role, -1) == plan.positions.get("+slice"):
                raise _unfit(scope.file_column, role)
        unused |= dict.fromkeys(column.heading for column in plan.header.unused())
    return list(unused)


def _unfit(column: str | None, role: str | None) -> InputError:
    problem = "a slice of winning bets would always look skilled" if role != "bettor" else "rows are bettors"
    return bad_option("by", column, f"cannot be used: {problem}.", "Slice by a column such as sport.")


def read_history(sources: Sources, scope: Scope, reading: BetReading) -> TalliedHistory:
    """Tally the sources, in memory if they fit. Tables that are in memory already never go to disk."""
    may_spill = any(isinstance(source, str | os.PathLike | pl.LazyFrame) for source in listed(sources))
    reader = BetReader(sources, planner_for(scope, reading))
    with ExitStack() as folders, ThreadPoolExecutor(1) as beside:
        # The sums will need this, and it loads while polars parses the first rows.
        beside.submit(import_module, "scipy.sparse")
        buckets = Buckets(folders)
        for tickets in reader.batches():
            if tickets is None:
                folders.close()
                buckets = Buckets(folders)
                continue
            buckets.add(tickets)
            if may_spill and buckets.bytes_held > HELD_BYTES:
                buckets.spill()
        reader.check()
        unused, people = unused_columns(reader.plans, scope), reader.book.bettors()
        rows = reader.book.rows
        del reader
        tally, bets = buckets.tally(people, scope), buckets.whole()
    ledger = None if bets is None else Ledger(bets, people)
    return TalliedHistory(tally=tally, rows=rows, unused_columns=unused, ledger=ledger)
