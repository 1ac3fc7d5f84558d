"""Single bets: decimal odds o, chance p, and a stake of f of the bankroll."""

from collections.abc import Callable
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from railbird.betting.payoffs import payout, profit
from railbird.errors import SolverError
from railbird.numerics.arrays import Floats
from railbird.options.groups import Limits

# What rounding alone can make of p·o - 1 when the price is fair.
FAIR = 4 * np.finfo(float).eps


class Decision(StrEnum):
    FAVORABLE = "favorable"
    RECONSIDER_STAKE = "reconsider_stake"
    AVOID = "avoid"


def decide(ev: Floats | float, lp: Floats | float) -> NDArray[np.object_]:
    """Favourable if EV and LP are both above 0, reconsider the stake if only EV is, and otherwise avoid."""
    which = np.where(np.greater(ev, 0), np.where(np.greater(lp, 0), 0, 1), 2)
    return np.asarray(np.array(list(Decision), dtype=object)[which], dtype=object)


def edge(odds: Floats, probability: Floats) -> Floats:
    """Expected profit per unit staked: p·o - 1, and exactly 0 at a fair price."""
    mean = profit(1, payout(odds, probability))
    return np.where(np.abs(mean) <= FAIR, 0.0, mean)


def log_growth(odds: Floats, probability: Floats, fraction: Floats) -> Floats:
    """p·log(1 + f(o - 1)) + (1 - p)·log(1 - f), which is log(1 + LP)."""
    # An impossible loss costs nothing, while a possible ruin stays -inf.
    with np.errstate(divide="ignore"):
        on_loss = (1 - probability) * np.log1p(-np.where(probability < 1, fraction, 0))
        # Rounding must not lift growth past Jensen's bound.
        bound = np.log1p(fraction * edge(odds, probability))
    return np.minimum(probability * np.log1p(fraction * (odds - 1)) + on_loss, bound)


def kelly(odds: Floats, probability: Floats) -> Floats:
    """The share of the bankroll that grows fastest: max(0, (p·o - 1) / (o - 1)).

    >>> kelly(np.array([3.0, 1.5]), np.array([0.5, 0.5]))
    array([0.25, 0.  ])
    """
    return np.clip(edge(odds, probability) / (odds - 1), 0, 1)


def break_even(odds: Floats, probability: Floats) -> Floats:
    """The stake at which growth returns to 0. It is 0 with no edge, and 1 for a certain win."""

    def shrinkage(p: Floats, up: Floats, rate: Floats, down: Floats) -> tuple[Floats, Floats]:
        return (1 - p) * down - p * up, 1 - p - p * rate

    return _largest_stake(odds, probability, shrinkage, lambda o, p: p * np.log(o) / (1 - p))


def recommended(odds: Floats, probability: Floats, policy: Limits) -> Floats:
    """The policy's stake: a multiple of Kelly, or as near Kelly as E[W^-λ] ≤ 1 allows.

    >>> recommended(np.array([2.0]), np.array([0.55]), Limits(max_loss=0.3)).round(4)
    array([0.0269])
    """
    aversion = policy.aversion or 0
    best = kelly(odds, probability)
    if aversion <= 1:  # Kelly itself has E[1/W] = 1
        return np.minimum(best * (policy.kelly or 1), 1)

    def risk(p: Floats, up: Floats, rate: Floats, down: Floats) -> tuple[Floats, Floats]:
        on_win, on_loss = p * np.expm1(-aversion * up), (1 - p) * np.expm1(aversion * down)
        return on_win + on_loss, aversion * (on_loss + 1 - p - (on_win + p) * rate)

    return np.minimum(best, _largest_stake(odds, probability, risk, lambda _, p: -np.log1p(-p) / aversion))


def _largest_stake(
    odds: Floats,
    probability: Floats,
    harm: Callable[[Floats, Floats, Floats, Floats], tuple[Floats, Floats]],
    too_much: Callable[[Floats, Floats], Floats],
) -> Floats:
    """The largest stake whose harm is at most 0.

    A loss takes log wealth `down` by -log(1 - f), and a win takes it `up`, at `rate` times the pace.
    Harm is convex in `down`, so Newton's method falls steadily to the root from any stake above it.
    """
    down = np.where(probability == 1, np.inf, 0.0)
    todo = np.flatnonzero((edge(odds, probability) > 0) & (probability < 1))
    down[todo] = too_much(odds[todo], probability[todo])
    for _ in range(100):
        net, now = odds[todo] - 1, down[todo]
        gain = -net * np.expm1(-now)
        value, slope = harm(probability[todo], np.log1p(gain), net * np.exp(-now) / (1 + gain), now)
        step = np.divide(value, slope, out=np.zeros(len(todo)), where=(value > 0) & (slope > 0))
        down[todo] = now - np.minimum(step, 0.9 * now)
        todo = todo[(step > 1e-12 * now) & (now > 1e-17 / net)]
        if not len(todo):
            return -np.expm1(-down)
    raise SolverError("The stake did not converge.")
