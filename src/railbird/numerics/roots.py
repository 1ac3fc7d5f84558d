"""Many one-dimensional roots at once."""

from collections.abc import Callable

import numpy as np

from railbird.errors import SolverError
from railbird.numerics.arrays import Floats

MOST_STEPS = 200


def rising_roots(
    value_and_slope: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    low: Floats,
    high: Floats,
    *,
    last_step: float,
) -> Floats:
    """Where each of many rising functions crosses 0, between `low` and `high`.

    A Newton step is taken only if it stays in the bracket and is at most half the step before the last.
    Otherwise the bracket is halved, so the search cannot cycle. It ends after a Newton step shorter than
    `last_step`, which leaves an error of about that length squared.

    >>> cube = lambda x: (x**3 - 8, 3 * x**2)
    >>> rising_roots(cube, np.array([9.0]), np.zeros(1), np.array([9.0]), last_step=1e-6).round(9)
    array([2.])
    """
    at = np.clip(start, low, high)
    last = before_last = 2 * (high - low)
    for _ in range(MOST_STEPS):
        value, slope = value_and_slope(at)
        step = value / np.maximum(slope, 1e-100)
        newton, length = at - step, np.abs(step)
        close = length <= last_step
        if (close | (high - low <= last_step**2)).all():
            return np.clip(newton, low, high)
        low, high = np.where(value < 0, at, low), np.where(value > 0, at, high)
        trusted = close | ((low < newton) & (newton < high) & (2 * length <= before_last))
        moved = np.where(trusted, newton, (low + high) / 2)
        at, last, before_last = moved, np.abs(moved - at), last
    raise SolverError("The search for a root did not converge.")
