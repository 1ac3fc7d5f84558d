"""The best stakes, by a primal-dual interior-point method with Mehrotra's corrector.

Every limit has a slack and a price. Each step keeps both above 0 and brings their product closer to it.
"""

import numpy as np

from railbird.arrays import Floats
from railbird.errors import SolverError
from railbird.staking.newton import Goal, Newton, Point
from railbird.staking.problem import Problem
from railbird.staking.wealth import Wealth

MAX_STEPS = 500
# The corrector saves steps but can cycle, so a search that lasts longer than this goes on without it.
CORRECTED_STEPS = 20
# The loss limit's price is (λ - 1) / (λ + 1) where edges are small.
FIRST_RISK_PRICE = 0.7


def optimum(problem: Problem, aversion: float | None, *, safest: bool = False) -> Floats:
    """The x that grows fastest within the loss limit, or with `safest` the x of least risk."""
    try:
        return _search(Goal(problem, aversion, safest))
    except np.linalg.LinAlgError as error:
        raise SolverError(f"The stakes could not be found: {error}.") from error


def _search(goal: Goal) -> Floats:
    tolerance = min(max(1e-8 * goal.problem.scale, 1e-14), 1e-10)
    point, wealth = _start(goal)
    for step in range(MAX_STEPS):
        if goal.limited and -wealth.risk > point.slack[-1] / 10:
            point.slack[-1] = -wealth.risk
        newton = Newton(goal, point, wealth)
        products = point.slack * point.price
        direct, _ = newton.move(-products)
        gap = float(products.sum()) / len(products)
        # The growth that the slope still offers, and what the drift of the loss limit is worth.
        error = abs(direct.x @ newton.slope) + abs(newton.excess[-1]) * min(1, point.price[-1])
        # Between stakes that are all but equally good, the move stays long however small the gap.
        settled = np.abs(direct.x).max() < 1e-5 or gap < tolerance / 2000
        if max(gap, error) < tolerance and settled and newton.excess[-1] < 1e-6:
            return _finish(point, direct)

        # Aim lower the further the direct move can go, but never far below the remaining error.
        length = min(1, _room(point, direct))
        target = gap * (1 - length) ** 2 * max(1 - length, 0.1)
        target = max(target, min(3 * gap, 0.03 * error / len(products)), tolerance / 5000)
        corrector = length * direct.slack * direct.price if step < CORRECTED_STEPS else 0
        move, curvature = newton.move(target - products - corrector)
        point, wealth = _advance(newton, move, 3 * curvature + tolerance)
    raise SolverError(f"The stakes did not converge in {MAX_STEPS} steps.")


def _start(goal: Goal) -> tuple[Point, Wealth]:
    """A point at which every slack × price is the same."""
    problem, x = goal.problem, goal.problem.inside
    gap = problem.scale / 40
    slacks = [problem.bounds - problem.limits @ x]
    if problem.commission:
        profit = problem.held + problem.payoff @ x
        blur = gap / (problem.commission * problem.outcomes.chance)
        size = np.hypot(profit, 2 * blur)
        slacks += [blur + (size - profit) / 2, blur + (size + profit) / 2]
    shared = [problem.budget - problem.outlay @ x, gap / FIRST_RISK_PRICE][: 1 + goal.limited]
    slack = np.concatenate([*slacks, shared])
    return Point(x, slack, gap / slack), goal.wealth(x)


def _room(point: Point, move: Point) -> float:
    """How many times the move can be made before a slack or a price reaches 0."""
    return -1 / float(min((move.slack / point.slack).min(), (move.price / point.price).min(), -1e-9))


def _advance(newton: Newton, move: Point, allowed_turn: float) -> tuple[Point, Wealth]:
    """Go most of the way to the nearest limit, or less where the linear model stops holding."""
    goal, point = newton.goal, newton.point
    length = min(1, 0.995 * _room(point, move))
    profit = newton.kept * (goal.problem.payoff @ move.x)
    while True:
        x = point.x + length * move.x
        wealth = goal.wealth(x)
        holds = (newton.worth - wealth.tilted @ goal.weights(wealth, point)) @ profit <= allowed_turn
        if goal.aversion and goal.limited and wealth.risk > 0:
            # E[W^-λ] may exceed its forecast by a third or so.
            holds &= (wealth.risk - newton.risk - length * newton.risk_slope @ move.x) * goal.aversion < 0.3
        if holds or length < 1e-6:
            return Point(x, point.slack + length * move.slack, point.price + length * move.price), wealth
        length *= 0.6


def _finish(point: Point, direct: Point) -> Floats:
    """Take the last step whole. A stake that it still cuts by a third is on its way to exactly 0."""
    x = point.x + direct.x / max(1, -(direct.slack / point.slack).min())
    return np.where(direct.x < -point.x / 3, 0.0, x)
