"""What each run showed of a horse."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import ndtri

from railbird.forecasting.contests import Contests
from railbird.numerics.arrays import Floats, Ints

# Lags behind the race's median time, as shares of it. Further back a horse is being eased, not measured.
TIME_SCALE, TIME_LIMIT = 0.007, 2.5
# No price says more against a horse than this chance does.
LEAST_CHANCE = 1e-3


class Runs(Contests):
    """Races from a table of `reading.racing.results`."""

    def code(self, name: str) -> Ints:
        """A column as codes from 1, with 0 where it is empty or absent."""
        if name not in self.table.columns:
            return np.zeros(len(self), np.int64)
        column = self.table[name]
        names = column.drop_nulls().unique(maintain_order=True)
        return (column.cast(pl.Enum(names)).to_physical().cast(pl.Int64) + 1).fill_null(0).to_numpy()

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
    """A code for each combination, or 0 where the first part is unknown."""
    code = first
    for other in others:
        code = np.unique(code * (other.max(initial=0) + 1) + other, return_inverse=True)[1] + 1
    return np.where(first > 0, code, 0)
