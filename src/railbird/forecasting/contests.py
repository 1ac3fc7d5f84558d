"""Events as arrays, in one order whatever the order of their rows."""

from dataclasses import dataclass, replace
from dataclasses import field as with_default
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from railbird.betting.frames import in_order
from railbird.betting.schemas import SELECTION
from railbird.forecasting.memory import Memory
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.groups import Groups
from railbird.odds.margins import remove_margin
from railbird.options.commands import USUAL_MARGIN_METHOD, MarginMethod

# In nats: the prior odds against an even margin, so that a few races do not switch to it.
EVEN_MARGIN_LEAD = 0.5


@dataclass(frozen=True)
class Contests:
    """The runners, by date, event and selection. An event with no winner is forecast, but teaches nothing."""

    table: pl.DataFrame
    races: Groups
    # Whether bets are chosen at `early_odds`, and not at the final `win_odds`.
    early: bool = False
    memory: Memory = with_default(default_factory=Memory)

    @classmethod
    def of(cls, outcomes: pl.DataFrame, *, early: bool = False) -> Self:
        """From the columns of `Outcomes`, and `win_odds`. Non-runners are left out."""
        table = in_order(outcomes.filter("ran"), "date", *SELECTION)
        return cls(
            table, Groups.of(table.select(pl.struct("date", "event").rle_id()).to_series().to_numpy()), early
        )

    def stretch(self, rows: slice, memory: Memory) -> Self:
        """Some whole days, which follow those that the memory holds."""
        return replace(self, table=self.table[rows], races=Groups.of(self.races.codes[rows]), memory=memory)

    def __len__(self) -> int:
        return len(self.table)

    def number(self, name: str) -> Floats:
        """A column as floats, with NaN where it is empty or absent."""
        if name not in self.table.columns:
            return np.full(len(self), np.nan)
        return self.table[name].cast(pl.Float64).to_numpy()

    @cached_property
    def day(self) -> Floats:
        return self.table["date"].to_physical().cast(pl.Float64).to_numpy()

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
    def market(self) -> Floats:
        """The chances in the final prices, which teach."""
        return self._fair(self.number("win_odds"))

    @cached_property
    def odds(self) -> Floats:
        """The prices that bets are chosen at."""
        return self.number("early_odds" if self.early else "win_odds")

    @cached_property
    def offered(self) -> Floats:
        """The chances in those."""
        return self._fair(self.odds) if self.early else self.market

    def _fair(self, odds: Floats) -> Floats:
        """Chances with the margin removed, or NaN in a race where any price is missing.

        The margin is taken to fall mostly on longshots, unless an even one has better foretold the winners
        of earlier days.
        """
        chances = np.full((2, len(self)), np.nan)
        priced = self.races.everyone(~np.isnan(odds))
        if priced.any():
            race = self.races.among(priced).codes
            for chance, method in zip(chances, (USUAL_MARGIN_METHOD, MarginMethod.PROPORTIONAL), strict=True):
                chance[priced] = remove_margin(odds[priced], race, method=method)
        usual, even = chances[0], chances[1]
        gain = np.where(priced & self.decided, self.won * np.log(even / usual), 0)
        lead = np.append(0, np.cumsum(gain))[np.searchsorted(self.day, self.day)] + self.memory.carried(
            "lead", gain.sum()
        )
        market: Floats = np.where(lead > EVEN_MARGIN_LEAD, even, usual)
        return market
