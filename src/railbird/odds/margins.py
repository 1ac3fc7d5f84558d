"""Fair chances from prices that hold a margin.

Every method bends the implied chances q = 1/odds along a one-parameter family, until a market's chances
sum to its number of winners. Each family rises with its parameter x and stays within [0, 1], so one solver
serves them all, for books over and under 100% alike.
"""

from collections.abc import Callable

import numpy as np

from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.roots import rising_roots
from railbird.options.commands import USUAL_MARGIN_METHOD, MarginMethod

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
    odds: Floats, market: Ints, *, method: MarginMethod = USUAL_MARGIN_METHOD, winners: float | Floats = 1.0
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

    def excess(x: Floats) -> tuple[Floats, Floats]:
        chance, slope = (np.bincount(market, each) for each in _FAMILIES[method](implied, book, x[market]))
        return np.where(
            contested & (np.abs(chance - total) > 1e-13 * size), chance - total, 0.0
        ), slope.astype(float)

    reach = np.full(len(size), 40.0)
    x = rising_roots(excess, 0 * reach, -reach, reach, last_step=1e-9)
    return np.where(contested[market], _FAMILIES[method](implied, book, x[market])[0], 1.0)
