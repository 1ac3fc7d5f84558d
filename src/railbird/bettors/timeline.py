"""Each bettor's bets in the order in which they were made: by date, and then as their list runs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.numerics.groups import run_starts


@dataclass(frozen=True)
class Timeline:
    # The bets' rows in that order, and then each one's bettor and day. Day 0 is unknown.
    order: Ints
    bettor: Ints
    day: Ints
    # Where in that order each bettor's bets begin, and each day's of each.
    starts: Ints
    day_starts: Ints

    @classmethod
    def of(cls, bettor: pl.Series, date: pl.Series | None) -> Self:
        """Dates that are only text tell days apart, but are in no order."""
        keys, days, bits = bettor.to_numpy().astype(np.int64), 0, len(bettor).bit_length()
        if date is not None and date.count():
            number = date.to_physical() if date.dtype == pl.Date else date.rank("dense")
            day = (number - (number.min() - 1)).fill_null(0).to_numpy()  # type: ignore[operator]
            days = int(day.max()).bit_length()
            keys <<= days
            keys |= day
        if int(keys.max(initial=0)).bit_length() + bits < 64:
            # Sorting keys that carry their row is several times as fast as sorting rows by a key.
            keys <<= bits
            keys |= np.arange(len(keys))
            keys.sort()
            order = keys & ((1 << bits) - 1)
            keys >>= bits
        else:
            keys = keys[order := keys.argsort(kind="stable")]
        return cls(order, who := keys >> days, keys & ((1 << days) - 1), run_starts(who), run_starts(keys))

    @cached_property
    def has_days(self) -> bool:
        return bool(self.day.any())

    @cached_property
    def is_dated(self) -> Flags | bool:
        """For each bet, as they were listed."""
        if self.day[self.starts].all():
            return True
        dated = np.ones(len(self.day), bool)
        dated[self.order[self.day == 0]] = False
        return dated

    def daily_squares(self, values: Floats, rows: int) -> Floats:
        """Each record's sum of the squares of its days' sums. Bets with no date must have a value of 0."""
        days = np.add.reduceat(values.take(self.order), self.day_starts)
        squares = np.zeros(rows)
        squares[self.bettor[self.starts]] = np.add.reduceat(
            days * days, self.day_starts.searchsorted(self.starts)
        )
        return squares

    def spans(self, rows: int) -> Floats:
        """The days from each record's first dated bet to its last, both included."""
        last, first = self.day[np.append(self.starts[1:], len(self.day)) - 1], self.day[self.starts]
        # Bets with no date come first, as one day.
        second = self.day_starts.take(self.day_starts.searchsorted(self.starts) + 1, mode="clip")
        days = np.full(rows, np.nan)
        days[self.bettor[self.starts]] = np.where(
            last > 0, last - np.where(first > 0, first, self.day[second]) + 1, np.nan
        )
        return days

    def worst_runs(self, profit: Floats, lost: Flags, rows: int) -> dict[str, Floats]:
        """Each record's deepest fall from a peak of its profit, and its most losing tickets in a row.

        >>> line = Timeline.of(pl.Series([0, 0, 1, 0, 0]), None)
        >>> line.worst_runs(profit := np.array([5.0, -1, -4, -2, 1]), profit < 0, 2)
        {'worst_drawdown': array([3., 4.]), 'longest_losing_run': array([2., 1.])}
        """
        starts, order = self.starts, self._oldest_first()
        made, sizes = profit.take(order), np.diff(starts, append=len(order))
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
        place, lost = np.arange(len(order), dtype=np.int32), lost.take(order)
        before = (place + 1) * ~lost - 1
        before[starts] = starts - lost[starts]
        figures = np.zeros((2, rows))
        figures[0, self.bettor[starts]] = falls
        figures[1, self.bettor[starts]] = np.maximum.reduceat(place - np.maximum.accumulate(before), starts)
        return {"worst_drawdown": figures[0], "longest_losing_run": figures[1]}

    def _oldest_first(self) -> Ints:
        """The order, with each day turned round in the records that are listed newest first."""
        count, order = len(self.order), self.order.copy()
        sizes, lengths = np.diff(self.starts, append=count), np.diff(self.day_starts, append=count)
        backwards = np.zeros(self.bettor[-1] + 1, bool)
        backwards[self.bettor[self.starts]] = order[self.starts] > order[self.starts + sizes - 1]
        days = np.flatnonzero(lengths > 1)
        days = days[backwards[self.bettor[self.day_starts[days]]]]
        first, length = (np.repeat(each[days], lengths[days]) for each in (self.day_starts, lengths))
        step = np.arange(len(first)) - np.repeat(lengths[days].cumsum() - lengths[days], lengths[days])
        order[first + step] = self.order[first + length - 1 - step]
        return order
