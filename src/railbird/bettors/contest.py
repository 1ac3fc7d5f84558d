"""Who is better than whom.

Posteriors are taken as independent. They share their doubt about the field's level, which would cancel, so
these chances lean a little towards even.
"""

import numpy as np
from numpy.typing import NDArray

from railbird.bettors.posterior import Posteriors
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.threads import each

# Thresholds are this many sds apart near the surest leader, and further apart in step with their distance.
STEP = 0.15


def chances_best(posteriors: Posteriors) -> Floats:
    """Each bettor's chance of having the most insight. This uses up the blocks, to reuse their memory.

    The best of all falls between two thresholds with a chance that the product of everyone's distribution
    functions F gives. That chance is shared out in proportion to each bettor's rise in log F.
    """
    leader = posteriors.low.argmax()
    floor, scale = posteriors.low[leader], (posteriors.high[leader] - posteriors.low[leader]) / 4
    top = max(block.panels.edges[-1] for block in posteriors.blocks)
    thresholds = floor + scale * np.sinh(np.arange(-1.5, np.arcsinh((top - floor) / scale) + STEP, STEP))

    def log_below(at: int) -> tuple[Ints, NDArray[np.float32]]:
        block = blocks.pop(at)
        # Nearly every F is close to 1, where only 1 - F keeps its digits.
        less_above = block.panels.weights_below(thresholds) - block.panels.weights
        logs: NDArray[np.float32] = less_above.astype(np.float32) @ block.densities
        np.log1p(np.clip(logs, -1 + 1e-7, 0, out=logs), out=logs)
        return block.who, logs

    blocks = dict(enumerate(posteriors.blocks))
    posteriors.blocks.clear()
    logs = each(log_below, [*blocks], len(thresholds) * len(posteriors.mean))
    log_all = np.sum([log.sum(axis=1) for _, log in logs], axis=0, dtype=np.float64)
    rise = np.diff(log_all)
    worth = np.divide(np.diff(np.exp(log_all)), rise, out=np.zeros_like(rise), where=rise > 0)
    chances = np.empty_like(posteriors.mean)
    for who, log in logs:
        chances[who] = np.maximum(-np.diff(worth, prepend=0, append=0) @ log, 0)
    return chances / float(chances.sum())


def chances_better(posteriors: Posteriors, one: int) -> Floats:
    """The chance that one bettor has more insight than each of them."""
    own = posteriors.block_of(one)
    beaten = posteriors.chances_below(own.panels.points).T @ (own.panels.weights * own.densities[:, 0])
    # Two posteriors are compared on the points of the narrower, across which the wider is smooth.
    for rival in np.flatnonzero(posteriors.sd < posteriors.sd[one]).tolist():
        block = posteriors.block_of(rival)
        below = posteriors.chances_below(block.panels.points)[:, one]
        beaten[rival] = 1 - below @ (block.panels.weights * block.densities[:, 0])
    return np.clip(beaten, 0, 1)
