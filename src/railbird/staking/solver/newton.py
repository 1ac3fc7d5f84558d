"""One Newton step toward the best stakes, in time proportional to the number of events.

The Hessian is a block for each event plus a term of rank one for each node of the integral, so
Woodbury's identity solves it. Commission puts a kink where a leg's profit is 0, and the best
stakes often sit on it. That profit is therefore split into a win and a loss, each with a dual, and
the duals say what share of the commission applies.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from railbird.betting.payoffs import after_commission
from railbird.numerics.arrays import Floats
from railbird.staking.solver.blocks import Blocks
from railbird.staking.solver.problem import Problem
from railbird.staking.wealth import Wealth

# Among equally good stakes, as in a fair book, this cost on each picks the smallest.
TIE_BREAK = 1e-8
# Curvature lent to riskless combinations of bets, which have none. It alters steps, not the answer.
RIDGE = 1e-8


class Point(NamedTuple):
    """A position or a move. Every limit has a slack and a dual, in this order:

    the events' own limits | each leg's loss | each leg's win | the budget | the loss limit
    """

    x: Floats
    slack: Floats
    dual: Floats


@dataclass
class Goal:
    """Greatest growth, within the loss limit if there is an aversion; or with `safest`, least risk."""

    problem: Problem
    aversion: float | None
    safest: bool

    def __post_init__(self) -> None:
        self.limited = bool(self.aversion) and not self.safest
        # At long odds a unit is a tiny stake, which is charged in proportion.
        size = np.minimum(self.problem.unit, 1)
        self.cost = TIE_BREAK * size * (self.problem.bet >= 0)
        self.ridges = self.problem.payoff.by_column(RIDGE * size[:, None] ** 2)
        own = len(self.problem.bounds)
        kinks = len(self.problem.held) if self.problem.commission else 0
        self.own, self.loss = slice(own), slice(own, own + kinks)
        self.win, self.shared = slice(own + kinks, own + 2 * kinks), slice(own + 2 * kinks, None)

    def wealth(self, x: Floats) -> Wealth:
        problem = self.problem
        profit = after_commission(problem.profits(x), problem.commission)
        return Wealth(problem.outcomes, np.bincount(problem.outcome, profit).astype(float), self.aversion)

    def risk_dual(self, point: Point) -> float:
        return float(point.dual[-1] if self.limited else self.safest)

    def weights(self, wealth: Wealth, point: Point) -> Floats:
        """The nodes' weights in the slope of growth less the risk times its dual."""
        if self.safest:
            return wealth.safety_weights
        return wealth.growth_weights + self.risk_dual(point) * wealth.safety_weights


