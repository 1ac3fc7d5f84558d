"""The slate solver against cvxpy, keeks and penaltyblog, and the simulator against plain numpy.

`python -m benchmarks.staking` prints the solvers in detail, and needs the bench group. All races are
simulated.
"""

import warnings
from functools import partial
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from keeks.multi_outcome import MultiOutcomeKellyCriterion
from penaltyblog.betting import multiple_kelly_criterion

import railbird
from benchmarks.harness import duration, multiple, print_table, seconds
from benchmarks.inputs import races
from railbird.options.groups import Policy
from railbird.staking.bets import Bets
from railbird.staking.sizing import size_bets

KELLY = Policy(kelly=1)


def solver(odds, chance):
    market = np.arange(len(odds)).repeat(odds.shape[1])
    return size_bets(Bets.of(market, odds.ravel(), chance.ravel()), KELLY, 1000).fractions


def from_table(odds, chance):
    market, selection = np.indices(odds.shape).reshape(2, -1)
    bets = {"market": market, "selection": selection, "odds": odds.ravel(), "probability": chance.ravel()}
    return railbird.size_slate(bets, kelly=1).table["fraction"].to_numpy()


def outcomes(odds, chance):
    """The chance of every joint outcome, and each bet's profit in it."""
    count, runners = odds.shape
    winners = np.indices([runners] * count).reshape(count, -1).T
    payoff = (winners[:, :, None] == np.arange(runners)) * odds - 1
    return chance[np.arange(count), winners].prod(1), payoff.reshape(len(winners), -1)


def with_cvxpy(odds, chance):
    joint, payoff = outcomes(odds, chance)
    stakes = cp.Variable(odds.size, nonneg=True)
    # With the outlay as a variable, each outcome involves only its winners.
    cash, returns = cp.Variable(nonneg=True), payoff + 1
    # Clarabel fails on this model unless the objective is scaled up and its steps are shortened.
    growth = len(joint) * joint @ cp.log(cash + returns @ stakes)
    cp.Problem(cp.Maximize(growth), [cash + cp.sum(stakes) == 1]).solve(cp.CLARABEL, max_step_fraction=0.8)
    return stakes.value


def with_keeks(odds, chance):
    return np.array(MultiOutcomeKellyCriterion(odds[0].tolist(), 1).evaluate(chance[0].tolist(), 1000))


def with_penaltyblog(odds, chance):
    return np.array(multiple_kelly_criterion(odds[0], chance[0]).stakes)


class Comparison(NamedTuple):
    slate: str
    peer: str
    # Mean seconds: the peer's, the solver's on arrays, and those of `size_slate` on a table.
    theirs: float
    solver: float
    whole: float
    # The most growth by which the peer beats Railbird.
    lead: float

    def row(self):
        times = map(duration, (self.theirs, self.solver, self.whole))
        speeds = multiple(self.theirs / self.solver), multiple(self.theirs / self.whole)
        return self.slate, self.peer, *times, *speeds, f"{self.lead:.0e}"


def compared(peer, slates, repeats):
    """The figures of a `Comparison`."""

    def mean_time(method, repeats):
        return np.mean([seconds(partial(method, *slate), repeats) for slate in slates])

    def recorded(odds, chance):
        answers.append((odds, chance, peer(odds, chance)))

    def lead(odds, chance, stakes):
        joint, payoff = outcomes(odds, chance)
        return joint @ (np.log1p(payoff @ stakes) - np.log1p(payoff @ solver(odds, chance)))

    answers = []
    theirs, ours, whole = mean_time(recorded, repeats), mean_time(solver, 3), mean_time(from_table, 3)
    return theirs, ours, whole, max(lead(*answer) for answer in answers)


def comparisons():
    rng = np.random.default_rng(0)
    yield Comparison("5 races of 8", "cvxpy", *compared(with_cvxpy, [races(rng, 5, 8)], 1))
    for runners in (3, 8, 14):
        slates = [races(rng, 1, runners) for _ in range(10)]
        for name, peer in (("keeks", with_keeks), ("penaltyblog", with_penaltyblog)):
            yield Comparison(f"One race of {runners}", name, *compared(peer, slates, 3))


def plain_simulation(fractions, paths=100_000, rounds=1000, block=10_000):
    """The figures of `simulate` for 55% at evens, from whole paths, in blocks that fit in memory."""
    rng = np.random.default_rng(0)
    parts = {name: [] for name in fractions}
    for _ in range(paths // block):
        won = rng.random((block, rounds)) < 0.55
        for name, f in fractions.items():
            if name == "flat":
                wealth = 1 + np.where(won, f, -f).cumsum(1)
                wealth[np.logical_or.accumulate(wealth < f, axis=1)] = 0
            else:
                wealth = np.where(won, 1 + f, 1 - f).cumprod(1)
            fall = (wealth / np.maximum.accumulate(wealth, axis=1).clip(1)).min(1)
            parts[name].append(np.column_stack([wealth[:, 19::20], wealth.min(1), fall]))
    return {
        name: np.quantile(np.vstack(part), [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
        for name, part in parts.items()
    }


def simulation_speed():
    """Seconds for 100,000 bankrolls over 1,000 bets in three strategies: Railbird's, and plain numpy's."""
    ours = partial(railbird.simulate, odds=2, probability=0.55, rounds=1000, paths=100_000)
    fractions = dict(ours().table.select("strategy", "fraction").rows())
    return seconds(ours, 2), seconds(partial(plain_simulation, fractions), 1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    times = ["Peer's time", "Solver", "size_slate", "Solver's speed", "size_slate's speed"]
    headings = ["Slate", "Peer", *times, "Peer's best gain in growth"]
    print_table("Full Kelly stakes", headings, (each.row() for each in comparisons()))
