"""What each run showed of a horse."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtri

from railbird.forecasting.contests import Contests
from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.racing.features.past import Past

# Lags behind the race's median time, as shares of it. Further back a horse is being eased, not measured.
TIME_SCALE, TIME_LIMIT = 0.007, 2.5
# No price says more against a horse than this chance does.
LEAST_CHANCE = 1e-3
# Multiplying by these scatters a number's bits.
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Runs(Contests):
    """Races from a table of `reading.racing.results`."""

    def code(self, name: str) -> Ints:
        """A key for each cell of a column, which is 0 where it is empty or absent."""
        if name not in self.table.columns or not (column := self.table[name]).count():
            return np.zeros(len(self), np.int64)
        return np.where(column.is_null(), 0, _key(column.cast(pl.String).hash().to_numpy()))

    def past_of(self, subject: Ints, among: Flags | bool = True) -> Past:
        return Past(subject, self.day, self.decided & among, self.memory)

    @cached_property
    def horse(self) -> Ints:
        return self.table["identity"].to_numpy()

    @cached_property
    def score(self) -> Floats:
        """The finish as a normal score: the mean of a standard normal over its slice of the field."""
        ahead, level = self.finish
        top, bottom = (np.exp(-(ndtri(edge / self.field) ** 2) / 2) for edge in (ahead, ahead + level))
        return self.once_decided((bottom - top) / np.sqrt(2 * np.pi) * self.field / level)

    @cached_property
    def pace(self) -> Floats:
        """Time ahead of the race's median, in units of about one standard deviation."""
        seconds = pl.Series(self.number("finish_seconds"), nan_to_null=True)
        times = pl.DataFrame({"seconds": seconds, "race": self.races.codes})
        median = times.select(pl.col("seconds").median().over("race")).to_series().to_numpy()
        ahead = np.log(median / self.number("finish_seconds")) / TIME_SCALE
        return self.once_decided(np.clip(ahead, -TIME_LIMIT, TIME_LIMIT))

    @cached_property
    def margin(self) -> Floats:
        """Time behind the winner, in the units of `pace`. The winner's own is its time ahead, negated."""
        time, winner = np.log(self.number("finish_seconds")) / TIME_SCALE, self.won > 0
        best, next_best = (
            self.races.spread(np.fmin.reduceat(times, self.races.starts))
            for times in (time, np.where(winner, np.nan, time))
        )
        return time - np.where(winner, next_best, best)

    @cached_property
    def support(self) -> Floats:
        """The log of the market's chance over an equal share."""
        return self.once_decided(np.log(np.maximum(self.market, LEAST_CHANCE) * self.field))

    def once_decided(self, values: Floats) -> Floats:
        """The values, with NaN in races that teach nothing."""
        return np.where(self.decided, values, np.nan)


def joint_code(first: Ints, *others: Ints) -> Ints:
    """A key for each combination, or 0 where the first part is unknown."""
    code = first.astype(np.uint64)
    for other in others:
        code = (code * _ODD >> np.uint64(7)) * _ODD + other.astype(np.uint64) * _OTHER_ODD
    return _key(code) * (first > 0)


def _key(hashes: NDArray[np.uint64]) -> Ints:
    """Keys depend on nothing but their subject, so they hold from day to day. A float holds one exactly."""
    return ((hashes >> np.uint64(12)) | np.uint64(1)).astype(np.int64)
