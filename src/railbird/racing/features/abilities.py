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
from railbird.numerics.arrays import Floats, Ints, filled

YEAR = 365.25


@dataclass(frozen=True)
class Part:
    """One source of ability. `subject` is 0 where it is unknown. Both spreads are in units of the marks."""

    subject: Ints
    sd: float
    drift_per_year: float


def track_abilities(
    parts: Sequence[Part], marks: Floats, noise: Floats, pace: Floats, runs: Contests
) -> Floats:
    """Each part's ability on the morning of each run, as parts × marks × runs.

    `marks` has a row for each measure of a run, NaN where unknown. Each is tracked on its own, with its
    `noise` as a standard deviation and its `pace` as a multiple of the drift. The first part is the horse: a
    newcomer starts at the mean of the known horses that it meets.
    """
    races, day, width = runs.races, runs.day, len(marks)
    everyone = [Subjects(part.subject, runs.memory) for part in parts]
    sizes = [each.count for each in everyone]
    offsets = np.cumsum(sizes) - sizes
    # A part that is unknown throughout has no ability, and hinders no other.
    present = [at for at, size in enumerate(sizes) if size > 1 or not at]
    slots = np.array([[(everyone[at].codes + offsets[at]) * width] for at in present])
    named = np.array([[parts[at].subject > 0] for at in present], float)
    first_variance = np.array([[[parts[at].sd ** 2]] for at in present])
    drift = np.array([parts[at].drift_per_year ** 2 / YEAR * pace[:, None] ** 2 for at in present])

    # A variance grows in line with the days, and is kept as where that line was on day 0. NaN is never seen.
    level, intercept = np.zeros((sum(sizes), width)), np.full((sum(sizes), width), np.nan)
    state = [
        (each, name, own)
        for name, table in (("ability", level), ("variance", intercept))
        for each, own in zip(everyone, np.split(table, offsets[1:]), strict=True)
    ]
    for each, name, own in state:
        each.recall(name, own)
    abilities, one_use = np.zeros((len(parts), *marks.shape)), np.empty(level.size, np.intp)
    known, lanes, noise_variance = 1.0 * ~np.isnan(marks), np.arange(width)[:, None], noise[:, None] ** 2
    marks, shares = filled(marks, 0), known / np.maximum(_totals(known, races.starts, races.sizes), 1)

    first_races = np.flatnonzero(np.diff(day[races.starts], prepend=-np.inf, append=np.inf))
    bounds = np.append(races.starts, len(day))[first_races].tolist()
    for (first, end), (start, stop) in zip(pairwise(first_races), pairwise(bounds), strict=True):
        today, rows = (races.starts[first:end] - start, races.sizes[first:end]), np.s_[..., start:stop]
        cells, drifted = slots[rows] + lanes, drift * day[start]
        ability, before = level.take(cells), intercept.take(cells)
        new = np.isnan(before)
        variance = np.where(new, first_variance, before + drifted) * named[rows]
        if new[0].any():
            met = 1.0 - new[0]
            total, count = _totals(np.array([ability[0] * met, met]), *today)
            np.copyto(ability[0], total / np.maximum(count, 1), where=new[0])
        abilities[present, :, start:stop] = ability

        surprise = marks[rows] - ability.sum(axis=0)
        surprise -= _totals(surprise * shares[rows], *today)
        # To each part, the others' uncertainty is more noise. Precisions add over a jockey's rides.
        weight = known[rows] / (variance.sum(axis=0) + noise_variance - variance)
        one_use[cells.ravel()] = np.arange(cells.size)
        same = one_use.take(cells)
        gained, pulled = (
            np.bincount(same.ravel(), each.ravel()).take(same) for each in (weight, weight * surprise)
        )
        variance /= 1 + variance * gained
        level.ravel()[cells] = ability + variance * pulled
        intercept.ravel()[cells] = np.where(gained > 0, variance - drifted, before)
    for each, name, own in state:
        each.remember(name, own)
    return abilities


def _totals(values: Floats, starts: Ints, sizes: Ints) -> Floats:
    """For each run, along the last axis, the sum over its race."""
    return np.add.reduceat(values, starts, axis=-1).repeat(sizes, axis=-1)
