"""Bets dealt into buckets by bettor, in memory or on disk, so that each bucket can be tallied alone."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from railbird.betting.schemas import LABELS, Ledger
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.errors import InputError
from railbird.numerics.threads import each, spans
from railbird.progress import steps

BUCKETS = 64
# Bets that must be put in order are dealt, and tallied, about this many at a time, to stay in the cache.
CACHED_BETS = 1 << 18


class Buckets:
    """A bettor's bucket is the remainder of their number. Bets are dealt only once that saves something."""

    def __init__(self, folders: ExitStack) -> None:
        self._folders, self._folder = folders, ""
        self._undealt: list[pl.DataFrame] = []
        self._parts: list[list[pl.DataFrame]] = [[] for _ in range(BUCKETS)]
        self._files: list[list[Path]] = [[] for _ in range(BUCKETS)]
        self._bets = self.bytes_held = 0

    def add(self, bets: pl.DataFrame) -> None:
        self._undealt.append(bets)
        self._bets, self.bytes_held = self._bets + len(bets), self.bytes_held + int(bets.estimated_size())
        if self._parts[0] or (self._bets > 2 * CACHED_BETS and {*LABELS} & {*bets.columns}):
            self._deal()

    def _deal(self) -> None:
        while self._undealt:
            bets = self._undealt.pop(0)
            runs = [bets[run] for run in spans(max(len(bets), 1), 4 * CACHED_BETS)]
            for dealt in each(_dealt, runs, len(bets)):
                for parts, part in zip(self._parts, dealt, strict=True):
                    parts.append(part)

    def spill(self) -> None:
        self._deal()
        try:
            self._folder = self._folder or self._folders.enter_context(TemporaryDirectory(prefix="railbird-"))
            for bucket, (parts, files) in enumerate(zip(self._parts, self._files, strict=True)):
                files.append(Path(self._folder, f"{bucket}-{len(files)}.arrow"))
                _together(parts).write_ipc(files[-1], compression="lz4")
                parts[:] = [parts[0].clear()]
        except OSError as error:
            problem = f"these bets do not fit in memory, and a temporary file could not be written ({error})."
            raise InputError(problem, "Set TMPDIR to a folder with more room.") from None
        self.bytes_held = 0

    def whole(self) -> pl.DataFrame | None:
        """All the bets, with each bettor's in their order, unless some are on disk."""
        return None if self._folder else _together(self._undealt or chain.from_iterable(self._parts))

    def tally(self, people: pl.DataFrame, scope: Scope) -> Tally:
        if self._undealt:
            return Tally.of(Ledger(_together(self._undealt), people), scope)
        wanted = BUCKETS if self._folder else self._bets // CACHED_BETS
        # A power of two, so that each hand is some whole buckets.
        hands = min(1 << max(wanted.bit_length() - 1, 1), BUCKETS)

        def tally(hand: int) -> Tally:
            stored = (pl.read_ipc(file) for files in self._files[hand::hands] for file in files)
            bets = _together(chain(stored, *self._parts[hand::hands])).rechunk()
            own = bets.with_columns(bettor=pl.col("bettor") // hands), people.gather_every(hands, hand)
            return Tally.of(Ledger(*own), scope)

        used = range(min(hands, len(people)))
        if self._folder:
            return Tally.joined([*map(tally, steps(used, "Adding up buckets"))], scope)
        return Tally.joined(each(tally, used, self._bets), scope)


def _dealt(bets: pl.DataFrame) -> list[pl.DataFrame]:
    bucket = bets["bettor"].to_numpy().astype(np.uint8) & (BUCKETS - 1)
    # A column that is the same throughout takes no room until it is rechunked.
    bets = bets.rechunk() if max(bets.n_chunks("all")) > 1 else bets
    ordered, sizes = bets[bucket.argsort(kind="stable")], np.bincount(bucket, minlength=BUCKETS)
    return [ordered.slice(end - size, size) for end, size in zip(sizes.cumsum(), sizes, strict=True)]


def _together(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts, how="diagonal_relaxed")
