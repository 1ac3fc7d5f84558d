"""Every bettor's posterior, by quadrature.

Bettors whose posteriors are of like place and width share their quadrature points, so that the work for a
block of them is a few matrix products.
"""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from railbird.bettors.closing import Closing
from railbird.bettors.insight import Peaks
from railbird.bettors.prior import Prior
from railbird.bettors.records import Records
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.quadrature import Panels
from railbird.numerics.threads import each, spans

INTERVAL = np.array([0.025, 0.975])
# Panels go on until the log density under the outsiders' prior has fallen this far. Where ordinary bettors
# lie they go further, since those may outnumber outsiders by a million to one.
FALL = 13.0
FALL_AMONG_ORDINARY = 27.0
# The sds to each side over which an entry of the prior matters.
ENTRY_SDS = 5.0
# A panel spans at most this many sds, and at most this much insight: one bet can bend a posterior that fast.
PANEL_SDS = 3.5
WIDEST_PANEL = 2.0


class Block(NamedTuple):
    """Some bettors, and a column of densities for each. Keeping seven digits halves the memory."""

    who: Ints
    panels: Panels
    densities: NDArray[np.float32]


@dataclass(frozen=True)
class Posteriors:
    blocks: list[Block]
    mean: Floats
    sd: Floats
    # The central 95%.
    low: Floats
    high: Floats
    p_positive: Floats

    def block_of(self, one: int) -> Block:
        """A block that holds only this bettor."""
        who, panels, densities = next(block for block in self.blocks if one in block.who)
        return Block(who[who == one], panels, densities[:, who == one])

    def masses(self, one: int) -> tuple[Floats, Floats]:
        """Insights, and this bettor's chance of each."""
        _, panels, densities = self.block_of(one)
        mass = panels.weights * densities[:, 0]
        return panels.points, mass / mass.sum()

    def curve(self, one: int, points: int) -> tuple[Floats, Floats]:
        """Insights across this bettor's posterior, and its mean density around each."""
        _, panels, densities = self.block_of(one)
        margin = (self.high[one] - self.low[one]) / 2.5
        edges = np.linspace(self.low[one] - margin, self.high[one] + margin, points + 1)
        density = np.diff(panels.weights_below(edges) @ densities[:, 0]) / np.diff(edges)
        return (edges[1:] + edges[:-1]) / 2, np.maximum(density, 0)

    def chances_below(self, limits: Floats) -> Floats:
        """The chance that each bettor's insight is below each limit (rows)."""
        chances = np.empty((len(limits), len(self.mean)))
        for block in self.blocks:
            chances[:, block.who] = block.panels.weights_below(limits) @ block.densities
        return np.clip(chances, 0, 1)


def find_posteriors(
    records: Records, peaks: Peaks, prior: Prior, closing: Closing | None = None
) -> Posteriors:
    """The posteriors, given the peaks under the prior of the outsiders, which is the widest."""
    sd = (peaks.information + prior.outsider_sd**-2) ** -0.5
    low, high = _windows(peaks, prior)
    figures = np.empty((5, len(records)))

    def integrate(job: tuple[Ints, Panels]) -> Block:
        who, panels = job
        densities = _densities(records[who], panels, prior, closing and closing[who])
        figures[:, who] = _figures(panels, densities, origin=peaks.mode[who[0]])
        return Block(who, panels, densities.astype(np.float32))

    jobs = []
    for group in _alike(peaks.mode, sd):
        panels = _panels(
            low[group].min(), high[group].max(), sd[group].min(), prior, closing and closing[group]
        )
        jobs += [(group[span], panels) for span in spans(len(group))]
    return Posteriors(each(integrate, jobs, records.shares.size), *figures)


def _windows(peaks: Peaks, prior: Prior) -> tuple[Floats, Floats]:
    """The insights between which each posterior lies."""
    near, far = (_reach(peaks.information, prior.outsider_sd, fall) for fall in (FALL, FALL_AMONG_ORDINARY))
    lowest, highest = (prior.centre - ENTRY_SDS * prior.sd).min(), (prior.centre + ENTRY_SDS * prior.sd).max()
    return np.clip(lowest, peaks.mode - far, peaks.mode - near), np.clip(
        highest, peaks.mode + near, peaks.mode + far
    )


