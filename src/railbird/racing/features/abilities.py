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
    # A part that is unknown throughout has no ability, and hinders no other.
    present = [at for at, size in enumerate(sizes) if size > 1 or not at]
    slots = np.column_stack([everyone[at].codes + offsets[at] for at in present])
    real = np.ones(sum(sizes))
    real[offsets] = 0
    first_variance = (real * np.repeat([part.sd**2 for part in parts], sizes))[:, None]
    drift = (real * np.repeat([part.drift_per_year**2 / YEAR for part in parts], sizes))[:, None] * pace**2

    width = marks.shape[1]
    state = np.zeros((len(real), 3, width))
    # Each ability's mean, its variance and the day on which it was last seen.
    state[:, 1], state[:, 2] = first_variance, np.nan
    for each, own in zip(everyone, np.split(state, offsets[1:]), strict=True):
        each.recall("ability", own)
    abilities, horse_variance = np.zeros((len(parts), len(slots), width)), np.empty(marks.shape)
    known = ~np.isnan(marks)

    first_races = np.flatnonzero(np.diff(day[races.starts], prepend=-np.inf, append=np.inf))
    for first, end in pairwise(first_races):
        today = Groups(races.sizes[first:end])
        rows = slice(races.starts[first], races.starts[first] + today.sizes.sum())
        used, which = np.unique(slots[rows], return_inverse=True)
        # Parts come first, so that sums over them are of whole blocks.
        which = np.ascontiguousarray(which.T)
        level, variance, last_seen = now = np.ascontiguousarray(state.take(used, axis=0).swapaxes(0, 1))
        horses, rest = which[0], day[rows.start] - last_seen
        spread = variance + drift.take(used, axis=0) * np.fmax(rest, 0)
        new = np.isnan(rest.take(horses, axis=0))
        ability, own = level.take(which, axis=0), spread.take(which, axis=0)
        ability[0] = np.where(new, today.mean(np.where(new, np.nan, ability[0])), ability[0])
        abilities[present, rows], horse_variance[rows] = ability, own[0]

        surprise = today.centred(marks[rows] - ability.sum(axis=0))
        # To each part, the others' uncertainty is more noise. Precisions add over a jockey's rides.
        weight = known[rows] / (own.sum(axis=0) + noise**2 - own)
        cells = (which[..., None] * width + np.arange(width)).ravel()
        gained, pulled = (
            np.bincount(cells, amount.ravel()).reshape(-1, width) for amount in (weight, weight * surprise)
        )
        runner, mark = np.nonzero(new & known[rows])
        level[horses[runner], mark] = ability[0, runner, mark]
        spread /= 1 + spread * gained
        level += spread * pulled
        np.putmask(variance, gained > 0, spread)
        np.putmask(last_seen, gained > 0, day[rows.start])
        state[used] = now.swapaxes(0, 1)
    for each, own in zip(everyone, np.split(state, offsets[1:]), strict=True):
        each.remember("ability", own)
    return abilities.swapaxes(0, 1), horse_variance
