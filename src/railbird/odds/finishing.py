"""The law of finishing order.

The winner is drawn in proportion to the win chances, the second from the rest in proportion to a strength,
and every later place likewise with another. With z the log of a runner's chance over an equal share, a
strength is exp(slope · z + bend · z²). Harville (1973) has slopes of 1, and Benter (1994) lower ones.
"""

import json
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from railbird.numerics.arrays import Floats, Ints


class Law(NamedTuple):
    second_slope: float
    second_bend: float
    later_slope: float
    later_bend: float


HARVILLE, BENTER = Law(1.0, 0.0, 1.0, 0.0), Law(0.81, 0.0, 0.65, 0.0)
# Beyond these values of z, where few runners are, the bend gives way to a straight line.
_BENT = (-4, 2)
# A runner with no chance still has to finish somewhere once the others have.
_LEAST_CHANCE = 1e-18
# Runners worked on at once, which keeps the arrays in the processor's cache.
_BLOCK = 2000


@cache
def fitted() -> dict[str, Any]:
    """What `python -m benchmarks.refit` found of finishing order and exotic pools."""
    found: dict[str, Any] = json.loads(files(__package__).joinpath("fitted.json").read_bytes())
    return found


def usual_law() -> Law:
    return Law(*fitted()["law"])


def law_terms(win: Floats, runners: Floats | float) -> Floats:
    """Each runner's z and z², on a last axis."""
    z = np.log(np.maximum(win, _LEAST_CHANCE) * runners)
    inner = z.clip(*_BENT)
    return np.stack([z, inner * (2 * z - inner)], axis=-1)


def place_strengths(win: Floats, runners: Floats | float, law: ArrayLike) -> Floats:
    """The strengths for second and later places, on a first axis, by one law or one a runner."""
    weights, terms = np.asarray(law, float), law_terms(win, runners)
    logs = [np.sum(terms * weights[..., at : at + 2], axis=-1) for at in (0, 2)]
    return np.maximum(np.exp(logs), _LEAST_CHANCE)


def place_chances(win: Floats, market: Ints, places: int | Ints, law: ArrayLike) -> Floats:
    """Each runner's chance of finishing within `places`, which is one number or one for each row.

    `market` numbers the races from 0, in any row order, and each race's win chances sum to 1.
    There is one `Law`, or one for each row.

    >>> place_chances(np.array([0.4, 0.25, 0.2, 0.1, 0.05]), np.zeros(5, int), 3, HARVILLE).round(3)
    array([0.892, 0.774, 0.698, 0.415, 0.221])
    """
    size = np.bincount(market)
    paid = np.zeros(len(size), int)
    paid[market] = places
    order, start = np.argsort(market, kind="stable"), np.cumsum(size) - size

    chance = np.where(paid[market] > 0, 1.0, 0.0)
    strengths = place_strengths(win, size[market].astype(float), law)
    contested = (paid > 0) & (paid < size)
    for runners, within in set(zip(size[contested].tolist(), paid[contested].tolist(), strict=True)):
        races = np.flatnonzero((size == runners) & (paid == within))
        for block in np.array_split(races, min(len(races), 1 + len(races) * runners // _BLOCK)):
            rows = order[start[block] + np.arange(runners)[:, None]]
            chance[rows] = _within(np.maximum(win[rows], _LEAST_CHANCE), within, strengths[:, rows])
    return np.minimum(chance, 1)


def _within(win: Floats, places: int, strengths: Floats) -> Floats:
    """Place chances for races of one size, as runners by races."""
    if places == 1:
        return win
    others = 1 - np.eye(len(win))
    # The chance that a wins and b is second factors as first[a] * second[b].
    second = strengths[0]
    first = win / (others @ second)
    top_two: Floats = win + second * (others @ first)
    if places == 2:
        return top_two
    return top_two + _behind_the_first_two(first, second, strengths[1], places - 2)


def _behind_the_first_two(first: Floats, second: Floats, rate: Floats, places: int) -> Floats:
    """The chance of taking one of the `places` places that follow the first two.

    Drawing in proportion to `rate` is a race of exponential finishing times. So the chance is an integral,
    over the time t at which a runner finishes, of the chance that one rival won, one was second, and fewer
    than `places` more are home by t. That is read from the coefficients of the product over rivals of

        still_running(t) + home(t)·z + first·A + second·B

    which costs runners × places, where listing the finishing orders would cost runners ^ places.
    """
    rate = rate / rate.sum(axis=0)
    # The trapezoid rule in u, with t = exp(u - exp(-u)), converges doubly exponentially at both ends.
    step = min(0.3, 0.5 / np.sqrt(places))
    u = np.arange(-3.3, np.log((30 + 3 * places) / rate.min()) + step, step)
    time = np.exp(u - np.exp(-u))
    dt = step * time * (1 + np.exp(-u))
    running = np.exp(-rate[..., None] * time)

    def with_rival(product: Floats, rival: int) -> Floats:
        """One more factor. The axes are the powers of A, B and z, then the race and the time."""
        grown: Floats = product * running[rival]
        grown[:, :, 1:] += product[:, :, :-1] * (1 - running[rival])
        grown[1] += product[0] * first[rival, :, None]
        grown[:, 1] += product[:, 0] * second[rival, :, None]
        return grown

    one, any_count = np.zeros((2, 2, 2, places, *running.shape[1:]))
    one[0, 0, 0] = any_count[0, 0] = 1
    before = accumulate(range(len(rate) - 1), with_rival, initial=one)
    after = [*accumulate(range(len(rate) - 1, 0, -1), with_rival, initial=any_count)][::-1]
    # Pairing each power with its complement picks out the top coefficient of the two halves' product.
    room = [np.einsum("abzrt,abzrt->rt", b, a[::-1, ::-1, ::-1]) for b, a in zip(before, after, strict=True)]
    chance: Floats = rate * ((running * room) @ dt)
    return chance
