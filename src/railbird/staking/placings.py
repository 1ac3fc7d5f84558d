"""A joint law for who wins and who is placed, from each runner's two chances alone.

Of all the laws with those chances this is the one of greatest entropy. Given the winner, a set S of
the followed runners takes minor places with a chance proportional to Π a_i / j!, where j places are
left for the rest of the field. Newton's method finds the weights a_i.
"""

from functools import cache
from itertools import combinations
from math import comb, factorial

import numpy as np

from railbird.errors import SolverError
from railbird.numerics.arrays import Flags, Floats, Ints

TOLERANCE = 1e-11
# Chances of exactly 0 or 1 are reached only in the limit, which leaves outcomes about this likely.
NEGLIGIBLE = 1e-10


def count_placings(winners: int, followed: int, places: int) -> int:
    """An upper bound on the number of outcomes."""
    return winners * sum(comb(followed, size) for size in range(min(places, followed + 1)))


def placings(win: Floats, followed: Ints, p_place: Floats, places: int) -> tuple[Floats, Ints, Flags]:
    """Each outcome's chance, its winner, and which of the followed runners take a minor place.

    `win` sums to 1. `followed` are positions in it, and `p_place` are their chances.
    """
    sets, base = _minor_places(len(followed), places - 1)
    wanted = np.clip(p_place - win[followed], 0, 1 - win[followed])
    wanted *= min(1, (places - 1) / max(wanted.sum(), NEGLIGIBLE))
    allowed = np.tile(base, (len(win), 1))
    allowed[followed] *= 1 - sets.T

    spare = max(places - 1 - wanted.sum(), 0.1)
    strength = np.log((wanted + TOLERANCE) / (1 - win[followed] - wanted + 0.1) / spare)
    for _ in range(200):
        score = sets @ strength
        given_winner = allowed * np.exp(score - score.max())
        given_winner /= given_winner.sum(1, keepdims=True)
        means = given_winner @ sets
        miss = wanted - win @ means
        if np.abs(miss).max() < TOLERANCE:
            winner, which = np.nonzero((given_winner > NEGLIGIBLE) & (win[:, None] > 0))
            chance = win[winner] * given_winner[winner, which]
            return chance / chance.sum(), winner, sets[which] > 0
        covariance = (sets.T * (win @ given_winner)) @ sets - (means.T * win) @ means
        step = np.linalg.solve(covariance + 1e-13 * np.eye(len(miss)), miss)
        strength += step / max(1, np.abs(step).max() / 1.5)
    raise SolverError("No law of the placings matches the win and place chances.")


@cache
def _minor_places(runners: int, room: int) -> tuple[Floats, Floats]:
    """Every set of at most `room` runners as a row of 0s and 1s, and its 1 / j!."""
    chosen = [c for size in range(min(room, runners) + 1) for c in combinations(range(runners), size)]
    sets = np.zeros((len(chosen), runners))
    for row, members in zip(sets, chosen, strict=True):
        row[list(members)] = 1
    return sets, np.array([1 / factorial(room - len(members)) for members in chosen])
