"""From events to a problem. Those of like size are filled out to one shape, for numpy to take at once."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from railbird.betting.payoffs import after_commission
from railbird.numerics.arrays import Floats, Ints
from railbird.staking.events import Event
from railbird.staking.pools import Pools
from railbird.staking.solver.blocks import Blocks
from railbird.staking.solver.problem import Problem, Ties
from railbird.staking.wealth import Scenarios

# Events share a stack if they have at most this many outcomes and bets, or numbers within a factor of 2.
SMALL = 16
# Rivals hedge each other, and so take about this multiple of what each would alone.
HEDGED = 1.3


class _Open(NamedTuple):
    """An event, and the places among its bets of those that may be staked."""

    event: Event
    free: Ints

    @property
    def covered(self) -> list[Floats]:
        """The exposures of its markets with several lays, each of which has a variable after the bets'."""
        return [each for each in self.event.exposures if len(each) > 1]

    def size_class(self) -> tuple[int, ...]:
        accounts, outcomes, _ = self.event.accounts.shape
        return accounts, *(((size - 1) // SMALL).bit_length() for size in (outcomes, len(self.free)))


class _Stack(NamedTuple):
    """Events × accounts × outcomes × variables, or some of those axes. Amounts are shares of the bankroll."""

    chance: Floats
    held: Floats
    payoff: Floats
    bet: Ints
    # The most that a unit can tie up, and what it ties up unless another variable covers it.
    exposure: Floats
    outlay: Floats


def problem_of(
    events: list[Event], held: Floats, cap: Floats, budget: float, commission: float, boldness: float
) -> Problem:
    """Amounts are shares of the bankroll. `boldness` is a guess at the answer as a multiple of Kelly."""
    is_open, holding = cap > 0, held.any()
    parts = sorted((_Open(each, is_open[each.bets].nonzero()[0]) for each in events), key=_Open.size_class)
    groups = [list(group) for _, group in groupby(parts, key=_Open.size_class)]
    stacks = [_stack(group, held if holding else None) for group in groups]
    bet, exposure, outlay = (
        np.concatenate([getattr(each, name).ravel() for each in stacks])
        for name in ("bet", "exposure", "outlay")
    )
    size, merit = _merits(stacks, 0)
    best = net_best = float(merit.max(initial=0))
    if commission:  # Bets of one market can keep an edge together that commission takes from each alone.
        best = max(net_best := float(_merits(stacks, commission)[1].max(initial=0)), 0.3 * best)
    scale = boldness * (0.1 if holding else max(best, 1e-7)) ** 2
    idle = (size == 0) & ((bet >= 0) | (outlay == 0))
    unit = 1 / np.where(size > 0, size, 1)
    most = np.where((bet >= 0) & (cap[bet] < budget / (exposure + 1e-300)), cap[bet] / unit, np.inf)

    # Each bet starts where it would stand alone behind a logarithmic barrier.
    inside = boldness / 2 * (merit + np.sqrt(merit**2 + 0.1 * scale / boldness))
    inside, ties, start = np.where(idle, scale**0.5 / 40, inside), {}, 0
    widths = [stack.bet.shape[1] for stack in stacks for _ in stack.bet]
    for at, (part, width) in enumerate(zip(parts, widths, strict=True)):
        own = slice(start, start := start + width)
        plain = len(part.event.exposures) == 1 and not (part.covered or part.event.pools)
        if not plain and (found := _tied(part, inside[own], unit[own], most[own], held, scale)):
            ties[at] = found
    inside, outlay = np.minimum(inside, most / 2), outlay * unit
    shrink = min(1, 0.7 * budget / max(float(outlay @ inside), 1e-300))

    payoff = Blocks([each.payoff.reshape(len(each.bet), -1, each.bet.shape[1]) for each in stacks])
    for stack, units in zip(payoff.stacks, payoff.by_column(unit[:, None]), strict=True):
        stack *= units.mT
    outcomes, legs, first = Scenarios.of([row for each in stacks for row in each.chance]), [], 0
    for each in stacks:
        places = np.arange(first, first := first + each.chance.size).reshape(len(each.bet), 1, -1)
        legs.append(places.repeat(each.held.shape[1], axis=1).ravel())
    return Problem(
        outcomes=outcomes,
        outcome=np.concatenate(legs),
        accounts=[each.held.shape[1] for each in stacks],
        held=np.concatenate([each.held.ravel() for each in stacks]),
        payoff=payoff,
        outlay=outlay,
        budget=budget,
        commission=commission,
        bet=bet,
        unit=unit,
        idle_cost=idle * scale**0.5,
        most=most,
        ties=ties,
        guess=np.minimum(HEDGED * boldness * np.maximum(merit, 0), most),
        inside=inside * shrink,
        merit=net_best,
        scale=scale * shrink,
        pools=list(map(_pools, groups, stacks)) if any(each.pools for each in events) else None,
    )


def _stack(parts: list[_Open], held: Floats | None) -> _Stack:
    """An event that is short of outcomes has its last one several times, each with a share of its chance."""
    count, accounts = len(parts), len(parts[0].event.accounts)
    outcomes = max(len(each.event.chance) for each in parts)
    width = max(1, *(len(each.free) + len(each.covered) for each in parts))
    stack = _Stack(
        np.empty((count, outcomes)),
        np.zeros((count, accounts, outcomes)),
        np.zeros((count, accounts, outcomes, width)),
        np.full((count, width), -1),
        *np.zeros((2, count, width)),
    )
    for at, part in enumerate(parts):
        event, free, bets = part.event, part.free, slice(len(part.free))
        chance, legs = event.chance, event.accounts
        if copies := outcomes - len(chance):
            rows = _with_copies(len(chance), outcomes)
            chance, legs = chance[rows], legs[:, rows]
            chance[-copies - 1 :] /= copies + 1
        stack.chance[at], stack.bet[at, bets], stack.payoff[at, ..., bets] = (
            chance,
            event.bets[free],
            legs[..., free],
        )
        if held is not None:
            stack.held[at] = legs @ held[event.bets]
        covers = len(free)
        for exposure in event.exposures:
            if len(exposure) == 1:
                stack.outlay[at, bets] += exposure[0, free]
            else:
                stack.exposure[at, bets] += exposure[:, free].max(axis=0)
                stack.outlay[at, covers], covers = 1, covers + 1
    return stack._replace(exposure=stack.exposure + stack.outlay)


def _with_copies(outcomes: int, wanted: int) -> Ints:
    return np.minimum(np.arange(wanted), outcomes - 1)


def _merits(stacks: list[_Stack], commission: float) -> tuple[Floats, Floats]:
    """Each variable's root mean square profit on a stake of 1, and its mean profit over that."""
    means, squares = [], []
    for each in stacks:
        whole, chance = after_commission(each.payoff, commission).sum(axis=1), each.chance[:, None]
        means.append((chance @ whole).ravel())
        squares.append((chance @ whole**2).ravel())
    size = np.sqrt(np.concatenate(squares))
    return size, np.concatenate(means) / (size + 1e-300)


def _tied(part: _Open, inside: Floats, unit: Floats, most: Floats, held: Floats, scale: float) -> Ties | None:
    """The limits that keep a shared event's order and cover its lays. This moves `inside` within them."""
    event, free, bets = part.event, part.free, slice(len(part.free))
    held, unit = held[event.bets], unit[bets]
    inside[bets] = np.minimum(inside[bets] / len(event.exposures), most[bets] / 2)
    if event.pools:
        inside[bets] = np.minimum(inside[bets], event.pools.depth[free] / unit / 20)
    falls, room = -event.order[:, free] * unit, [np.maximum(event.order @ held, 0)]
    if event.guess is not None and len(falls):
        inside[bets] = np.minimum(event.guess[free] / unit / len(event.exposures), most[bets] / 2)
        inside[bets] /= max(1, 2 * (falls @ inside[bets] / np.maximum(room[0], 1e-300)).max())
    rows, covers = [np.pad(falls, ((0, 0), (0, len(part.covered))))], np.eye(len(part.covered))
    for at, (exposure, cover) in enumerate(zip(part.covered, covers, strict=True), len(free)):
        rows.append(np.hstack([own := exposure[:, free] * unit, np.tile(-cover, (len(exposure), 1))]))
        room.append((tied := exposure @ held).max() - tied)
        inside[at] = 1.2 * (own @ inside[bets]).max() + scale
    return Ties(np.concatenate(rows), np.concatenate(room)) if sum(map(len, rows)) else None


def _pools(parts: list[_Open], stack: _Stack) -> Pools:
    """Bets that are held and closed have their prices moved too, but by too little to change the stakes."""
    count, _, outcomes, width = stack.payoff.shape
    odds, kept, depth, held = np.zeros((4, count, width))
    paid, shared = np.zeros((count, outcomes, width)), np.zeros((count, width, width))
    depth += np.inf
    for at, (event, free) in enumerate(parts):
        if own := event.pools:
            bets = slice(len(free))
            paid[at, :, bets] = own.paid[np.ix_(_with_copies(len(own.paid), outcomes), free)]
            shared[at, bets, bets] = own.shared[np.ix_(free, free)]
            for every, given in zip(
                (odds, kept, depth, held), (own.odds, own.kept, own.depth, own.held), strict=True
            ):
                every[at, bets] = given[free]
    return Pools(paid, shared, odds, kept, depth, held)
