"""The growth-optimal stakes, by a primal-dual interior-point method with Mehrotra's corrector.

Every limit has a slack and a price, whose product is driven to 0. They come in this order:

    the markets' own limits | each outcome's loss | each outcome's win | the budget | the loss limit

Commission puts a kink where an outcome's profit is 0, and the best stakes often sit on it. So that
profit is split into a win and a loss, whose prices say what share of the commission applies. The
Hessian is a block for each market plus a term of rank one for each node of the integral, so a step
takes time in proportion to the number of markets.
"""

from typing import NamedTuple

import numpy as np

from railbird.arrays import Floats
from railbird.errors import SolverError
from railbird.staking.blocks import Blocks
from railbird.staking.markets import after_commission
from railbird.staking.problem import Problem
from railbird.staking.wealth import Wealth

MAX_STEPS = 200
# Among equally good stakes, as in a fair book, this cost on each picks the smallest.
TIE_BREAK = 1e-8
# Curvature lent to riskless combinations of bets, which have none. It alters steps, not the answer.
RIDGE = 1e-8


class Point(NamedTuple):
    """A position, or a move."""

    x: Floats
    slack: Floats
    price: Floats


def optimum(problem: Problem, aversion: float | None, *, safest: bool = False) -> Floats:
    """The x that grows fastest within the loss limit, or with `safest` the x of least risk."""
    search = _Search(problem, aversion, safest)
    point, wealth = search.start()
    for _ in range(MAX_STEPS):
        newton = _Newton(search, point, wealth)
        products = point.slack * point.price
        direct = newton.move(-products)
        length = min(1, _room(point, direct))
        gap = products.mean()
        error = newton.error(direct)
        if max(gap, error) < search.tolerance and np.abs(direct.x).max() < 1e-5:
            return _finish(point, direct)
        target = max(
            gap * (1 - length) ** 2 * max(1 - length, 0.1),
            min(gap, 0.01 * error / len(products)),
            0.01 * search.tolerance,
        )
        move = newton.move(target - products - length * direct.slack * direct.price)
        point, wealth = search.advance(point, move, newton)
    raise SolverError(f"The stakes did not converge in {MAX_STEPS} steps.")


def _room(point: Point, move: Point) -> float:
    """How far the move can go before a slack or a price reaches 0."""
    return -1 / float(min((move.slack / point.slack).min(), (move.price / point.price).min(), -1e-9))


def _finish(point: Point, direct: Point) -> Floats:
    """Take the last step whole. A stake that it still cuts by a third is on its way to exactly 0."""
    x = point.x + direct.x * min(1, -1 / min((direct.slack / point.slack).min(), -1e-9))
    return np.where(direct.x < -point.x / 3, 0.0, x)


class _Search:
    """What stays the same from step to step."""

    def __init__(self, problem: Problem, aversion: float | None, safest: bool) -> None:
        self.problem, self.aversion, self.safest = problem, aversion, safest
        self.limited = bool(aversion) and not safest
        self.payoff_t, self.limits_t = problem.payoff.T, problem.limits.T
        self.cost = TIE_BREAK * (problem.bet >= 0)
        self.tolerance = min(max(1e-8 * problem.scale, 1e-18), 1e-10)
        own, kinks = len(problem.bounds), len(problem.held) if problem.commission else 0
        self.own, self.loss = slice(own), slice(own, own + kinks)
        self.win, self.shared = slice(own + kinks, own + 2 * kinks), slice(own + 2 * kinks, None)

    def wealth(self, x: Floats) -> Wealth:
        problem = self.problem
        profit = after_commission(problem.held + problem.payoff @ x, problem.commission)
        return Wealth(problem.outcomes, profit, self.aversion)

    def start(self) -> tuple[Point, Wealth]:
        problem, x = self.problem, self.problem.inside
        gap = 0.025 * problem.scale
        slacks = [problem.bounds - problem.limits @ x]
        if problem.commission:
            # The slacks differ by the profit, and their prices sum to the same constant in every outcome.
            profit = problem.held + problem.payoff @ x
            blur = gap / (problem.commission * problem.outcomes.chance.mean())
            size = np.hypot(profit, 2 * blur)
            slacks += [blur + (size - profit) / 2, blur + (size + profit) / 2]
        slacks.append(np.array([problem.budget - problem.outlay @ x, gap / 0.7][: 1 + self.limited]))
        slack = np.concatenate(slacks)
        return Point(x, slack, gap / slack), self.wealth(x)

    def weights(self, wealth: Wealth, price: Floats) -> Floats:
        """The nodes' weights in the slope of the Lagrangian."""
        if self.limited:
            weights: Floats = wealth.growth_weights + price[-1] * wealth.safety_weights
            return weights
        return wealth.safety_weights if self.safest else wealth.growth_weights

    def advance(self, point: Point, move: Point, newton: "_Newton") -> tuple[Point, Wealth]:
        """Go most of the way to the nearest limit, or less where curvature outruns the model."""
        length = min(1, 0.995 * _room(point, move))
        change = newton.kept * (self.problem.payoff @ move.x)
        allowed = 3 * newton.curvature(move) + self.tolerance
        for _ in range(40):
            x = point.x + length * move.x
            wealth = self.wealth(x)
            worth = wealth.tilted @ self.weights(wealth, point.price)
            if (newton.worth - worth) @ change <= allowed:
                break
            length *= 0.6
        return Point(x, point.slack + length * move.slack, point.price + length * move.price), wealth


