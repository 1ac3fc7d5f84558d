"""What is known of a horse, jockey or trainer on the morning of a race: sums over strictly earlier days."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from railbird.numerics.arrays import Flags, Floats, Ints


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
        order = np.argsort(stamp, kind="stable")
        # A cell is one subject's runs of one day, and its turn is how many cells that subject had before.
        rows = order[(decided & (subject > 0))[order]]
        opens = np.diff(stamp[rows], prepend=-1) > 0
        cells = stamp[rows[opens]]
        turn = np.arange(len(cells)) - np.searchsorted(cells, cells // span * span)
        # Cells are kept by turn, so that each turn is a slice. A last slot stands for no past.
        by_turn = np.argsort(turn, kind="stable")
        slot = np.full(len(cells) + 1, len(cells))
        slot[by_turn] = np.arange(len(cells))
        self._turns = [slice(*ends) for ends in pairwise(np.cumsum(np.bincount(turn)).tolist())]
        self._previous, self._gap = slot[by_turn - 1], np.diff(cells, prepend=0)[by_turn]
        self._first_rows = np.append(rows[opens][by_turn], 0)
        self._other_rows, self._other_slots = rows[~opens], slot[np.cumsum(opens)[~opens] - 1]

        latest = np.empty_like(order)
        latest[order] = np.searchsorted(cells, stamp[order]) - 1
        before = np.append(cells, -1)[latest]
        self._seen = before // span == subject
        self._latest = slot[np.where(self._seen, latest, -1)]
        self.days_since: Floats = np.where(self._seen, stamp - before, np.nan)

    def sums(self, values: Floats, half_life: ArrayLike, *, resting: bool = True) -> Floats:
        """Each column summed over earlier runs, each decayed by its own age in days.

        Without `resting`, ages are counted to the latest of those runs instead of to today.
        """
        rate = np.log(2) / np.atleast_1d(half_life)
        cells, decay = self._cells(values), np.exp(-self._gap[:, None] * rate)
        for turn in self._turns:
            cells[turn] += cells.take(self._previous[turn], axis=0) * decay[turn]
        sums = cells.take(self._latest, axis=0)
        return sums * np.exp(-np.nan_to_num(self.days_since)[:, None] * rate) if resting else sums

    def means(self, values: Floats, half_life: float, pseudo_runs: float) -> Floats:
        """Decayed means of the known values, drawn toward 0 as if by this many runs."""
        sums, counts = np.hsplit(
            self.sums(np.hstack([values, ~np.isnan(values)]), half_life, resting=False), 2
        )
        return sums / (counts + pseudo_runs)

    def last(self, values: Floats) -> Floats:
        """The values of the latest earlier run, or NaN."""
        last: Floats = values.take(self._first_rows[self._latest], axis=0)
        last[~self._seen] = np.nan
        return last

    def _cells(self, values: Floats) -> Floats:
        """The sum of each cell's known values, and a last row of zeros for those with no past."""
        cells, others = (values.take(rows, axis=0) for rows in (self._first_rows, self._other_rows))
        for runs in (cells, others):
            np.putmask(runs, np.isnan(runs), 0)
        width = values.shape[1]
        np.add.at(
            cells.ravel(), (self._other_slots[:, None] * width + np.arange(width)).ravel(), others.ravel()
        )
        cells[-1] = 0
        return cells
