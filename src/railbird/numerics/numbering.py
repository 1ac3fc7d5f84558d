"""Small whole numbers for 64-bit hashes, by a hash table that takes many at a time.

On names and ids this is several times as fast as polars' categories or joins. Things that share a hash count
as one, which befalls two among a million names once in 40 million files.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from railbird.numerics.arrays import Ints
from railbird.numerics.groups import run_starts

Hashes = NDArray[np.uint64]
# Short first runs find the common hashes, which later runs then only look up.
FIRST_RUNS, RUN = (1 << 11, 1 << 14, 1 << 16), 1 << 18
_NONE = np.uint64(0x9E3779B97F4A7C15)


class Numbering:
    """Hashes are numbered in order of appearance, and each keeps its number from call to call.

    >>> numbering = Numbering()
    >>> numbering.add(np.array([7, 7], np.uint64)), numbering.add(np.array([7, 9], np.uint64))
    ((array([0, 0], dtype=uint32), array([0])), (array([0, 1], dtype=uint32), array([1])))
    """

    def __init__(self) -> None:
        self._count = 0
        # The hashes by number, and the number in each slot. An empty slot has -1, which leads to _NONE.
        self._hashes, self._slots = np.full(1, _NONE), np.full(2, -1, np.int32)

    def __len__(self) -> int:
        return self._count

    def add(self, hashes: Hashes) -> tuple[NDArray[np.uint32], Ints]:
        """Each hash's number, and a row that holds each of the new ones."""
        numbers, new = np.empty(len(hashes), np.int32), [np.zeros(0, np.intp)]
        cuts = [
            0,
            *(cut for cut in FIRST_RUNS if cut < len(hashes)),
            *range(RUN, len(hashes), RUN),
            len(hashes),
        ]
        for start, stop in pairwise(cuts):
            run = hashes[start:stop]
            found = self._slots.take(self._first_slots(run), out=numbers[start:stop], mode="wrap")
            if len(rows := np.flatnonzero(self._hashes.take(found, mode="wrap") != run)):
                # Files often keep a name's rows together, and then one of them is enough to look up.
                firsts = run_starts(missed := run[rows])
                theirs, holders = self._probe(missed[firsts])
                found[rows] = theirs.repeat(np.diff(firsts, append=len(rows)))
                new.append(start + rows[firsts[holders]])
        return numbers.view(np.uint32), np.concatenate(new)

    def _first_slots(self, hashes: Hashes) -> Ints:
        return hashes.view(np.int64) & (len(self._slots) - 1)

    def _probe(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Try slot after slot until each hash meets itself, or finds one that is free."""
        self._make_room(self._count + len(hashes))
        # Until they are counted, new hashes stand after the known ones at the places of their rows.
        first, rows, slots = self._count, np.arange(len(hashes)), self._first_slots(hashes)
        self._hashes[first : first + len(rows)], settled = hashes, slots.copy()
        while len(rows):
            free = np.flatnonzero(self._slots.take(slots) < 0)[::-1]
            self._slots[slots[free]] = first + rows[free]
            missed = np.flatnonzero(self._hashes.take(self._slots.take(slots)) != hashes.take(rows))
            rows, slots = rows[missed], (slots[missed] + 1) & (len(self._slots) - 1)
            settled[rows] = slots
        holders = np.flatnonzero(self._slots.take(settled) == first + np.arange(len(hashes)))
        self._count += len(holders)
        self._slots[settled[holders]] = np.arange(first, self._count)
        self._hashes[first : self._count] = hashes[holders]
        return self._slots.take(settled), holders

    def _make_room(self, count: int) -> None:
        if count < len(self._hashes):
            return
        size, known = 2 << count.bit_length(), self._hashes[: self._count]
        self._hashes, self._slots = np.empty(size // 2, np.uint64), np.full(2 * size, -1, np.int32)
        self._hashes[: self._count], self._hashes[-1] = known, _NONE
        numbers, slots = np.arange(self._count), self._first_slots(known)
        while len(numbers):
            free = self._slots[slots] < 0
            self._slots[slots[free]] = numbers[free]
            missed = self._slots[slots] != numbers
            numbers, slots = numbers[missed], (slots[missed] + 1) & (len(self._slots) - 1)


def row_hashes(columns: Sequence[pl.Series]) -> Hashes:
    """A hash of each row. polars' `hash_rows` would first copy columns that are in pieces."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += column.hash().to_numpy()
    return hashes