class _Newton:
    """The optimality conditions, linearised at one point."""

    def __init__(self, search: _Search, point: Point, wealth: Wealth) -> None:
        self.search, self.point = search, point
        problem, (x, slack, price) = search.problem, point
        weights = search.weights(wealth, price)
        self.worth = wealth.tilted @ weights  # of a little more profit in each outcome
        self.stiffness = price / slack
        bend = weights * wealth.t
        curvature = wealth.tilted @ bend
        tilted = wealth.tilted
        self.kept: Floats | float = 1.0
        if problem.commission:
            rate = problem.commission / (price[search.loss] + price[search.win])
            self.kept = 1 - rate * price[search.loss]
            self.kink = 1 / (1 / self.stiffness[search.loss] + 1 / self.stiffness[search.win])
            self.charge = rate * self.worth
            curvature = curvature * self.kept**2 + self.charge * self.kink
            tilted = tilted * self.kept[:, None]
        means = search.payoff_t @ tilted
        shared = [problem.outlay[:, None]]
        self.excess = np.zeros(1 + search.limited)
        if search.limited:
            shared.append(-(means @ wealth.safety_weights)[:, None])
            self.excess[1] = wealth.risk + slack[-1]
        self.slope = means @ weights - search.cost - search.limits_t @ price[search.own]
        self.slope -= price[search.shared.start] * problem.outlay

        means *= np.sqrt(bend)
        self.inverse = Blocks(
            [
                _inverse(second + barrier, mean)
                for second, barrier, mean in zip(
                    problem.payoff.gram(curvature),
                    problem.limits.gram(self.stiffness[search.own]),
                    problem.payoff.by_column(means),
                    strict=True,
                )
            ]
        )
        # Woodbury's identity, with the shared limits as further columns.
        self.border = np.concatenate([means, *shared], axis=1)
        self.solved = self.inverse @ self.border
        self.core = self.border.T @ self.solved
        diagonal = np.einsum("ii->i", self.core)
        diagonal *= 1 + 1e-14
        diagonal[: len(bend)] += 1
        diagonal[len(bend) :] += 1 / self.stiffness[search.shared]

    def move(self, change: Floats) -> Point:
        """The move that meets the other conditions and changes each slack × price by this much."""
        search, problem, (_, slack, price) = self.search, self.search.problem, self.point
        own, loss, win, shared = search.own, search.loss, search.win, search.shared
        ease = change / price
        push = self.slope - search.limits_t @ (change[own] / slack[own])
        if problem.commission:
            offset = self.kink * (ease[loss] - ease[win])
            push -= search.payoff_t @ (self.charge * offset)
        right = push @ self.solved
        right[-len(self.excess) :] += ease[shared] + self.excess
        amounts = np.linalg.solve(self.core, right)
        x = self.inverse @ (push - self.border @ amounts)

        d_slack, d_price = np.empty_like(slack), np.empty_like(price)
        d_slack[own] = -(problem.limits @ x)
        d_price[own] = (change[own] - price[own] * d_slack[own]) / slack[own]
        d_price[shared] = amounts[-len(self.excess) :]
        if problem.commission:
            d_price[loss] = self.kink * (problem.payoff @ x) + offset
            d_price[win] = -d_price[loss]
        rest = slice(own.stop, None)
        d_slack[rest] = ease[rest] - d_price[rest] / self.stiffness[rest]
        d_slack[shared.start] = -problem.outlay @ x
        self.push = push
        return Point(x, d_slack, d_price)

    def curvature(self, move: Point) -> float:
        k = len(self.excess)
        rows = move.x @ self.border[:, -k:]
        return abs(float(move.x @ self.push - rows @ move.price[-k:])) + float(rows**2 @ self.stiffness[-k:])

    def error(self, move: Point) -> float:
        return abs(float(move.x @ self.slope)) + abs(self.excess[-1]) * min(1, self.point.price[-1])


def _inverse(second: Floats, means: Floats) -> Floats:
    """Invert each market's block: its bets' second moments, less the products of their means."""
    diagonal = np.einsum("mii->mi", second)
    diagonal += RIDGE + 1e-14 * diagonal
    inverse: Floats = np.linalg.inv(second - means @ means.mT)
    return inverse
