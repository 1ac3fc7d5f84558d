"""The choice of stakes as a concave programme with linear limits."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from railbird.betting.payoffs import after_commission
from railbird.numerics.arrays import Floats, Ints
from railbird.staking.events import Event
from railbird.staking.pools import Pools
from railbird.staking.solver.blocks import Blocks
from railbird.staking.wealth import Scenarios


@dataclass(frozen=True)
class Problem:
    """Choose x with `limits @ x ≤ bounds` and `outlay @ x ≤ budget`, for profits of `held + payoff @ x`.

    Those profits are of legs: one account in one `outcome`. Commission is charged on each, and an outcome's
    profit is the sum of its legs. Each stake is measured in the `unit` that gives its profit a mean square of
    1. A market with several lays has one more variable, whose `bet` is -1: its outlay, which covers any
    winner.
    """

    outcomes: Scenarios
    outcome: Ints
    accounts: list[int]  # of the events in each stack of the payoff
    held: Floats
    payoff: Blocks
    limits: Blocks
    bounds: Floats
    outlay: Floats
    budget: float
    commission: float
    bet: Ints
    unit: Floats
    inside: Floats  # an x strictly within the limits
    scale: float  # of the growth at stake for each bet, roughly
    # For each stack of the payoff, if any bet moves its price. Its amounts are shares of the bankroll.
    pools: list[Pools] | None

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


class _Part(NamedTuple):
    chance: Floats
    held: Floats
    payoff: Floats
    limits: Floats
    bounds: Floats
    outlay: Floats
    bet: Ints
    unit: Floats
    inside: Floats
    pools: Pools | None


def problem_of(
    events: list[Event], held: Floats, cap: Floats, budget: float, commission: float, boldness: float
) -> Problem:
    """Amounts are shares of the bankroll. `boldness` is a guess at the answer as a multiple of Kelly."""
    best = best_merit(events, cap, commission)
    if commission:  # Bets of one market can keep an edge together that commission takes from each alone.
        best = max(best, 0.3 * best_merit(events, cap, 0))
    scale = boldness * (0.1 if held.any() else max(best, 1e-7)) ** 2
    parts = sorted((_part(each, held, cap, budget, boldness, scale) for each in events), key=_shape)
    groups = [list(group) for _, group in groupby(parts, key=_shape)]
    outlay = np.concatenate([part.outlay for part in parts])
    inside = np.concatenate([part.inside for part in parts])
    shrink = min(1, 0.7 * budget / max(float(outlay @ inside), 1e-300))
    outcomes = Scenarios.of([part.chance for part in parts])
    legs = (
        start + np.arange(len(part.held)) % len(part.chance)
        for start, part in zip(outcomes.starts, parts, strict=True)
    )
    return Problem(
        outcomes=outcomes,
        outcome=np.concatenate(list(legs)),
        accounts=[len(group[0].held) // len(group[0].chance) for group in groups],
        held=np.concatenate([part.held for part in parts]),
        payoff=Blocks([np.array([part.payoff for part in group]) for group in groups]),
        limits=Blocks([np.array([part.limits for part in group]) for group in groups]),
        bounds=np.concatenate([part.bounds for part in parts]),
        outlay=outlay,
        budget=budget,
        commission=commission,
        bet=np.concatenate([part.bet for part in parts]),
        unit=np.concatenate([part.unit for part in parts]),
        inside=inside * shrink,
        scale=scale * shrink,
        pools=list(map(_stacked, groups)) if any(part.pools for part in parts) else None,
    )


def _stacked(parts: list[_Part]) -> Pools:
    def at_fixed_odds(outcomes: int, bets: int) -> Pools:
        nothing = np.zeros(bets)
        return Pools(
            np.zeros((outcomes, bets)), np.zeros((bets, bets)), nothing, nothing, nothing + np.inf, nothing
        )

    each = [vars(part.pools or at_fixed_odds(*part.payoff.shape)) for part in parts]
    return Pools(**{name: np.array([one[name] for one in each]) for name in each[0]})


def _shape(part: _Part) -> tuple[int, ...]:
    return part.chance.shape + part.payoff.shape + part.limits.shape


def best_merit(events: list[Event], cap: Floats, commission: float) -> float:
    """The highest mean profit over root mean square of any open bet alone, and at least 0."""
    best = 0.0
    for event in events:
        payoff = np.add.reduce(after_commission(event.accounts[:, :, cap[event.bets] > 0], commission))
        best = (event.chance @ payoff / np.sqrt(event.chance @ payoff**2 + 1e-300)).max(initial=best)
    return float(best)


def _part(event: Event, held: Floats, cap: Floats, budget: float, boldness: float, scale: float) -> _Part:
    whole, legs = np.add.reduce(event.accounts), np.concatenate(event.accounts)
    size, held = np.sqrt(event.chance @ whole**2), held[event.bets]
    free = (cap[event.bets] > 0) & (size > 0)
    bet, unit = event.bets[free], 1 / size[free]
    payoff, most = legs[:, free] * unit, cap[bet] / unit
    exposures = [each[:, free] * unit for each in event.exposures]

    # Each bet starts where it would stand alone behind a logarithmic barrier.
    merit = event.chance @ whole[:, free] * unit
    inside = boldness / 2 / len(exposures) * (merit + np.sqrt(merit**2 + 0.1 * scale / boldness))
    inside = np.minimum(inside, most / 2)
    if pools := event.pools:
        # Bets that are held and closed have their prices moved too, but by too little to change the stakes.
        figures = (each[free] for each in (pools.odds, pools.kept, pools.depth, pools.held))
        pools = Pools(pools.paid[:, free], pools.shared[np.ix_(free, free)], *figures)
        inside = np.minimum(inside, pools.depth / unit / 20)
    identity = np.eye(len(bet))
    capped = most * np.concatenate(exposures).max(0) < budget
    falls, room = -event.order[:, free] * unit, np.maximum(event.order @ held, 0)
    if event.guess is not None and len(falls):
        inside = event.guess[free] / unit / len(exposures)
        inside /= max(1, 2 * (falls @ inside / np.maximum(room, 1e-300)).max())
    limits = np.concatenate([-identity, identity[capped], falls])
    bounds = np.concatenate([np.zeros(len(bet)), most[capped], room])
    outlay = sum((each[0] for each in exposures if len(each) == 1), np.zeros(len(bet)))
    for exposure, of_all in zip(exposures, event.exposures, strict=True):
        if len(exposure) > 1:
            tied, wide = of_all @ held, np.pad(exposure, ((0, 0), (0, len(bet) - exposure.shape[1])))
            limits = np.block([[limits, np.zeros((len(limits), 1))], [wide, -np.ones((len(wide), 1))]])
            bounds = np.append(bounds, tied.max() - tied)
            payoff = np.column_stack([payoff, np.zeros(len(payoff))])
            inside = np.append(inside, 1.2 * (wide @ inside).max() + scale)
            outlay, bet, unit = np.append(outlay, 1), np.append(bet, -1), np.append(unit, 1)
    return _Part(event.chance, legs @ held, payoff, limits, bounds, outlay, bet, unit, inside, pools)
