"""Newton's method, projected onto each stake's bounds (Bertsekas, 1982).

Where it is soon plain which bets are unstaked or at their caps, this takes a few steps. It has no safeguards:
an answer is given only if it meets the conditions for the best stakes.
"""

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.progress import steps
from railbird.staking.solver.goal import FIRST_RISK_DUAL, Curvature, Goal, Slopes

MOST_STEPS = 10
# The curvature that holds a stake at its bound; and that of one which is leaving it, since the last runner of
# a book completes a riskless mix, along which a step would have no end.
HELD_FAST, LEAVING = 1e12, 0.3
# The share of the cash that one step may spend. The logarithm is far from its model near 0.
REACH = 0.8
# Bets that would each alone take this many bankrolls between them leave next to no cash.
TOO_BOLD = 2.5
# Each step squares the error, so one this short, and this small a share of each stake, leaves nothing.
LAST_STEP, LAST_SHARE = 1e-5, 1e-3


def projected_search(goal: Goal) -> Floats | None:
    problem, outlay, most = goal.problem, goal.problem.outlay, goal.problem.most
    if problem.budget > REACH and outlay @ problem.guess > TOO_BOLD:
        return None
    x, budget = problem.guess, min(problem.budget, REACH)
    budget_dual, risk_dual = 0.0, FIRST_RISK_DUAL * goal.limited
    for _ in steps(range(MOST_STEPS), "Sizing the stakes"):
        x, spent = _within(budget, x, outlay, most)
        slopes = Slopes(goal, x, wealth := goal.wealth(x), risk_dual)
        slope, empty, full = slopes.of_goal - budget_dual * outlay, x <= 0, x >= most
        free = ~np.where(slope > 0, full, empty)
        pushes = (np.array([slopes.of_goal + risk_dual * slopes.of_risk, outlay, slopes.of_risk]) * free).T
        moves = Curvature(
            slopes, diagonal=np.where(free, LEAVING * (empty | full), HELD_FAST), least=1e-7
        ).steps(pushes)
        budget = min(problem.budget, spent + REACH * (1 - spent))
        duals = _duals((moves.T @ pushes).tolist(), budget - spent, -wealth.risk if goal.limited else np.inf)
        step = moves @ (1, -duals[0], -duals[1]) * free
        moved = (
            np.abs(step).max(),
            abs(duals[0] - budget_dual),
            abs(duals[1] - risk_dual) * problem.scale**0.5,
        )
        x, (budget_dual, risk_dual) = np.minimum(np.maximum(x + step, 0), most), duals
        if max(moved) < LAST_STEP and (np.abs(step) <= LAST_SHARE * x + 1e-11).all():
            bound = (budget_dual and budget < problem.budget) or (goal.limited and wealth.risk > 1e-6)
            if not bound and abs(step @ slope) < 1e-9:
                return _within(budget, x, outlay, most)[0]
    return None


def _within(budget: float, x: Floats, outlay: Floats, most: Floats) -> tuple[Floats, float]:
    """The stakes, cut to the budget, and their outlay. Those at their caps are spared if they can be."""
    if (spent := float(outlay @ x)) <= budget:
        return x, spent
    loose = x * (x < most)
    cut = loose if outlay @ loose > spent - budget else x
    return x - cut * ((spent - budget) / float(outlay @ cut)), budget


def _duals(effects: list[list[float]], cash: float, room: float) -> tuple[float, float]:
    """The least duals that keep a step within the `cash` and the `room` for risk.

    `effects` has what the step does to the two limits, and what a unit of each dual takes off that.
    """
    (_, spending, risking), (_, own, cross), (_, _, own_risk) = effects
    over, risky = spending - cash, risking - room
    alone, risk_alone = max(over, 0) / (own + 1e-12), max(risky, 0) / (own_risk + 1e-18)
    if risky <= alone * cross:
        return alone, 0.0
    if over <= risk_alone * cross:
        return 0.0, risk_alone
    shared = max(own * own_risk - cross**2, 1e-30)
    return max(over * own_risk - risky * cross, 0) / shared, max(risky * own - over * cross, 0) / shared
