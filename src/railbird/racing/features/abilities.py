"""Abilities that drift with time, tracked by a Kalman filter.

A run's mark, less the mean of its race, is the sum of the abilities of its parts (horse, jockey, draw, ...),
less their mean over the race, plus noise. So a mark counts for more against strong opposition. The filter
keeps one variance for each ability and ignores the covariances between them, as TrueSkill and Glicko do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from railbird.forecasting.contests import Contests
from railbird.forecasting.memory import Subjects
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.groups import Groups

YEAR = 365.25


@dataclass(frozen=True)
class Part:
    """One source of ability. `subject` is 0 where it is unknown. Both spreads are in units of the marks."""

    subject: Ints
    sd: float
    drift_per_year: float


def track_abilities(
    parts: Sequence[Part], marks: Floats, noise: Floats, pace: Floats, runs: Contests
) -> tuple[Floats, Floats]:
    """Each part's ability on the morning of each run, and the first part's variance.

    `marks` has a column for each measure of a run, NaN where unknown. Each is tracked on its own, with its
    `noise` as a standard deviation and its `pace` as a multiple of the drift. The first part is the horse: a
    newcomer starts at the mean of the known horses that it meets. Abilities are runs × parts × marks.
    """
    races, day, everyone = runs.races, runs.day, [Subjects(part.subject, runs.memory) for part in parts]
    sizes = [each.count for each in everyone]
    offsets = np.cumsum(sizes) - sizes
    slots = np.column_stack([each.codes for each in everyone]) + offsets
    real = np.ones(sum(sizes))
    real[offsets] = 0
    first_variance = (real * np.repeat([part.sd**2 for part in parts], sizes))[:, None]
    drift = (real * np.repeat([part.drift_per_year**2 / YEAR for part in parts], sizes))[:, None] * pace**2

    width = marks.shape[1]
    state = np.zeros((len(real), 3, width))
    mean, variance, last_seen = state[:, 0], state[:, 1], state[:, 2]
    variance[:], last_seen[:] = first_variance, np.nan
    for each, own in zip(everyone, np.split(state, offsets[1:]), strict=True):
        each.recall("ability", own)
    abilities, horse_variance = np.empty((*slots.shape, width)), np.empty(marks.shape)
    known = ~np.isnan(marks)

    first_races = np.flatnonzero(np.diff(day[races.starts], prepend=-np.inf, append=np.inf))
    for first, end in pairwise(first_races):
        today = Groups(races.sizes[first:end])
        rows = slice(races.starts[first], races.starts[first] + today.sizes.sum())
        used, which = np.unique(slots[rows], return_inverse=True)
        horses, rest = which[:, 0], day[rows.start] - last_seen[used]
        level, spread = mean[used], variance[used] + drift[used] * np.fmax(rest, 0)
        new = np.isnan(rest[horses])
        ability = level[which]
        ability[:, 0] = np.where(new, today.mean(np.where(new, np.nan, ability[:, 0])), ability[:, 0])
        abilities[rows], horse_variance[rows] = ability, spread[horses]

        surprise = today.centred(marks[rows] - ability.sum(axis=1))
        own = spread[which]
        # To each part, the others' uncertainty is more noise. Precisions add over a jockey's rides.
        weight = known[rows, None] / (own.sum(axis=1, keepdims=True) + noise**2 - own)
        cells = (which[..., None] * width + np.arange(width)).ravel()
        gained, pulled = (
            np.bincount(cells, amount.ravel()).reshape(-1, width)
            for amount in (weight, weight * surprise[:, None])
        )
        runner, mark = np.nonzero(new & known[rows])
        level[horses[runner], mark] = ability[runner, 0, mark]
        spread = spread / (1 + spread * gained)
        mean[used] = level + spread * pulled
        variance[used] = np.where(gained > 0, spread, variance[used])
        last_seen[used] = np.where(gained > 0, day[rows.start], last_seen[used])
    for each, own in zip(everyone, np.split(state, offsets[1:]), strict=True):
        each.remember("ability", own)
    return abilities, horse_variance
