"""The published score: the mode of a bettor's insight under a normal prior centred on 0."""

import math
from typing import NamedTuple

import numpy as np

from railbird.bettors.records import Records
from railbird.numerics.arrays import Floats
from railbird.numerics.roots import rising_roots

# The article's prose says 1, but its penalty θ² and all its printed values use this.
PUBLISHED_SD = math.sqrt(0.5)
# No record within the limits on odds and bets has its mode further out.
FURTHEST = 100.0


class Peaks(NamedTuple):
    """Each bettor's posterior mode, and the log-likelihood's curvature there and its gain over no insight."""

    mode: Floats
    information: Floats
    log_ratio: Floats


def find_peaks(records: Records, prior_sd: float = PUBLISHED_SD) -> Peaks:
    """The θ that maximises log-likelihood - θ² / (2 · prior_sd²), for every bettor.

    >>> import polars as pl
    >>> from railbird.bettors.records import add_up
    >>> bob, _ = add_up(pl.DataFrame({"bettor": 0, "odds": 2.0, "bets": 3, "wins": 3}), 1)
    >>> find_peaks(bob).mode.round(4)
    array([0.5491])
    """
    return Peaks(*records.by_block(lambda block: _peaks(block, prior_sd**2)))


def _peaks(records: Records, variance: float) -> Peaks:
    information = records.information(0.0)
    start = (records.wins - records.expected_wins(0.0)) / (information + 1 / variance)

    def descent(insight: Floats) -> tuple[Floats, Floats]:
        nonlocal information
        slope, information = records.slope_and_information(insight)
        return insight / variance - slope, 1 / variance + information

    # The likelihood's slope lies between -losses and wins, which brackets the root.
    low = np.maximum((records.wins - records.bets) * variance, -FURTHEST)
    high = np.minimum(records.wins * variance, FURTHEST)
    mode = rising_roots(descent, start, low, high, last_step=1e-5)
    return Peaks(mode, information, records.log_likelihood_ratio(mode))
