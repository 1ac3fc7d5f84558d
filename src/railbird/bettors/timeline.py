"""Each bettor's bets in the order in which they were made: by date, and then as their list runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from railbird.numerics.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Timeline:
    # The bets' rows in that order, and then each one's bettor and day. Day 0 is unknown.
    order: Ints
    bettor: Ints
    day: Ints

    @classmethod
    def of(cls, bettor: pl.Series, date: pl.Series | None) -> Self:
        """Dates that are only text tell days apart, but are in no order."""
        day = np.zeros(len(bettor), np.int64)
        if date is not None and date.count():
            number = date.to_physical() if date.dtype == pl.Date else date.rank("dense")
            day += (number - number.min() + 1).fill_null(0).to_numpy()
        days, bits = int(day.max(initial=0)).bit_length(), len(bettor).bit_length()
        cell = np.asarray(bettor, np.int64) << days | day
        if int(cell.max(initial=0)).bit_length() + bits < 64:
            # Sorting keys that carry their row is several times as fast as sorting rows by a key.
            keys = np.sort(cell << bits | np.arange(len(cell)))
            order, cell = keys & ((1 << bits) - 1), keys >> bits
        else:
            cell = cell[order := cell.argsort(kind="stable")]
        return cls(order, cell >> days, cell & ((1 << days) - 1))

    @cached_property
    def has_days(self) -> bool:
        return bool(self.day.any())

    @cached_property
    def is_dated(self) -> Flags:
        """For each bet, as they were listed."""
        dated = np.ones(len(self.day), bool)
        dated[self.order[self.day == 0]] = False
        return dated

    @cached_property
    def _days(self) -> Ints:
        return np.flatnonzero(np.diff(self.bettor, prepend=-1) | np.diff(self.day, prepend=-1))

    @property
    def bettor_of_day(self) -> Ints:
        return self.bettor[self._days]

    def by_day(self, values: Floats) -> Floats:
        """The sum over each day of each bettor, which is 0 for bets with no date."""
        return np.add.reduceat(values[self.order], self._days) * (self.day[self._days] > 0)

    def spans(self, rows: int) -> Floats:
        """The days from each record's first dated bet to its last, both included."""
        bettor, day = (each[self._days][self.day[self._days] > 0] for each in (self.bettor, self.day))
        first, last = np.flatnonzero(np.diff(bettor, prepend=-1)), np.flatnonzero(np.diff(bettor, append=-1))
        days = np.full(rows, np.nan)
        days[bettor[first]] = day[last] - day[first] + 1
        return days

    def worst_runs(self, profit: Floats, lost: Flags, rows: int) -> dict[str, Floats]:
        """Each record's deepest fall from a peak of its profit, and its most losing tickets in a row.

        >>> line = Timeline.of(pl.Series([0, 0, 1, 0, 0]), None)
        >>> line.worst_runs(profit := np.array([5.0, -1, -4, -2, 1]), profit < 0, 2)
        {'worst_drawdown': array([3., 4.]), 'longest_losing_run': array([2., 1.])}
        """
        starts = np.flatnonzero(np.diff(self.bettor, prepend=-1))
        order = self._oldest_first(starts)
        made, sizes = profit[order], np.diff(starts, append=len(order))
        # Taking each record's total from the next keeps the running sum small, and so exact.
        first = made[starts]
        made[starts[1:]] -= np.add.reduceat(made, starts)[:-1]
        made = made.cumsum()
        made -= np.repeat(made[starts] - first, sizes)
        # Complex numbers are ordered by their real part first, so each record's peak is its own.
        peak = np.empty(len(order), complex)
        peak.real, peak.imag = self.bettor, made.clip(0)
        falls = np.maximum.reduceat(np.maximum.accumulate(peak).imag - made, starts)
        # A run begins after a ticket that did not lose, or before a record's first.
        place, lost = np.arange(len(order)), lost[order]
        before = np.where(lost, -1, place)
        before[starts] = starts - lost[starts]
        figures = np.zeros((2, rows))
        figures[0, self.bettor[starts]] = falls
        figures[1, self.bettor[starts]] = np.maximum.reduceat(place - np.maximum.accumulate(before), starts)
        return {"worst_drawdown": figures[0], "longest_losing_run": figures[1]}

    def _oldest_first(self, starts: Ints) -> Ints:
        """The order, with each day turned round in the records that are listed newest first."""
        count = len(self.order)
        sizes, lengths = np.diff(starts, append=count), np.diff(self._days, append=count)
        if not (backwards := self.order[starts] > self.order[starts + sizes - 1]).any():
            return self.order
        mirrored = np.repeat(2 * self._days + lengths - 1, lengths) - np.arange(count)
        return np.where(np.repeat(backwards, sizes), self.order[mirrored], self.order)
