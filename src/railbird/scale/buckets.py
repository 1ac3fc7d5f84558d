"""Bet histories of any size to one tally, a bucket of bettors at a time."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from railbird.betting.schemas import Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError, bad_option
from railbird.options.groups import BetReading
from railbird.progress import steps
from railbird.reading.bets.account import RowCounts
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.reader import BetReader, Planner
from railbird.reading.formats.sources import Sources, listed

# Bets are held in memory up to this size. Past it, files are dealt into buckets on disk.
HELD_BYTES = 600_000_000
BUCKETS = 64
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
    with _Buckets() as buckets:
        held: list[pl.DataFrame] = []
        for tickets in reader.batches():
            if tickets is None:
                held, buckets.files = [], {}
                continue
            held.append(tickets)
            if may_spill and sum(part.estimated_size() for part in held) > HELD_BYTES:
                buckets.deal(held)
        reader.check()
        unused, bettors = unused_columns(reader.plans, scope), reader.book.bettors()
        if buckets.folder:
            buckets.deal(held)
            ledger, tally = None, buckets.tally(bettors, scope)
        else:
            tally = Tally.of(ledger := Ledger(_together(held), bettors), scope)
    return TalliedHistory(tally=tally, rows=reader.book.rows, unused_columns=unused, ledger=ledger)


def _together(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts, how="diagonal_relaxed")


class _Buckets:
    """Temporary files, each with bets of the bettors whose number leaves one remainder."""

    def __init__(self) -> None:
        self.folder: TemporaryDirectory[str] | None = None
        self.files: dict[int, list[Path]] = {}

    def __enter__(self) -> "_Buckets":
        return self

    def __exit__(self, *_: object) -> None:
        if self.folder:
            self.folder.cleanup()

    def deal(self, parts: list[pl.DataFrame]) -> None:
        try:
            self.folder = self.folder or TemporaryDirectory(prefix="railbird-")
            for part in parts:
                dealt = part.with_columns(
                    bettor=pl.col("bettor") // BUCKETS, bucket=pl.col("bettor") % BUCKETS
                )
                for (bucket,), bets in dealt.partition_by("bucket", as_dict=True, include_key=False).items():
                    files = self.files.setdefault(bucket, [])
                    files.append(Path(self.folder.name, f"{bucket}-{len(files)}.arrow"))
                    bets.write_ipc(files[-1], compression="lz4")
                self.empty = part.clear()
            parts.clear()
        except OSError as error:
            problem = f"these bets do not fit in memory, and a temporary file could not be written ({error})."
            raise InputError(problem, "Set TMPDIR to a folder with more room.") from None

    def tally(self, people: pl.DataFrame, scope: Scope) -> Tally:
        tallies = []
        for bucket in steps(range(min(BUCKETS, len(people))), "Adding up buckets"):
            bets = _together([self.empty, *map(pl.read_ipc, self.files.get(bucket, ()))])
            tallies.append(Tally.of(Ledger(bets, people.gather_every(BUCKETS, bucket)), scope))
        return Tally.joined(tallies, scope)