def _reach(information: Floats, prior_sd: float, fall: float) -> Floats:
    """A distance from the mode at which the log density has surely fallen this far.

    Information shrinks no faster than e^-d, so the fall at d is at least I·d² / (2 + d) + d² / (2·sd²).
    """
    reach = np.full_like(information, prior_sd * np.sqrt(2 * fall))
    for _ in range(4):
        reach = np.sqrt(fall / (information / (2 + reach) + 0.5 / prior_sd**2))
    return reach


def _alike(mode: Floats, sd: Floats) -> list[Ints]:
    """Groups of bettors whose sds are within a factor of 2 and whose modes are within a few sds."""
    octave = np.floor(np.log2(sd))
    kind = np.rint(mode / 2 ** (octave + 2)) * 256 + octave
    order = np.argsort(kind, stable=True)
    return np.split(order, np.flatnonzero(np.diff(kind[order])) + 1)


def _panels(low: float, high: float, sd: float, prior: Prior, closing: Closing | None) -> Panels:
    """Panels narrow enough for a likelihood of this sd, and for the prior and the closing prices."""
    centres, sds = prior.centre, prior.sd
    if closing and (narrowest := closing.variance.min() ** 0.5) < prior.outsider_sd:
        peaks = np.concatenate([closing.insight(book) for book in closing.books]).clip(low, high)
        steps = np.unique(np.rint(peaks / narrowest / 4)) * narrowest * 4
        centres, sds = np.append(centres, steps), np.append(sds, np.full(len(steps), narrowest))
    near = centres[:, None] + np.outer(sds * ENTRY_SDS, [-8, -4, -2, -1, 1, 2, 4, 8])
    marks = np.sort(np.concatenate([np.linspace(low, high, 32), near[(low < near) & (near < high)]]))
    distance = np.abs((marks[1:] + marks[:-1])[:, None] / 2 - centres)
    # Past an entry, panels widen gradually, so that none straddles it.
    scale = np.where(distance < ENTRY_SDS * sds, sds, distance).min(axis=1)
    narrowing = np.maximum(scale**-2 - prior.outsider_sd**-2, 0)
    width = np.minimum(PANEL_SDS * (sd**-2 + narrowing) ** -0.5, WIDEST_PANEL)
    count = np.concatenate([[0], np.cumsum(np.diff(marks) / width)])
    return Panels(np.interp(np.linspace(0, count[-1], int(count[-1]) + 2), count, marks))


def _densities(records: Records, panels: Panels, prior: Prior, closing: Closing | None) -> Floats:
    """The posterior under each entry of the prior, and each possible closing book, averaged."""
    densities = records.log_likelihood(panels.points)
    densities -= (panels.points[:, None] / prior.outsider_sd) ** 2 / 2
    densities -= densities.max(axis=0)
    np.exp(densities, out=densities)
    ratios = prior.ratios(panels.points)
    densities *= (ratios.T * prior.weight) @ (1 / ((ratios * panels.weights) @ densities))
    if closing is None:
        return densities
    each_book = (densities * closing.likelihood(panels.points, book) for book in closing.books.tolist())
    return reduce(np.add, (each / (panels.weights @ each) for each in each_book)) / len(closing.books)


def _figures(panels: Panels, densities: Floats, origin: float) -> Floats:
    """Rows of the mean, the sd, the interval's ends and the chance of being above 0."""
    offsets = panels.points - origin
    above = panels.weights - panels.weights_below(np.zeros(1))[0]
    first, second, positive = (
        np.stack([panels.weights * offsets, panels.weights * offsets**2, above]) @ densities
    )
    mean, sd = origin + first, np.sqrt(second - first**2)
    low, high = panels.quantiles(densities, INTERVAL, near=mean + np.outer([-1.96, 1.96], sd))
    return np.stack([mean, sd, low, high, np.clip(positive, 0, 1)])
