"""Who wins and who is placed together, under the law of finishing order.

Where the place chances are someone's own, the law is tilted to have them: each runner gets a weight that
multiplies the chance of every outcome in which it is placed. Of all the laws with those chances this is the
nearest in relative entropy, and Newton's method finds the weights.
"""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from railbird.errors import SolverError
from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.odds.finishing import place_strengths, usual_law

TOLERANCE = 1e-11
# Chances of exactly 0 or 1 are reached only in the limit, which leaves outcomes about this likely.
NEGLIGIBLE = 1e-10
# Every outcome starts with some chance, so that the tilt can reach any place chances that are possible.
LEAST_CHANCE = 1e-7


def count_placings(winners: int, followed: int, places: int) -> int:
    """An upper bound on the number of outcomes."""
    return winners * sum(comb(followed, size) for size in range(min(places, followed + 1)))


def placings(win: Floats, followed: Ints, p_place: Floats, places: int) -> tuple[Floats, Ints, Flags]:
    """Each outcome's chance, its winner, and which of the followed runners take a minor place.

    `win` sums to 1, and ends with the rest of the field. `followed` are positions in it, with `p_place`.
    """
    sets, law = _sets(len(followed), places - 1)[0], _minor_places(win, followed, places - 1)
    wanted = np.clip(p_place - win[followed], 0, 1 - win[followed])
    wanted *= min(1, (places - 1) / max(wanted.sum(), NEGLIGIBLE))
    tilt = np.zeros(len(followed))
    for _ in range(200):
        score = sets @ tilt
        given_winner = law * np.exp(score - score.max())
        given_winner /= given_winner.sum(1, keepdims=True)
        means = given_winner @ sets
        miss = wanted - win @ means
        if np.abs(miss).max() < TOLERANCE:
            winner, which = np.nonzero((given_winner > NEGLIGIBLE) & (win[:, None] > 0))
            chance = win[winner] * given_winner[winner, which]
            return chance / chance.sum(), winner, sets[which] > 0
        covariance = (sets.T * (win @ given_winner)) @ sets - (means.T * win) @ means
        step = np.linalg.solve(covariance + 1e-13 * np.eye(len(miss)), miss)
        tilt += step / max(1, np.abs(step).max() / 1.5)
    raise SolverError("No law of the placings matches the win and place chances.")


def _minor_places(win: Floats, followed: Ints, room: int) -> Floats:
    """Winners × sets: the chance that just these of the followed runners take the `room` minor places.

    The other runners are a pool of equals, among whom the rest of the field is at least `room` + 1.
    """
    sets, members, without = _sets(len(followed), room)
    rest = max(room + 1, win[-1] * (len(win) - 1) / max(1 - win[-1], 0.01))
    field, count = np.maximum(np.append(win[:-1], win[-1] / rest), LEAST_CHANCE), np.ones(len(win))
    count[-1], count[followed] = rest, 0
    left = np.maximum(count - np.eye(len(win)), 0)
    free = 1 - (np.arange(len(win))[:, None] == followed)
    law = np.tile(1.0 * (sets.sum(1) == 0), (len(win), 1))
    strengths = place_strengths(field, len(win) - 1 + rest * (win[-1] > 0), usual_law())
    for drawn in range(room):
        strength = strengths[min(drawn, 1)]
        own, pool = free * strength[followed], (left @ strength)[:, None]
        gone = (drawn - sets.sum(1)).clip(0) * (left @ strength**2)[:, None] / pool**2
        pool = pool * np.maximum(1 - gone, LEAST_CHANCE)
        share = law / (own @ (1 - sets.T) + pool)
        law = share * pool + (share[:, without] * own[:, members] * (members >= 0)).sum(2)
    return law


@cache
def _sets(runners: int, room: int) -> tuple[Floats, Ints, Ints]:
    """Every set of at most `room` runners as 0s and 1s; its members; and the set without each of them."""
    chosen = [c for size in range(min(room, runners) + 1) for c in combinations(range(runners), size)]
    row = {each: at for at, each in enumerate(chosen)}
    members, without = np.full((2, len(chosen), room), -1)
    for each, at in row.items():
        members[at, : len(each)] = each
        without[at, : len(each)] = [row[each[:k] + each[k + 1 :]] for k in range(len(each))]
    return 1.0 * (members[..., None] == np.arange(runners)).any(1), members, without
