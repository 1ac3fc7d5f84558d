"""What is known of a horse, jockey or trainer on the morning of a race: sums over strictly earlier days."""

from collections.abc import Sequence
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from railbird.forecasting.memory import Memory, Subjects
from railbird.numerics.arrays import Flags, Floats, Ints, filled

# Several values of each run: a row for each measure, and a column for each run.
Measures = Sequence[NDArray[Any]] | Floats


class Past:
    """Links each run to the same subject's latest earlier day with a result. Runs are in order of day.

    A cell is one subject's runs of one day. Each subject's first cell stands for all that is remembered of
    it.

    >>> past = Past(np.array([1, 1, 1]), np.array([0.0, 10, 20]), np.array([True, True, False]), Memory())
    >>> past.sums(np.array([[4.0, 1, 9]]), half_life=10), past.days_since
    (array([[0. , 2. , 1.5]]), array([nan, 10., 10.]))
    """

    def __init__(self, subject: Ints, day: Floats, decided: Flags, memory: Memory) -> None:
        """Subject 0 is unknown, and has no past."""
        self._subjects = subjects = Subjects(subject, memory)
        self._calls, codes = count(), subjects.codes
        # Short codes sort by their digits, which is several times as fast.
        order = np.argsort(codes.astype(np.min_scalar_type(subjects.count)), kind="stable")
        who, when, counts = codes[order], day[order], (decided & (codes > 0))[order]
        begins = np.flatnonzero((np.diff(who, prepend=-1) != 0) | (np.diff(when, prepend=np.nan) != 0))
        group = np.repeat(np.arange(len(begins)), np.diff(begins, append=len(order)))
        opens = counts.copy()
        opens[counts] = np.diff(group[counts], prepend=-1) > 0
        # A cell's turn is how many cells its subject had before. Cells are kept by turn, so each turn is a
        # slice.
        owner, cells = who[opens], np.bincount(who[opens], minlength=subjects.count)
        first = np.cumsum(cells) - cells
        turn = np.arange(len(owner)) - first[owner]
        by_turn = np.argsort(turn.astype(np.min_scalar_type(cells.max())), kind="stable")
        slot = np.zeros(len(owner) + 1, np.intp)
        slot[by_turn] = subjects.count + np.arange(len(owner))
        self._turns = [
            slice(*ends)
            for ends in pairwise((subjects.count + np.cumsum(np.append(0, np.bincount(turn)))).tolist())
        ]
        self._previous = np.append(
            np.arange(subjects.count), np.where(turn > 0, np.roll(slot[:-1], 1), owner)[by_turn]
        )
        self._first_rows = order[opens][by_turn]
        cell = np.cumsum(opens) - 1
        self._other_rows, self._other_slots = order[counts & ~opens], slot[cell[counts & ~opens]]
        self._ends = np.where(cells > 0, slot[first + cells - 1], np.arange(subjects.count))

        before = (cell - opens)[begins][group]
        self._latest = np.empty_like(order)
        self._latest[order] = np.where(before >= first[who], slot[before], who)
        days = self._kept(
            np.append(subjects.recall("day", np.full(subjects.count, np.nan)), day[self._first_rows]), "day"
        )
        self._gap = np.nan_to_num(days - days[self._previous])
        self.days_since: Floats = day - days[self._latest]

    def sums(self, values: Measures, half_life: ArrayLike, *, resting: bool = True) -> Floats:
        """Each measure summed over earlier runs, each decayed by its own age in days.

        Without `resting`, ages are counted to the latest of those runs instead of to today.
        """
        rate = -np.log(2) / np.atleast_1d(half_life)
        sums = self._summed(values, rate).take(self._latest, axis=0).T
        return sums * np.exp(rate[:, None] * filled(self.days_since, 0)) if resting else sums

    def means(self, values: Measures, half_life: float, pseudo_runs: float = 0) -> Floats:
        """Decayed means of the known values, drawn toward 0 as if by this many runs. That of none is NaN."""
        cells = self._summed([*values, *(~np.isnan(each) for each in values)], -np.log([2]) / half_life)
        sums, counts = np.hsplit(cells, 2)
        with np.errstate(invalid="ignore"):
            means: Floats = sums / (counts + pseudo_runs)
        return means.take(self._latest, axis=0).T

    def last(self, values: Measures) -> Floats:
        """The values of the latest earlier run, or NaN."""
        name = str(next(self._calls))
        return self._kept(self._cells(values, name, np.nan), name).take(self._latest, axis=0).T

    def _summed(self, values: Measures, rate: Floats) -> Floats:
        """Each cell's sums over its own runs and all before them."""
        name = str(next(self._calls))
        cells, decay = self._cells(values, name, 0.0), np.exp(self._gap[:, None] * rate)
        np.putmask(cells, np.isnan(cells), 0)
        for column, each in zip(cells.T, values, strict=True) if len(self._other_rows) else ():
            column += np.bincount(self._other_slots, filled(each[self._other_rows], 0), len(cells))
        for turn in self._turns:
            cells[turn] += cells.take(self._previous[turn], axis=0) * decay[turn]
        return self._kept(cells, name)

    def _cells(self, values: Measures, name: str, nothing: float) -> Floats:
        """What is remembered of each subject, and then the values of each cell's first run."""
        count = self._subjects.count
        cells = np.empty((count + len(self._first_rows), len(values)))
        cells[:count] = nothing
        self._subjects.recall(name, cells[:count])
        for column, each in zip(cells[count:].T, values, strict=True):
            column[:] = each.take(self._first_rows)
        return cells

    def _kept(self, cells: Floats, name: str) -> Floats:
        self._subjects.remember(name, cells.take(self._ends, axis=0))
        return cells
