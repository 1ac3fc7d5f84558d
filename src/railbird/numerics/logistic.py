"""The logistic function. scipy has it too, but its import would add a tenth to the time of a small job."""

import numpy as np

from railbird.numerics.arrays import Floats


def expit(logits: Floats | float) -> Floats:
    """The chances that have these log-odds.

    >>> expit(np.array([-800.0, 0.0, 800.0]))
    array([0. , 0.5, 1. ])
    """
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))
