"""What the stakes are chosen for, and its slopes and curvature, in time proportional to the events.

The Hessian is a block for each event plus a term of rank one for each node of the integral, so Woodbury's
identity solves it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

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
# The loss limit's dual is (λ - 1) / (λ + 1) where edges are small.
FIRST_RISK_DUAL = 0.7


@dataclass
class Goal:
    """Greatest growth, within the loss limit if there is an aversion; or with `safest`, least risk."""

    problem: Problem
    aversion: float | None
    safest: bool

    def __post_init__(self) -> None:
        problem, self.limited = self.problem, bool(self.aversion) and not self.safest
        # At long odds a unit is a tiny stake, which is charged in proportion.
        size = np.minimum(problem.unit, 1)
        self.cost, self.ridge = TIE_BREAK * size * (problem.bet >= 0) + problem.idle_cost, RIDGE * size**2

    def wealth(self, x: Floats) -> Wealth:
        problem, profit = self.problem, self.problem.profits(x)
        if len(profit) > len(problem.outcomes.chance) or problem.commission:
            profit = np.bincount(problem.outcome, after_commission(profit, problem.commission)).astype(float)
        return Wealth(problem.outcomes, profit, self.aversion)

    def weights(self, wealth: Wealth, risk_dual: float) -> Floats:
        """The nodes' weights in the slope of growth less the risk times its dual."""
        if self.limited:
            return wealth.growth_weights + risk_dual * wealth.safety_weights
        return wealth.safety_weights if self.safest else wealth.growth_weights


class Slopes:
    """Of the goal less the risk times its dual, at one x. Under commission, `payoff` is what that leaves."""

    def __init__(
        self, goal: Goal, x: Floats, wealth: Wealth, risk_dual: float, payoff: Blocks | None = None
    ) -> None:
        problem, weights = goal.problem, goal.weights(wealth, risk_dual)
        self.wealth, self.node_curvature = wealth, weights * wealth.t
        # What a little more profit in each outcome is worth.
        self.gradient, self.payoff, self.ridge = wealth.tilted @ weights, payoff or problem.payoff, goal.ridge
        if problem.pools:
            self.payoff, bends = problem.tangent(x, self.gradient)
            self.ridge = goal.ridge + bends
        self.means = self.payoff.T @ wealth.tilted
        self.of_goal, self.of_risk = self.means @ weights - goal.cost, -(self.means @ wealth.safety_weights)
        # The logarithm in the risk takes the square of this from the curvature.
        self.logarithm = (
            self.of_risk * ((risk_dual if goal.limited else goal.safest) * (goal.aversion or 0)) ** 0.5
        )


class Curvature:
    """The negated Hessian, plus a `diagonal`, `barriers` by block and each `shared` row's square / `give`.

    Nodes that add less than `least` are left out, which alters steps but not the answer.
    """

    def __init__(
        self,
        slopes: Slopes,
        *,
        diagonal: Floats | float = 0,
        barriers: Sequence[list[Floats]] = (),
        shared: Sequence[Floats] = (),
        give: Floats | Sequence[float] = (),
        least: float = 1e-12,
    ) -> None:
        payoff, felt = slopes.payoff, slopes.node_curvature > least
        means = slopes.means[:, felt] * np.sqrt(slopes.node_curvature[felt])
        squares = payoff.gram(slopes.wealth.tilted @ slopes.node_curvature)
        parts = (
            payoff.by_column(means),
            payoff.by_column((slopes.ridge + diagonal)[:, None]),
            squares,
            *barriers,
        )
        self._whiten = Blocks([_inverse_root(*part) for part in zip(*parts, strict=True)])
        self._border = self._whiten @ np.concatenate([means.T, [slopes.logarithm, *shared]]).T
        self._corner = np.array([*[1] * means.shape[1], -1, *give], float)
        self._core = self._border.T @ self._border
        on_diagonal = self._core.reshape(-1)[:: len(self._core) + 1]
        on_diagonal += self._corner + 1e-14 * on_diagonal

    def steps(self, pushes: Floats) -> Floats:
        """The step that each column calls for."""
        white = self._whiten @ pushes
        return self._whiten.T @ (white - self._border @ np.linalg.solve(self._core, self._border.T @ white))

    def exact_step(self, push: Floats, pull: Floats, close: float) -> tuple[Floats, Floats, float]:
        """The step, the shared rows' duals and the curvature along it, where each row is moved by `pull`.

        Woodbury's identity is applied again to its residual, where riskless bets cost it digits.
        """
        white, amounts = self._whiten @ push, np.zeros(len(self._corner))
        wanted = np.concatenate([amounts[len(pull) :], pull])
        miss = white @ self._border + wanted
        for _ in range(3):
            more = np.linalg.solve(self._core, miss)
            white, amounts = white - self._border @ more, amounts + more
            miss = white @ self._border - self._corner * amounts + wanted
            if np.abs(miss).max() < close:
                break
        curvature = float(white @ white + amounts**2 @ self._corner)
        return self._whiten.T @ white, amounts[-len(pull) :], curvature


def _inverse_root(means: Floats, diagonal: Floats, squares: Floats, *barriers: Floats) -> Floats:
    """L⁻¹ for each event's block LLᵀ: its bets' second moments, less the products of their means."""
    for barrier in barriers:
        squares += barrier
    own = np.einsum("mii->mi", squares)
    own += diagonal[..., 0] + 1e-13 * own
    squares -= means @ means.mT
    return np.asarray(np.linalg.inv(np.linalg.cholesky(squares)), dtype=float)
