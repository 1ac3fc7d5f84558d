"""What to believe of a bettor before seeing their bets, learned from the field.

Most of a field has insight N(level, spread²). A small share are outsiders, who follow the published prior,
so that one real sharp neither hides among the unskilled nor widens the prior of all the rest. Level, spread
and share are unknown, and the prior is a weighted list of their plausible values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from railbird.bettors.insight import PUBLISHED_SD
from railbird.bettors.population import Population
from railbird.numerics.arrays import Floats, Ints

# A field's level counts as skill up to here. More is taken for shared luck, up to this many standard
# errors of one typical bettor, since a herd on the same picks holds no more evidence than one of its members.
PLAUSIBLE_LEVEL = 0.12
SHARED_LUCK = 2.5
# Points of the field's grid become one entry of the list if they are this close in centre (in sds), in the
# log of the sd and in the log of the share of outsiders. Entries of negligible weight are dropped.
CLOSE = (0.6, 0.4, 2.0)
NEGLIGIBLE = 1e-4


@dataclass(frozen=True, kw_only=True)
class Prior:
    """With chance `weight[h]`, insight is N(centre[h], sd[h]²), but for a share N(0, outsider_sd²)."""

    weight: Floats
    centre: Floats
    sd: Floats
    outsiders: Floats
    outsider_sd: float

    @classmethod
    def fixed(cls, sd: float) -> Self:
        """N(0, sd²), whatever the field."""
        one = np.ones(1)
        return cls(weight=one, centre=0 * one, sd=sd * one, outsiders=one, outsider_sd=sd)

    @classmethod
    def learned(cls, population: Population) -> Self:
        """The prior that a field implies. One that wins together widens it, but never lifts it above 0."""
        believed = np.maximum(PLAUSIBLE_LEVEL, population.level - SHARED_LUCK * population.typical_error)
        centre = np.minimum(population.level, 0)
        variance = population.spread**2 + np.clip(population.level, 0, believed) ** 2
        entry = _entries(population, centre, variance)
        weight = np.bincount(entry, population.weight.ravel())
        kept = weight > NEGLIGIBLE

        def mean(values: Floats) -> Floats:
            return np.bincount(entry, (population.weight * values).ravel())[kept] / weight[kept]

        # Merged points keep their variance, so the list is smooth even where the spread is nil.
        sd = np.sqrt(mean(variance + centre**2) - mean(centre) ** 2)
        return cls(
            weight=weight[kept] / weight[kept].sum(),
            centre=mean(centre),
            sd=np.minimum(sd, PUBLISHED_SD),
            outsiders=mean(population.outsiders),
            outsider_sd=PUBLISHED_SD,
        )

    def ratios(self, insights: Floats) -> Floats:
        """Each entry's density (rows) at these insights, over the outsiders' density."""
        centre, sd, outsiders = self.centre[:, None], self.sd[:, None], self.outsiders[:, None]
        exponent = ((insights / self.outsider_sd) ** 2 - ((insights - centre) / sd) ** 2) / 2
        return outsiders + (1 - outsiders) * self.outsider_sd / sd * np.exp(np.clip(exponent, -100, 100))


def _entries(population: Population, centre: Floats, variance: Floats) -> Ints:
    """The entry to which each point of the grid belongs. A field that leaves no doubt needs only one."""
    offset = centre - population.mean(centre)
    whole = population.mean(variance + offset**2)
    share = population.outsiders / population.mean(population.outsiders)
    places = (offset / np.sqrt(whole), np.log(variance / whole + 0.1) / 2, np.log(share))
    steps = [np.clip(np.rint(place / close), -8, 8) + 8 for place, close in zip(places, CLOSE, strict=True)]
    entries: Ints = ((steps[0] * 17 + steps[1]) * 17 + steps[2]).astype(np.intp).ravel()
    return entries
