"""Fair chances from prices that hold a margin.

Every method bends the implied chances q = 1/odds along a one-parameter family, until a market's chances
sum to its number of winners. Each family rises with its parameter x and stays within [0, 1], so one solver
serves them all, for books over and under 100% alike.
"""

from collections.abc import Callable
from enum import StrEnum

import numpy as np

from railbird.errors import SolverError
from railbird.numerics.arrays import Floats, Ints


class MarginMethod(StrEnum):
    PROPORTIONAL = "proportional"
    ADDITIVE = "additive"
    POWER = "power"
    ODDS_RATIO = "odds_ratio"
    SHIN = "shin"


# Chosen by log loss on real prices: see benchmarks/margins.py.
DEFAULT_METHOD = MarginMethod.ODDS_RATIO
# A tote rounds its prices down to a tenth, so a price of 1.0 stands for the middle of 1.0 to 1.1.
TOTE_FLOOR = 1.05

# From the implied chances, the book per winner and x, to the chances and their slopes in x.
Family = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]


def _proportional(q: Floats, book: Floats, x: Floats) -> tuple[Floats, Floats]:
    p = q / book * np.exp(x)
    return np.minimum(p, 1), p * (p < 1)


def _additive(q: Floats, book: Floats, x: Floats) -> tuple[Floats, Floats]:
    p = q + x
    return np.clip(p, 0, 1), np.where((p > 0) & (p < 1), 1.0, 0.0)


def _power(q: Floats, book: Floats, x: Floats) -> tuple[Floats, Floats]:
    log_p = np.log(q) * np.exp(-x)
    p = np.exp(log_p)
    return p, -p * log_p


def _odds_ratio(q: Floats, book: Floats, x: Floats) -> tuple[Floats, Floats]:
    p = q / (q + (1 - q) * np.exp(-x))
    return p, p * (1 - p)


def _shin(q: Floats, book: Floats, x: Floats) -> tuple[Floats, Floats]:
    """p solves p² + z·p(1 - p) = q² / book, where z = 1 - e^x is the insiders' share of the money."""
    z, square = -np.expm1(x), np.minimum(q * q / book, 1)
    root = np.sqrt(z * z + 4 * (1 - z) * square)
    # Two forms of one root of the quadratic, each used where it does not cancel.
    p = np.where(z > 0, 2 * square / (root + np.abs(z)), (root - z) / (2 * np.exp(x)))
    return np.minimum(p, 1), (1 - z) * p * (1 - p) / root


_FAMILIES: dict[MarginMethod, Family] = {
    MarginMethod.PROPORTIONAL: _proportional,
    MarginMethod.ADDITIVE: _additive,
    MarginMethod.POWER: _power,
    MarginMethod.ODDS_RATIO: _odds_ratio,
    MarginMethod.SHIN: _shin,
}


def remove_margin(
    odds: Floats, market: Ints, *, method: MarginMethod = DEFAULT_METHOD, winners: float | Floats = 1.0
) -> Floats:
    """Chances that sum to `winners` in each market.

    `market` numbers the markets from 0, in any row order. `winners` is one number, or one for each row.

    >>> remove_margin(np.array([4.2, 3.7, 1.95]), np.zeros(3, int), method=MarginMethod.SHIN).round(3)
    array([0.232, 0.264, 0.505])
    """
    implied = 1 / np.where(odds == 1, TOTE_FLOOR, odds)
    size = np.bincount(market)
    total = np.zeros(len(size))
    total[market] = winners
    contested = total < size
    book = np.bincount(market, implied)[market] / winners

    x, low, high = np.zeros(len(size)), np.full(len(size), -40.0), np.full(len(size), 40.0)
    for _ in range(200):
        chance, slope = _FAMILIES[method](implied, book, x[market])
        excess = np.bincount(market, chance) - total
        unsolved = contested & (np.abs(excess) > 1e-13 * size)
        if not unsolved.any():
            return np.where(contested[market], chance, 1.0)
        low, high = np.where(excess < 0, x, low), np.where(excess > 0, x, high)
        newton = x - excess / np.maximum(np.bincount(market, slope), 1e-100)
        # A Newton step that leaves the bracket becomes a bisection, so the search cannot cycle.
        x = np.where(unsolved, np.where((low < newton) & (newton < high), newton, (low + high) / 2), x)
    raise SolverError(f"The {method} method found no fair chances for these prices. Try another --method.")
