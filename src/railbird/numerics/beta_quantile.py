"""One quantile of many beta distributions, with no search for each.

With s = √(1/a + 1/b) and w = a / (a + b), the quantile's logit is log(a / b) + s · Z(s, w). Z tends to the
normal quantile as the counts grow and is smooth throughout, so a few hundred exact values fix it, as a
Chebyshev series, for every a and b from 1 up.
"""

from contextlib import nullcontext
from functools import lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.special import betainccinv, betaincinv, expit

from railbird.numerics.arrays import Floats, one_blas_thread

DEGREE = 23
# The largest s, at a = b = 1.
WIDEST = np.sqrt(2)
# A series whose last terms are larger than this is not trusted. That happens only in the far tails.
TOLERANCE = 1e-10
# Keeps the arrays in the processor's cache.
BLOCK = 4096


def beta_quantile(a: Floats, b: Floats, share: float | Floats) -> Floats:
    """The x with I_x(a, b) = share, to nine digits. What the series does not cover goes to scipy's search.

    >>> beta_quantile(np.array([1.0, 13.0, 0.5]), np.array([1.0, 17.0, 1.0]), 1 / 6).round(8)
    array([0.16666667, 0.3457435 , 0.02777778])
    """
    if isinstance(share, np.ndarray):
        return np.asarray(betaincinv(a, b, share))
    series, x = _series(share), np.empty(len(a))
    with one_blas_thread if len(a) > BLOCK else nullcontext():
        for start in range(0, len(a), BLOCK):
            block = slice(start, start + BLOCK)
            x[block] = _summed(series, np.maximum(a[block], 1), np.maximum(b[block], 1))
    converged = max(np.abs(series[-2:]).max(), np.abs(series[:, -2:]).max()) < TOLERANCE
    beyond = (a < 1) | (b < 1) | (not converged)
    x[beyond] = betaincinv(a[beyond], b[beyond], share)
    return x


@lru_cache(maxsize=64)
def _series(share: float) -> Floats:
    """The coefficients of Z, by interpolation at Chebyshev points."""
    points = chebpts1(DEGREE + 1)
    s, w = WIDEST * (points[:, None] + 1) / 2, (points + 1) / 2
    a, b = 1 / (s * s * (1 - w)), 1 / (s * s * w)
    # x and 1 - x are each found directly, so that neither loses digits.
    z = np.log(betaincinv(a, b, share) / betainccinv(b, a, share) * b / a) / s
    from_values = np.linalg.inv(chebvander(points, DEGREE))
    series: Floats = from_values @ z @ from_values.T
    return series


def _summed(series: Floats, a: Floats, b: Floats) -> Floats:
    s, ratio = np.sqrt(1 / a + 1 / b), a / b
    along_s, along_w = (chebvander(2 * t - 1, DEGREE).T for t in (s / WIDEST, ratio / (1 + ratio)))
    x: Floats = expit(np.log(ratio) + s * np.einsum("ij,ij->j", series @ along_w, along_s))
    return x
