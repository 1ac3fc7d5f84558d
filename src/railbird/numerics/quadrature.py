"""Gauss-Legendre panels: integrals, running integrals and quantiles of densities known at their points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.polynomial.polynomial import polyvander

from railbird.numerics.arrays import Floats
from railbird.numerics.roots import rising_roots

ORDER = 8
# The rule on [0, 1], and the map from a panel's values to the coefficients of the polynomial through them.
POINTS, WEIGHTS = (leggauss(ORDER)[0] + 1) / 2, leggauss(ORDER)[1] / 2
COEFFICIENTS = np.linalg.inv(polyvander(POINTS, ORDER - 1))
POWERS = np.arange(1, ORDER + 1)


@dataclass(frozen=True)
class Panels:
    """The panels between consecutive edges. A density is a column of values at `points`."""

    edges: Floats

    @cached_property
    def widths(self) -> Floats:
        return np.diff(self.edges)

    @cached_property
    def points(self) -> Floats:
        return (self.edges[:-1, None] + self.widths[:, None] * POINTS).ravel()

    @cached_property
    def weights(self) -> Floats:
        return np.outer(self.widths, WEIGHTS).ravel()

    def weights_below(self, limits: Floats) -> Floats:
        """For each limit, a row of weights that integrates a density up to it.

        >>> panels = Panels(np.array([0.0, 1.0, 3.0]))
        >>> (panels.weights_below(np.array([2.0])) @ panels.points).round(9)
        array([2.])
        """
        covered = np.clip((limits[:, None] - self.edges[:-1]) / self.widths, 0, 1)
        weights: Floats = (polyvander(covered, ORDER)[..., 1:] / POWERS) @ COEFFICIENTS * self.widths[:, None]
        return weights.reshape(len(limits), -1)

    def quantiles(self, densities: Floats, chances: Floats, *, near: Floats) -> Floats:
        """Each density's quantiles, a row for each chance. The search starts from `near`."""
        by_panel = densities.reshape(len(self.widths), ORDER, -1)
        below = np.tril(np.ones((len(self.edges), len(self.widths))) * self.widths, -1) @ (WEIGHTS @ by_panel)
        panel = np.stack([(below[1:-1] < chance).sum(axis=0) for chance in chances])
        column = np.arange(densities.shape[1])
        before, after = below[panel, column], below[panel + 1, column]
        first = panel * ORDER * len(column) + column
        values = densities.take(first + len(column) * np.arange(ORDER)[:, None, None])
        edge, width = self.edges[panel], self.widths[panel]
        share = _share_holding(values, (chances[:, None] - before) / (after - before), (near - edge) / width)
        quantiles: Floats = edge + width * share
        return quantiles


def _share_holding(values: Floats, part: Floats, start: Floats) -> Floats:
    """How much of a panel holds this part of its mass, given the density at its points (first axis)."""
    terms = (COEFFICIENTS @ values.reshape(ORDER, -1)).reshape(values.shape)
    integrated = terms * (1 / POWERS[:, None, None])
    wanted = part * integrated.sum(axis=0)

    def excess(share: Floats) -> tuple[Floats, Floats]:
        mass, density = integrated[-1], terms[-1]
        for power in reversed(range(ORDER - 1)):
            mass, density = mass * share + integrated[power], density * share + terms[power]
        return mass * share - wanted, density

    return rising_roots(excess, start, np.zeros_like(part), np.ones_like(part), last_step=3e-3)
