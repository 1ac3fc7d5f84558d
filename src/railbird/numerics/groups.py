"""Runners grouped into races, and the sums that are taken over each race."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from railbird.numerics.arrays import Flags, Floats, Ints


def run_starts(values: Ints) -> Ints:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


@dataclass(frozen=True)
class Groups:
    """The races of a table in which each race's runners are neighbours.

    >>> races = Groups.of(np.array([7, 7, 3]))
    >>> races.chances(np.log([3.0, 1.0, 5.0])).round(2)
    array([0.75, 0.25, 1.  ])
    """

    sizes: Ints

    @classmethod
    def of(cls, race: Ints) -> Self:
        """From each runner's race code."""
        edges = np.append(run_starts(race), len(race))
        return cls(edges[1:] - edges[:-1])

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """The first row of each race."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def codes(self) -> Ints:
        """Each runner's race, counted from 0."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def among(self, kept: Flags | Ints) -> "Groups":
        """The races that remain when only these rows are kept."""
        return Groups.of(self.codes[kept])

    def totals(self, values: Floats) -> Floats:
        """The sum of each race."""
        return np.add.reduceat(values, self.starts, axis=0)

    def spread(self, values: Floats) -> Floats:
        """Each race's value, once for each of its runners."""
        return values.repeat(self.sizes, axis=0)

    def everyone(self, holds: Flags) -> Flags:
        """For each runner, whether this holds of the whole race."""
        return np.repeat(np.logical_and.reduceat(holds, self.starts), self.sizes)

    def mean(self, values: Floats) -> Floats:
        """For each runner, the mean of the race's known values. NaN is unknown, and a mean of none is 0."""
        known = ~np.isnan(values)
        return self.spread(self.totals(np.where(known, values, 0)) / np.maximum(self.totals(1.0 * known), 1))

    def centred(self, values: Floats) -> Floats:
        """Each value less its race's mean. An unknown value is taken to be that mean."""
        return np.where(np.isnan(values), 0, values - self.mean(values))

    def log_chances(self, strength: Floats) -> Floats:
        """Log chances of winning, where chances are in proportion to exp(strength)."""
        behind = strength - self.spread(np.maximum.reduceat(strength, self.starts))
        return behind - self.spread(np.log(self.totals(np.exp(behind))))

    def chances(self, strength: Floats) -> Floats:
        """Chances of winning, in proportion to exp(strength)."""
        return np.exp(self.log_chances(strength))
