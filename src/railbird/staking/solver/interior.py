"""The best stakes, by a primal-dual interior-point method with Mehrotra's corrector.

Every limit has a slack and a dual. Each step keeps both above 0 and brings their product closer to it.
"""

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.progress import steps
from railbird.staking.solver.goal import FIRST_RISK_DUAL, Goal
from railbird.staking.solver.newton import Newton, Point
from railbird.staking.wealth import Wealth

MAX_STEPS = 300
# Bold steps are fewer but can cycle, so a search that lasts longer than this keeps well inside its limits.
BOLD_STEPS = 25
# Steps without progress after which a search that has come close is ended.
PATIENCE = 15


def interior_search(goal: Goal, size: float) -> Floats | None:
    """From first stakes of this `size`, beside the usual ones."""
    tolerance = min(max(1e-8 * goal.problem.scale, 1e-14), 1e-10)
    point, wealth = _start(goal, size)
    least_miss, best_step, best = np.inf, 0, (point, point)
    for step in steps(range(MAX_STEPS), "Sizing the stakes"):
        if goal.limited and -wealth.risk > point.slack[-1] / 10:
            point.slack[-1] = -wealth.risk
        newton = Newton(goal, point, wealth)
        products = point.slack * point.dual
        direct, _ = newton.move(-products)
        gap = float(products.sum()) / len(products)
        # The growth that the slope still offers, and what the drift of the loss limit is worth.
        error = abs(direct.x @ newton.slope) + abs(newton.excess[-1]) * min(1, point.dual[-1])
        if _is_last(newton, direct, gap, error, tolerance):
            return _finish(point, direct, 1 / max(1, -(direct.slack / point.slack).min()))
        # Where cash is all but gone, rounding can keep a search from its last digits.
        if (miss := max(gap, error, newton.excess[-1] / 1000)) < least_miss:
            least_miss, best_step, best = miss, step, (point, direct)
        elif step > best_step + PATIENCE and least_miss < 100 * tolerance:
            return _finish(*best, 0)
        if not gap < 1e6:
            break

        aim, reach = _aim(newton, direct, gap, error, tolerance, bold=step < BOLD_STEPS)
        move, curvature = newton.move(aim - products)
        point, wealth = _advance(newton, move, reach, 3 * curvature + tolerance)
    return None


def _is_last(newton: Newton, direct: Point, gap: float, error: float, tolerance: float) -> bool:
    """Whether the direct move, taken whole, leaves nothing that matters."""
    if newton.excess[-1] > 1e-6:
        return False
    # Between stakes that are all but equally good, the move stays long however small the gap.
    if np.abs(direct.x).max() > (1e-6 if newton.goal.limited else 1e-5):
        return gap < tolerance / 2000 and error < tolerance
    # With no kink and no curved limit, only terms of second order outlast the move.
    if not (newton.goal.aversion or newton.goal.problem.commission):
        gap, error = min(gap, np.abs(direct.slack) @ np.abs(direct.dual) / 10), error / 1e4
    return max(gap, error) < tolerance


def _aim(
    newton: Newton, direct: Point, gap: float, error: float, tolerance: float, *, bold: bool
) -> tuple[Floats | float, float]:
    """What each slack × dual should become, and how much of the way to a limit the step may go."""
    # Aim lower the further the direct move can go, but never far below the remaining error.
    length = min(1, _room(newton.point, direct))
    target = gap * (1 - length) ** 2 * max(1 - length, 0.1)
    target = max(target, min(3 * gap, 0.03 * error / len(direct.slack)), tolerance / 5000)
    # Where the loss limit leaves little room, the gap itself can hold the stakes outside it.
    if newton.excess[-1] > 0 and newton.point.dual[-1] > 1:
        target = min(target, gap / 10)
    if bold:
        return target - length * direct.slack * direct.dual, 0.995
    return max(target, gap / 10), 0.85


def _start(goal: Goal, size: float) -> tuple[Point, Wealth]:
    """A point at which every slack × dual is the same."""
    problem, x = goal.problem, goal.problem.inside * size
    gap = problem.scale * size**2 / 40
    slacks = [problem.bounds - problem.limits @ x]
    if problem.commission:
        profit = problem.held + problem.payoff @ x
        blur = gap / (problem.commission * problem.outcomes.chance[problem.outcome])
        width = np.hypot(profit, 2 * blur)
        slacks += [blur + (width - profit) / 2, blur + (width + profit) / 2]
    shared = [problem.budget - problem.outlay @ x, gap / FIRST_RISK_DUAL][: 1 + goal.limited]
    slack = np.concatenate([*slacks, shared])
    return Point(x, slack, gap / slack), goal.wealth(x)


def _room(point: Point, move: Point) -> float:
    """How many times the move can be made before a slack or a dual reaches 0."""
    return -1 / float(min((move.slack / point.slack).min(), (move.dual / point.dual).min(), -1e-9))


def _advance(newton: Newton, move: Point, reach: float, allowed_turn: float) -> tuple[Point, Wealth]:
    """Go most of the way to the nearest limit, or less where the linear model stops holding."""
    goal, point = newton.goal, newton.point
    length = min(1, reach * _room(point, move))
    profit = newton.slopes.payoff @ move.x
    while True:
        x = point.x + length * move.x
        wealth = goal.wealth(x)
        turn = newton.slopes.gradient - wealth.tilted @ goal.weights(wealth, float(point.dual[-1]))
        holds = turn @ profit <= allowed_turn
        if goal.aversion and (goal.safest or wealth.risk > 0):
            # E[W^-λ] may exceed its forecast by a third or so.
            holds &= (
                wealth.risk - newton.risk - length * newton.slopes.of_risk @ move.x
            ) * goal.aversion < 0.3
        if holds or length < 1e-6:
            return Point(x, point.slack + length * move.slack, point.dual + length * move.dual), wealth
        length *= 0.6


def _finish(point: Point, direct: Point, length: float) -> Floats:
    """Take the last step. A stake that it would still cut by a third is on its way to exactly 0."""
    return np.where((direct.x < -point.x / 3) | (point.x < 1e-12), 0.0, point.x + length * direct.x)