class Newton:
    """The conditions for the best stakes, linearised at one point."""

    def __init__(self, goal: Goal, point: Point, wealth: Wealth) -> None:
        self.goal, self.point, self.risk = goal, point, wealth.risk
        problem, (_, slack, dual) = goal.problem, point
        self._stiffness = dual / slack
        weights = goal.weights(wealth, point)
        node_curvature = weights * wealth.t
        # What a little more profit in each outcome is worth, and the payoff that commission leaves.
        self.gradient, self.payoff = wealth.tilted @ weights, problem.payoff
        self._ridges = goal.ridges
        if problem.pools:
            self.payoff, bends = problem.tangent(point.x, self.gradient)
            self._ridges = list(map(np.add, goal.ridges, problem.payoff.by_column(bends[:, None])))
        if problem.commission:
            rate = problem.commission / (dual[goal.loss] + dual[goal.win])
            self.payoff = problem.payoff.summed(1 - rate * dual[goal.loss], problem.accounts)
            self._kink = 1 / (1 / self._stiffness[goal.loss] + 1 / self._stiffness[goal.win])
            self._charge = rate * self.gradient[problem.outcome]

        means = self.payoff.T @ wealth.tilted
        charged = problem.limits.T @ dual[goal.own] + dual[goal.shared.start] * problem.outlay
        self.slope = means @ weights - goal.cost - charged
        self.risk_slope = -(means @ wealth.safety_weights)
        # How far each shared limit is from its slack. Only the loss limit, being curved, can drift.
        self.excess = np.array([0, wealth.risk + slack[-1]][: 1 + goal.limited])
        self._close = 1e-4 * min(*slack[goal.shared].tolist(), 1e-6)
        felt = node_curvature > 1e-12
        self._factor(wealth.tilted @ node_curvature, means[:, felt] * np.sqrt(node_curvature[felt]))

    def _factor(self, squares: Floats, means: Floats) -> None:
        goal, problem = self.goal, self.goal.problem
        barriers = problem.limits.gram(self._stiffness[goal.own])
        if problem.commission:
            barriers = list(map(np.add, barriers, problem.payoff.gram(self._charge * self._kink)))
        parts = self.payoff.gram(squares), barriers, problem.payoff.by_column(means), self._ridges
        self._whiten = Blocks([_inverse_root(*part) for part in zip(*parts, strict=True)])

        # The terms of rank one: the nodes, the logarithm in the risk (subtracted), and the shared limits.
        logarithm = self.risk_slope * (goal.risk_dual(self.point) * (goal.aversion or 0)) ** 0.5
        others = np.array([logarithm, problem.outlay, self.risk_slope][: 2 + goal.limited])
        self._border = self._whiten @ np.concatenate([means, others.T], axis=1)
        self._corner = np.concatenate([np.ones(means.shape[1]), [-1], 1 / self._stiffness[goal.shared]])
        self._core = self._border.T @ self._border
        diagonal = np.einsum("ii->i", self._core)
        diagonal += self._corner + 1e-14 * diagonal

    def move(self, change: Floats) -> tuple[Point, float]:
        """The move that changes each slack × dual by this much, and the curvature along it."""
        goal, problem, stiffness = self.goal, self.goal.problem, self._stiffness
        ease = change / self.point.dual
        push = self.slope - problem.limits.T @ (ease * stiffness)[goal.own]
        if problem.commission:
            offset = self._kink * (ease[goal.loss] - ease[goal.win])
            push -= problem.payoff.T @ (self._charge * offset)
        dual = np.empty_like(change)
        x, dual[goal.shared], curvature = self._solve(push, ease[goal.shared] + self.excess)

        used = problem.limits @ x
        dual[goal.own] = (ease[goal.own] + used) * stiffness[goal.own]
        if problem.commission:
            dual[goal.loss] = self._kink * (problem.payoff @ x) + offset
            dual[goal.win] = -dual[goal.loss]
        slack = ease - dual / stiffness
        # Linear limits hold exactly, whatever the rounding in their duals.
        slack[goal.own], slack[goal.shared.start] = -used, -(problem.outlay @ x)
        return Point(x, slack, dual), curvature

    def _solve(self, push: Floats, pull: Floats) -> tuple[Floats, Floats, float]:
        """Woodbury's identity, applied again to its residual where riskless bets cost it digits."""
        white, amounts = self._whiten @ push, np.zeros(len(self._corner))
        wanted = np.concatenate([amounts[len(pull) :], pull])
        miss = white @ self._border + wanted
        for _ in range(3):
            more = np.linalg.solve(self._core, miss)
            white, amounts = white - self._border @ more, amounts + more
            miss = white @ self._border - self._corner * amounts + wanted
            if np.abs(miss).max() < self._close:
                break
        curvature = float(white @ white + amounts**2 @ self._corner)
        return self._whiten.T @ white, amounts[-len(pull) :], curvature


def _inverse_root(squares: Floats, barrier: Floats, means: Floats, ridge: Floats) -> Floats:
    """L⁻¹ for each event's block LLᵀ: its bets' second moments, less the products of their means."""
    squares += barrier
    diagonal = np.einsum("mii->mi", squares)
    diagonal += ridge[..., 0] + 1e-13 * diagonal
    return np.asarray(np.linalg.inv(np.linalg.cholesky(squares - means @ means.mT)), dtype=float)
