"""What is known of a horse, jockey or trainer on the morning of a race: sums over strictly earlier days."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from railbird.arrays import Flags, Floats, Ints


class Past:
    """Links each run to the same subject's latest earlier day with a result.

    >>> past = Past(np.array([1, 1, 1]), np.array([0.0, 10, 20]), np.array([True, True, False]))
    >>> past.sums(np.array([[4.0], [1], [9]]), half_life=10).ravel(), past.days_since
    (array([0. , 2. , 1.5]), array([nan, 10., 10.]))
    """

    def __init__(self, subject: Ints, day: Floats, decided: Flags) -> None:
        """Subject 0 is unknown, and has no past."""
        when = (day - day.min(initial=0)).astype(np.int64)
        span = when.max(initial=0) + 1
        stamp = subject * span + when
        counted = np.flatnonzero(decided & (subject > 0))
        # A cell is one subject's runs of one day.
        self._rows = counted[np.argsort(stamp[counted], kind="stable")]
        cells, self._starts = np.unique(stamp[self._rows], return_index=True)
        self._gap = np.diff(cells, prepend=0)
        turn = np.arange(len(cells)) - np.searchsorted(cells, cells // span * span)
        by_turn = np.argsort(turn, kind="stable")
        self._turns = [by_turn[a:b] for a, b in pairwise(np.cumsum(np.bincount(turn)))]

        latest = np.searchsorted(cells, stamp) - 1
        before = np.append(cells, -1)[latest]
        seen = before // span == subject
        self._latest = np.where(seen, latest, -1)
        self.days_since: Floats = np.where(seen, stamp - before, np.nan)

    def sums(self, values: Floats, half_life: ArrayLike, *, resting: bool = True) -> Floats:
        """Each column summed over earlier runs, each decayed by its own age in days.

        Without `resting`, ages are counted to the latest of those runs instead of to today.
        """
        rate = np.log(2) / np.atleast_1d(half_life)
        cells = self._cells(values)
        for cell in self._turns:
            cells[cell] += cells[cell - 1] * np.exp(-self._gap[cell, None] * rate)
        sums = cells[self._latest]
        return sums * np.exp(-np.nan_to_num(self.days_since)[:, None] * rate) if resting else sums

    def means(self, values: Floats, half_life: float, pseudo_runs: float) -> Floats:
        """Decayed means of the known values, drawn toward 0 as if by this many runs."""
        sums, counts = np.hsplit(
            self.sums(np.hstack([values, ~np.isnan(values)]), half_life, resting=False), 2
        )
        return sums / (counts + pseudo_runs)

    def last(self, values: Floats) -> Floats:
        """The values of the latest earlier run, or NaN."""
        rows = np.append(self._rows[self._starts], 0)[self._latest]
        last: Floats = values[rows]
        last[self._latest < 0] = np.nan
        return last

    def _cells(self, values: Floats) -> Floats:
        """The sum of each cell's known values, and a last row of zeros for those with no past."""
        known, cells = values[self._rows], np.zeros((len(self._starts) + 1, values.shape[1]))
        known[np.isnan(known)] = 0
        np.add.reduceat(known, self._starts, out=cells[:-1])
        return cells
