"""From bets and a policy to stakes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.options.groups import Policy
from railbird.staking.bets import Bets
from railbird.staking.events import Event, by_event
from railbird.staking.markets import Market, live_markets, outlay, without_idle_money
from railbird.staking.metrics import Metrics, metrics_of
from railbird.staking.policy import round_down
from railbird.staking.solver.optimum import optimum
from railbird.staking.solver.stacking import problem_of

# The share of the bankroll that is never tied up, so that log wealth stays finite.
RESERVE = 1e-9
# Risk up to this is rounding in the integral.
RISK_TOLERANCE = 1e-12
# The solver needs some stakes to be this far inside the loss limit. If none are, the safest will do.
ROOM = 3e-9
# Shares of the way from the best stakes to the safest.
RETREATS = (1e-6, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1)


@dataclass(frozen=True)
class Sizing:
    fractions: Floats  # new stakes as shares of the bankroll, unrounded
    stakes: Floats  # new stakes as money
    metrics: Metrics  # of that money together with the held bets
    markets: list[Market]


def size_bets(bets: Bets, policy: Policy, bankroll: float, markets: list[Market] | None = None) -> Sizing:
    """The stakes that grow the bankroll fastest within the policy. The bankroll includes held bets.

    Where held bets break the loss limit beyond repair, the stakes are those that come closest to it.

    >>> race = Bets.of(np.array([0, 0]), odds=np.array([4.0, 6.0]), probability=np.array([0.3, 0.2]))
    >>> size_bets(race, Policy(kelly=1), bankroll=1000).stakes
    array([85.71, 57.14])
    """
    markets = live_markets(bets, bankroll) if markets is None else markets
    if not markets:
        return Sizing(np.zeros(len(bets.held)), np.zeros(len(bets.held)), Metrics(), markets)
    held, total = bets.held / bankroll, min(1, float(policy.most_of(bankroll)))
    sizing = _sized(bets, markets, total, policy, bankroll)
    if policy.max_total is not None or total == 1 or not held.any():
        return sizing
    if sizing.metrics.risk <= RISK_TOLERANCE and outlay(markets, held) < total:
        return sizing
    # The usual cap is there to bound the loss, so it gives way to hedges of held bets that do not add to
    # that.
    hedges = replace(bets, max_stake=np.where(np.isin(bets.market, bets.market[held > 0]), bets.max_stake, 0))
    hedged = _sized(hedges, markets, 1, policy, bankroll)
    safer = hedged.metrics.risk <= max(sizing.metrics.risk, RISK_TOLERANCE)
    return hedged if safer and hedged.metrics.worst >= min(sizing.metrics.worst, -total) else sizing


def _sized(bets: Bets, markets: list[Market], total: float, policy: Policy, bankroll: float) -> Sizing:
    held = bets.held / bankroll
    cap = np.where(round_down(bets.max_stake, policy) > 0, bets.max_stake / bankroll, 0)
    while True:
        best, safe = _fractions(markets, held, cap, total, policy)
        money = best * bankroll
        (small,) = ((best > 0) & (round_down(_nudged(money, policy.round_to), policy) == 0)).nonzero()
        if not policy.min_stake or not len(small):
            choices = _retreat(money, safe * bankroll, policy.round_to)
            return Sizing(best, *_in_money(bets, markets, choices, total, policy, bankroll), markets)
        # Without the smaller half of the bets under the minimum, the others may reach it.
        cap[best == 0] = 0
        cap[small[np.argsort(best[small])[: (len(small) + 1) // 2]]] = 0


def _in_money(
    bets: Bets,
    markets: list[Market],
    choices: Iterator[Floats],
    total: float,
    policy: Policy,
    bankroll: float,
) -> tuple[Floats, Metrics]:
    """The first choice that keeps every limit once it is rounded, or else the one of least risk."""
    idle = metrics_of(markets, bets.held / bankroll, policy.commission, policy.aversion)
    # Rounding can spoil a hedge so far that it is better to do nothing.
    to_beat = idle.log_growth if idle.risk <= RISK_TOLERANCE and (policy.kelly or 1) <= 1 else -np.inf
    closest = np.zeros(len(bets.held)), idle
    for money in choices:
        stakes = round_down(np.minimum(money, bets.max_stake), policy)
        ahead = metrics_of(markets, (bets.held + stakes) / bankroll, policy.commission, policy.aversion)
        if ahead.outlay > max(total, idle.outlay) + 1e-14 or ahead.log_growth < to_beat:
            continue
        if ahead.risk <= RISK_TOLERANCE:
            return stakes, ahead
        if ahead.risk < closest[1].risk:
            closest = stakes, ahead
    return closest


def _fractions(
    markets: list[Market], held: Floats, cap: Floats, total: float, policy: Policy
) -> tuple[Floats, Floats]:
    """The best new stakes, and stakes that keep the loss limit with room to spare if any do."""
    # K times Kelly is full Kelly on K times the bankroll. Caps and held bets keep their size in money.
    multiple, aversion = policy.kelly or 1.0, policy.aversion
    budget = min(total / multiple, min(1, 1 / multiple) - RESERVE) - outlay(markets, held) / multiple
    nothing = np.zeros(len(held))
    if budget < RESERVE or not any(cap[market.bets].any() for market in markets):
        return nothing, nothing
    boldness = min(1, 2 / (1 + aversion)) if aversion else 1
    groups = by_event(markets)
    shared = [market for group in groups if len(group) > 1 for market in group]
    guess = nothing
    if any(len(market.bets) > 1 for market in shared):
        apart = [replace(market, event=number) for number, market in enumerate(markets)]
        guess, cap = _fractions(apart, held, cap, total, policy)[0], cap.copy()
        for market in shared:
            cap[market.hedges[guess[market.hedges] == 0]] = 0
        if not any(cap[market.bets].any() for market in markets):
            return nothing, nothing
    kept, most, first = held / multiple, cap / multiple, guess / multiple
    events = [Event.of(each, kept, most, first, policy.commission) for each in groups]
    events = [replace(each, pools=each.pools.scaled(1 / multiple)) if each.pools else each for each in events]
    problem = problem_of(events, kept, most, budget, policy.commission, boldness)

    def solve(*, safest: bool) -> Floats:
        fractions = np.zeros(len(held) + 1)
        fractions[problem.bet] = optimum(problem, aversion, safest=safest) * problem.unit * multiple
        return without_idle_money(markets, np.minimum(fractions[:-1], cap))

    safe = nothing
    least = min(ROOM, 1e-4 * problem.scale)
    if aversion and _plain_room(markets, held, problem.merit, policy) < least:
        safe = solve(safest=True)
        if -metrics_of(markets, held + safe, policy.commission, aversion).risk < least:
            return safe, safe
    best = solve(safest=False)
    # Commission or a large field can leave a shared event's order a little out, and breakage a dividend.
    for share in RETREATS if aversion and (shared or problem.pools) else ():
        if metrics_of(markets, held + best, policy.commission, aversion).risk <= 1e-9:
            break
        best = best + share * (safe - best)
    return best, safe


def _plain_room(markets: list[Market], held: Floats, merit: float, policy: Policy) -> float:
    """How far inside the loss limit the held bets are, or with none, roughly the best bet alone can be."""
    if held.any():
        return -metrics_of(markets, held, policy.commission, policy.aversion).risk
    return merit**2 / (2 + 2 * (policy.aversion or 0))


def _nudged(money: Floats, unit: float) -> Floats:
    """Stakes are rounded down, but the solver's 99.99999 means 100."""
    return money + np.minimum(1e-6 * money, unit / 2)


def _retreat(best: Floats, safe: Floats, unit: float) -> Iterator[Floats]:
    """The best stakes, then ever safer ones, for when rounding breaks a limit."""
    yield _nudged(best, unit)
    for share in RETREATS:
        yield best + share * (safe - best)
