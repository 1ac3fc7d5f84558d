"""One quantile of many beta distributions, for the price of one evaluation of each distribution function."""

import numpy as np
from scipy.special import betainc, betaincinv, betaln, expit, ndtri

from railbird.arrays import Floats

# A step this short, in standard deviations, leaves an error near its sixth power.
SHORT_STEP = 0.02
# Beyond this the log density cancels to too few digits to steer by.
LARGEST_SHAPE = 1e6
# Keeps the arrays in the processor's cache.
BLOCK = 16_384


def beta_quantile(a: Floats, b: Floats, share: float) -> Floats:
    """The x with I_x(a, b) = share, for one-dimensional a and b.

    A close guess is corrected by one step of fifth order. The few guesses that were not close go to scipy's
    general search, which takes several times as long.

    >>> beta_quantile(np.array([1.0, 13.0]), np.array([1.0, 17.0]), 1 / 6).round(8)
    array([0.16666667, 0.3457435 ])
    """
    x = np.empty(len(a))
    with np.errstate(all="ignore"):
        for start in range(0, len(a), BLOCK):
            block = slice(start, start + BLOCK)
            x[block] = _corrected(_guess(a[block], b[block], share), a[block], b[block], share)
    far = np.isnan(x)
    x[far] = betaincinv(a[far], b[far], share)
    return x


def _guess(a: Floats, b: Floats, share: float) -> Floats:
    """The quantile's logit, by Abramowitz and Stegun's 26.5.22."""
    z = -ndtri(share)
    shape, over_a, over_b = (z * z - 3) / 6, 1 / (2 * a - 1), 1 / (2 * b - 1)
    h = 2 / (over_a + over_b)
    w = z * np.sqrt(h + shape) / h - (over_b - over_a) * (shape + 5 / 6 - 2 / (3 * h))
    logit: Floats = np.log(a / b) - 2 * w
    return logit


def _corrected(logit: Floats, a: Floats, b: Floats, share: float) -> Floats:
    """Invert the Taylor series of the distribution function about this logit. NaN where that is too far."""
    x, n = expit(logit), a + b
    density = np.exp(n * np.log(x) - b * logit - betaln(a, b))
    newton = (share - betainc(a, b, x)) / density
    # The first four derivatives of the log density in the logit.
    v = x * (1 - x)
    g1, g2 = a - n * x, -n * v
    g3, g4 = g2 * (1 - 2 * x), g2 * (1 - 6 * v)
    square = g1 * g1
    third = 2 * square - g2
    fourth = g1 * (7 * g2 - 6 * square) - g3
    fifth = square * (24 * square - 46 * g2) + 11 * g1 * g3 + 7 * g2 * g2 - g4
    step = newton * (
        1 + newton * (-g1 / 2 + newton * (third / 6 + newton * (fourth / 24 + newton * fifth / 120)))
    )
    close = (newton * newton * (1 + square - g2) < SHORT_STEP**2) & (n < LARGEST_SHAPE)
    return np.where(close, expit(logit + step), np.nan)
