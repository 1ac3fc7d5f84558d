"""One step of the interior-point search: the conditions for the best stakes, linearised at a point.

Commission puts a kink where a leg's profit is 0, and the best stakes often sit on it. That profit is
therefore split into a win and a loss, each with a dual, and the duals say what share of the commission
applies.
"""

from typing import NamedTuple

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.staking.solver.goal import Curvature, Goal, Slopes
from railbird.staking.wealth import Wealth


class Point(NamedTuple):
    """A position or a move. Every limit has a slack and a dual, in this order:

    the events' own limits | each leg's loss | each leg's win | the budget | the loss limit
    """

    x: Floats
    slack: Floats
    dual: Floats


class Newton:
    def __init__(self, goal: Goal, point: Point, wealth: Wealth) -> None:
        self.goal, self.point, self.risk = goal, point, wealth.risk
        problem, (x, slack, dual) = goal.problem, point
        limits, kinks = problem.limits, len(problem.held) if problem.commission else 0
        edges = [len(problem.bounds) + each * kinks for each in range(3)]
        self._parts = own, loss, win, shared = [*map(slice, [0, *edges], [*edges, None])]
        self._stiffness = stiffness = dual / slack
        barriers, kept = [limits.gram(stiffness[own])], None
        if problem.commission:
            rate = problem.commission / (dual[loss] + dual[win])
            kept = problem.payoff.summed(1 - rate * dual[loss], problem.accounts)
        self.slopes = slopes = Slopes(goal, x, wealth, float(dual[-1]), kept)
        if problem.commission:
            self._kink = 1 / (1 / stiffness[loss] + 1 / stiffness[win])
            self._charge = rate * slopes.gradient[problem.outcome]
            barriers.append(problem.payoff.gram(self._charge * self._kink))
        self.slope = slopes.of_goal - limits.T @ dual[own] - dual[shared.start] * problem.outlay
        # How far each shared limit is from its slack. Only the loss limit, being curved, can drift.
        self.excess = np.array([0, wealth.risk + slack[-1]][: 1 + goal.limited])
        self._close = 1e-4 * min(*slack[shared].tolist(), 1e-6)
        rows = [problem.outlay, slopes.of_risk][: 1 + goal.limited]
        self._curvature = Curvature(slopes, barriers=barriers, shared=rows, give=1 / stiffness[shared])

    def move(self, change: Floats) -> tuple[Point, float]:
        """The move that changes each slack × dual by this much, and the curvature along it."""
        problem, stiffness, (own, loss, win, shared) = self.goal.problem, self._stiffness, self._parts
        ease = change / self.point.dual
        push = self.slope - problem.limits.T @ (ease * stiffness)[own]
        if problem.commission:
            offset = self._kink * (ease[loss] - ease[win])
            push -= problem.payoff.T @ (self._charge * offset)
        dual = np.empty_like(change)
        x, dual[shared], curvature = self._curvature.exact_step(push, ease[shared] + self.excess, self._close)

        used = problem.limits @ x
        dual[own] = (ease[own] + used) * stiffness[own]
        if problem.commission:
            dual[loss] = self._kink * (problem.payoff @ x) + offset
            dual[win] = -dual[loss]
        slack = ease - dual / stiffness
        # Linear limits hold exactly, whatever the rounding in their duals.
        slack[own], slack[shared.start] = -used, -(problem.outlay @ x)
        return Point(x, slack, dual), curvature
