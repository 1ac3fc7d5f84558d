"""Bet histories of any size to one tally, a bucket of bettors at a time."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from railbird.betting.schemas import LABELS, Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError, bad_option
from railbird.options.groups import Reading
from railbird.progress import steps
from railbird.reading.bets.reader import BetBatch, read_ledger_parts
from railbird.reading.formats.sources import Sources, listed
from railbird.reading.skipped import Skipped
from railbird.reading.tables.roles import locate_column

# Bets are held in memory up to this size. Past it, files are dealt into buckets on disk.
HELD_BYTES = 600_000_000
BUCKETS = 64
UNFIT_ROLES = ("bettor", "result", "profit", "returns", "bets", "wins", "losses")


@dataclass(frozen=True, kw_only=True)
class TalliedHistory:
    """What was read: the tally, and what the reader left out or has to say."""

    tally: Tally
    skipped: tuple[Skipped, ...]
    counts: Mapping[str, int]
    notes: tuple[str, ...]
    # The bets themselves, with `bettor` as a place in `names`, unless they came in buckets.
    bets: pl.DataFrame | None = None
    names: pl.Series | None = None


def columns_for(scope: Scope) -> dict[str, Any]:
    """The reader's arguments that ask for every column the ranking can use."""
    if scope.file_column and scope.file_column in UNFIT_ROLES:
        raise _unfit(scope.file_column, scope.file_column)
    return {
        "want": (*LABELS, "closing_odds"),
        "need": ("date",) if scope.needs_dates else (),
        "extra": (scope.file_column,) if scope.file_column else (),
    }


def bets_of(ledger: BetBatch, scope: Scope) -> pl.DataFrame:
    """A ledger's bets, with the file's own column for slicing as `slice`."""
    if not scope.file_column:
        return ledger.lean
    header = ledger.table.header
    position = locate_column(header.headings, scope.file_column)
    for role in UNFIT_ROLES:
        if position is not None and position == header.positions.get(role):
            raise _unfit(scope.file_column, role)
    return ledger.lean.with_columns(slice=scope.file_column)


def _unfit(column: str, role: str) -> InputError:
    problem = "a slice of winning bets would always look skilled" if role != "bettor" else "rows are bettors"
    return bad_option("by", column, f"cannot be used: {problem}.", "Slice by a column such as sport.")


def people_of(ledger: BetBatch) -> pl.DataFrame:
    return pl.DataFrame({"bettor": ledger.names, "unreadable": ledger.unreadable})


def read_history(sources: Sources, scope: Scope, reading: Reading) -> TalliedHistory:
    """Tally the sources, in memory if they fit. Tables that are in memory already never go to disk."""
    may_spill = any(isinstance(source, str | os.PathLike | pl.LazyFrame) for source in listed(sources))
    with _Buckets() as buckets:
        held: list[pl.DataFrame] = []
        for ledger in read_ledger_parts(sources, **columns_for(scope), options=reading):
            held.append(bets_of(ledger, scope))
            if may_spill and sum(part.estimated_size() for part in held) > HELD_BYTES:
                buckets.deal(held)
                held.clear()
        if buckets.folder:
            buckets.deal(held)
            held.clear()
            bets, tally = None, buckets.tally(people_of(ledger), scope)
        else:
            bets = _together(held)
            tally = Tally.of(Ledger(bets, people_of(ledger)), scope)
    return TalliedHistory(
        tally=tally,
        skipped=tuple(ledger.skipped),
        counts=dict(ledger.counts),
        notes=tuple(ledger.notes),
        bets=bets,
        names=ledger.names,
    )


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
        except OSError as error:
            problem = f"these bets do not fit in memory, and a temporary file could not be written ({error})."
            raise InputError(problem, "Set TMPDIR to a folder with more room.") from None

    def tally(self, people: pl.DataFrame, scope: Scope) -> Tally:
        tallies = []
        for bucket in steps(range(min(BUCKETS, len(people))), "Adding up buckets"):
            bets = _together([self.empty, *map(pl.read_ipc, self.files.get(bucket, ()))])
            tallies.append(Tally.of(Ledger(bets, people.gather_every(BUCKETS, bucket)), scope))
        return Tally.joined(tallies, scope)
