"""The choice of stakes as a concave programme with linear limits."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from railbird.betting.payoffs import after_commission
from railbird.numerics.arrays import Floats, Ints
from railbird.staking.markets import Market
from railbird.staking.solver.blocks import Blocks
from railbird.staking.wealth import Scenarios


@dataclass(frozen=True)
class Problem:
    """Choose x with `limits @ x ≤ bounds` and `outlay @ x ≤ budget`, for profits of `held + payoff @ x`.

    Each stake is measured in the `unit` that gives its profit a mean square of 1. A market with
    several lays has one more variable, whose `bet` is -1: its outlay, which covers whichever runner wins.
    """

    outcomes: Scenarios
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


def problem_of(
    markets: list[Market], held: Floats, cap: Floats, budget: float, commission: float, boldness: float
) -> Problem:
    """Amounts are shares of the bankroll. `boldness` is a guess at the answer as a multiple of Kelly."""
    best = best_merit(markets, cap, commission)
    if commission:  # Bets of one market can keep an edge together that commission takes from each alone.
        best = max(best, 0.3 * best_merit(markets, cap, 0))
    scale = boldness * (0.1 if held.any() else max(best, 1e-7)) ** 2
    parts = sorted((_part(m, held, cap, budget, boldness, scale) for m in markets), key=_shape)
    groups = [list(group) for _, group in groupby(parts, key=_shape)]
    outlay = np.concatenate([part.outlay for part in parts])
    inside = np.concatenate([part.inside for part in parts])
    shrink = min(1, 0.7 * budget / max(float(outlay @ inside), 1e-300))
    return Problem(
        outcomes=Scenarios.of([part.chance for part in parts]),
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
    )


def _shape(part: _Part) -> tuple[int, ...]:
    return part.payoff.shape + part.limits.shape


def best_merit(markets: list[Market], cap: Floats, commission: float) -> float:
    """The highest mean profit over root mean square of any open bet alone, and at least 0."""
    best = 0.0
    for market in markets:
        payoff = after_commission(market.payoff[:, cap[market.bets] > 0], commission)
        best = (market.chance @ payoff / np.sqrt(market.chance @ payoff**2 + 1e-300)).max(initial=best)
    return float(best)


def _part(market: Market, held: Floats, cap: Floats, budget: float, boldness: float, scale: float) -> _Part:
    size = np.sqrt(market.chance @ market.payoff**2)
    free = (cap[market.bets] > 0) & (size > 0)
    bet, unit = market.bets[free], 1 / size[free]
    payoff, exposure, most = market.payoff[:, free] * unit, market.exposure[:, free] * unit, cap[bet] / unit

    # Each bet starts where it would stand alone behind a logarithmic barrier.
    merit = market.chance @ payoff
    inside = np.minimum(boldness / 2 * (merit + np.sqrt(merit**2 + 0.1 * scale / boldness)), most / 2)
    identity = np.eye(len(bet))
    capped = most * exposure.max(0) < budget
    limits = np.concatenate([-identity, identity[capped]])
    bounds = np.concatenate([np.zeros(len(bet)), most[capped]])
    outlay = exposure[0]
    if len(exposure) > 1:
        tied = market.exposure @ held[market.bets]
        limits = np.block([[limits, np.zeros((len(limits), 1))], [exposure, -np.ones((len(exposure), 1))]])
        bounds = np.append(bounds, tied.max() - tied)
        payoff = np.column_stack([payoff, np.zeros(len(payoff))])
        inside = np.append(inside, 1.2 * (exposure @ inside).max() + scale)
        outlay, bet, unit = np.append(np.zeros(len(bet)), 1), np.append(bet, -1), np.append(unit, 1)
    already = market.payoff @ held[market.bets]
    return _Part(market.chance, already, payoff, limits, bounds, outlay, bet, unit, inside)
