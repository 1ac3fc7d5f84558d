"""A results table as arrays, in one order whatever the order of its rows, and what each run showed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.special import ndtri

from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.numerics.groups import Groups
from railbird.odds.margins import DEFAULT_METHOD, MarginMethod, remove_margin

# Lags behind the race's median time, as shares of it. Further back a horse is being eased, not measured.
TIME_SCALE, TIME_LIMIT = 0.007, 2.5
# No price says more against a horse than this chance does.
LEAST_CHANCE = 1e-3
# In nats: the prior odds against an even margin, so that a few races do not switch to it.
EVEN_MARGIN_LEAD = 0.5


@dataclass(frozen=True)
class Runs:
    """The runners, by date, race and horse. A race with no winner is forecast, but teaches nothing."""

    table: pl.DataFrame
    races: Groups

    @classmethod
    def of(cls, results: pl.DataFrame) -> Self:
        """From a table with the columns of `reading.results`. Non-runners are left out."""
        table = results.filter("ran").sort("date", "race_id", "horse_id")
        return cls(
            table, Groups.of(table.select(pl.struct("date", "race_id").rle_id()).to_series().to_numpy())
        )

    def __len__(self) -> int:
        return len(self.table)

    def number(self, name: str) -> Floats:
        """A column as floats, with NaN where it is empty or absent."""
        if name not in self.table.columns:
            return np.full(len(self), np.nan)
        return self.table[name].cast(pl.Float64).to_numpy()

    def code(self, name: str) -> Ints:
        """A column as codes from 1, with 0 where it is empty or absent."""
        if name not in self.table.columns:
            return np.zeros(len(self), np.int64)
        column = self.table[name]
        names = column.drop_nulls().unique(maintain_order=True)
        return (column.cast(pl.Enum(names)).to_physical().cast(pl.Int64) + 1).fill_null(0).to_numpy()

    @cached_property
    def day(self) -> Floats:
        return self.table["date"].to_physical().cast(pl.Float64).to_numpy()

    @cached_property
    def horse(self) -> Ints:
        return self.table["identity"].to_numpy()

    @cached_property
    def field(self) -> Floats:
        """The number of runners in each runner's race."""
        return self.races.spread(self.races.sizes.astype(np.float64))

    @cached_property
    def won(self) -> Floats:
        """Each runner's share of the win: a half in a dead heat."""
        won = np.nan_to_num(self.number("won"))
        return won / np.maximum(self.races.spread(self.races.totals(won)), 1)

    @cached_property
    def decided(self) -> Flags:
        """Whether the race has a winner, who beat somebody."""
        return (self.races.mean(self.won) > 0) & (self.field > 1)

    @cached_property
    def finish(self) -> tuple[Floats, Floats]:
        """How many finished ahead of each runner, and how many are level with it, itself included.

        Where the order is not known, the placed are level with each other, and so are the rest.
        """
        band = (
            pl.when("won")
            .then(1)
            .otherwise(pl.coalesce("position", pl.when("placed").then(10_000).otherwise(20_000)))
        )
        band = band + pl.Series(self.races.codes) * 100_000
        key = self.table.select(band).to_series().to_numpy()
        order = np.sort(key)
        first, last = np.searchsorted(order, key), np.searchsorted(order, key, side="right")
        return 1.0 * (first - self.races.starts[self.races.codes]), 1.0 * (last - first)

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
    def market(self) -> Floats:
        """Chances from the prices with their margin removed, or NaN in a race where any price is missing.

        The margin is taken to fall mostly on longshots, unless an even one has better foretold the winners
        of earlier days.
        """
        odds, chances = self.number("win_odds"), np.full((2, len(self)), np.nan)
        priced = self.races.everyone(~np.isnan(odds))
        if priced.any():
            race = self.races.among(priced).codes
            for chance, method in zip(chances, (DEFAULT_METHOD, MarginMethod.PROPORTIONAL), strict=True):
                chance[priced] = remove_margin(odds[priced], race, method=method)
        usual, even = chances[0], chances[1]
        gain = np.where(priced & self.decided, self.won * np.log(even / usual), 0)
        lead: Floats = np.append(0, np.cumsum(gain))[np.searchsorted(self.day, self.day)]
        market: Floats = np.where(lead > EVEN_MARGIN_LEAD, even, usual)
        return market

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
