"""The choice of stakes as a concave programme with linear limits."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from railbird.numerics.arrays import Floats, Ints
from railbird.staking.pools import Pools
from railbird.staking.solver.blocks import Blocks
from railbird.staking.wealth import Scenarios


class Ties(NamedTuple):
    """An event's limits on several of its variables at once: `rows @ x ≤ room`."""

    rows: Floats
    room: Floats


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Choose x with `limits @ x ≤ bounds` and `outlay @ x ≤ budget`, for profits of `held + payoff @ x`.

    Those profits are of legs: one account in one `outcome`. Commission is charged on each, and an outcome's
    profit is the sum of its legs. Each stake is measured in the `unit` that gives its profit a mean square of
    1. Other variables have a `bet` of -1. A market with several lays has one for its outlay, which covers any
    winner. The rest only fill a block out to the size of its stack, and their `idle_cost` keeps them at 0.
    """

    outcomes: Scenarios
    outcome: Ints
    accounts: list[int]  # of the events in each stack of the payoff
    held: Floats
    payoff: Blocks
    outlay: Floats
    budget: float
    commission: float
    bet: Ints
    unit: Floats
    idle_cost: Floats
    most: Floats  # infinite where the budget is reached first
    ties: dict[int, Ties]  # by the place of their event
    guess: Floats  # at the best x
    inside: Floats  # an x strictly within the limits
    merit: float  # the highest mean profit over root mean square of any bet alone, and at least 0
    scale: float  # of the growth at stake for each bet, roughly
    # For each stack of the payoff, if any bet moves its price. Its amounts are shares of the bankroll.
    pools: list[Pools] | None

    @property
    def limits(self) -> Blocks:
        return self._limits[0]

    @property
    def bounds(self) -> Floats:
        return self._limits[1]

    @cached_property
    def _limits(self) -> tuple[Blocks, Floats]:
        """Each event's floors, caps and ties. A row that it does not need reads 0 ≤ 1."""
        stacks, bounds, first = [], [], 0
        for most in (each[..., 0] for each in self.payoff.by_column(self.most[:, None])):
            (count, width), capped = most.shape, np.isfinite(most)
            ties = {at: self.ties[first + at] for at in range(count) if first + at in self.ties}
            caps, first = np.flatnonzero(capped.any(axis=0)), first + count
            tied = width + len(caps)
            rows = np.zeros((count, tied + max((len(each.room) for each in ties.values()), default=0), width))
            room, identity = np.ones(rows.shape[:2]), np.eye(width)
            rows[:, :width], room[:, :width] = -identity, 0
            rows[:, width:tied] = identity[caps] * capped[:, caps, None]
            room[:, width:tied] = np.where(capped, most, 1)[:, caps]
            for at, (own, has) in ties.items():
                rows[at, tied : tied + len(has), : own.shape[1]], room[at, tied : tied + len(has)] = own, has
            stacks.append(rows)
            bounds.append(room.ravel())
        return Blocks(stacks), np.concatenate(bounds)

    def profits(self, x: Floats) -> Floats:
        """Of the legs, before commission."""
        profits = self.held + self.payoff @ x
        if self.pools:
            profits += np.concatenate(
                [each.change(stakes, each.prices(stakes)).ravel() for each, stakes, _ in self._staked(x)]
            )
        return profits

    def tangent(self, x: Floats, gradient: Floats) -> tuple[Blocks, Floats]:
        """The pools' payoff of a little more on each bet, and how fast its worth falls."""
        staked = self._staked(x)
        payoff = [
            fixed + each.slopes(stakes) * unit[:, None]
            for fixed, (each, stakes, unit) in zip(self.payoff.stacks, staked, strict=True)
        ]
        bends = np.concatenate([(each.bends(stakes) * unit**2).ravel() for each, stakes, unit in staked])
        return Blocks(payoff), bends * (Blocks([each.paid for each, *_ in staked]).T @ gradient)

    def _staked(self, x: Floats) -> list[tuple[Pools, Floats, Floats]]:
        parts = self.payoff.by_column(np.column_stack([x * self.unit, self.unit]))
        return [
            (each, part[..., 0], part[..., 1]) for each, part in zip(self.pools or (), parts, strict=True)
        ]
