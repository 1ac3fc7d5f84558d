"""Weights learned as the races go by, so that every forecast rests on earlier days only.

The days are cut into spells. After each, the belief about the weights takes in its results and becomes the
prior for the next (Laplace's approximation), so the whole history is passed over once. Old evidence fades.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from railbird.arrays import Flags, Floats, Ints, without_blas_threads
from railbird.racing.logit import Belief, fit_logit
from railbird.racing.runs import Runs

# A spell ends with the day on which it reaches this share of all races so far, or this many races.
SPELL_SHARE, SPELL_RACES = 0.1, 80
EVIDENCE_HALF_LIFE_DAYS = 2 * 365.0


def spells_of(runs: Runs) -> list[slice]:
    """The rows of each spell. Where one ends depends only on the races up to then."""
    first_rows = np.flatnonzero(np.diff(runs.day, prepend=-np.inf))
    races_before = np.searchsorted(runs.races.starts[runs.decided[runs.races.starts]], first_rows)
    spells, start, learned = [], 0, 0
    for row, races in zip(first_rows.tolist(), races_before.tolist(), strict=True):
        if races - learned >= np.clip(SPELL_SHARE * learned, 1, SPELL_RACES):
            spells.append(slice(start, row))
            start, learned = row, races
    return [*spells, slice(start, len(runs))]


@dataclass(frozen=True)
class Lesson:
    """What a logit is to learn. `target` is each runner's share of its race, and only `usable` rows count."""

    features: NDArray[np.floating]
    target: Floats
    usable: Flags
    prior: Belief


def beliefs(lesson: Lesson, runs: Runs, spells: list[slice]) -> Iterator[Belief]:
    """The belief on the eve of each spell."""
    belief, then = lesson.prior, runs.day[0]
    for spell in spells[:-1]:
        yield belief
        rows = spell.start + np.flatnonzero(lesson.usable[spell])
        if len(rows):
            now = runs.day[rows[-1]]
            faded = belief.toward(lesson.prior, kept=0.5 ** ((now - then) / EVIDENCE_HALF_LIFE_DAYS))
            features = lesson.features[rows].astype(np.float64)
            belief = fit_logit(features, runs.races.among(rows), lesson.target[rows], faded)
            then = now
    yield belief


def strengths(lesson: Lesson, runs: Runs, spells: list[slice]) -> tuple[Floats, Floats]:
    """Every runner's strength by the weights of its eve, and those weights, a row for each spell."""
    strength, weights = np.empty(len(runs)), []
    with without_blas_threads():
        for spell, belief in zip(spells, beliefs(lesson, runs, spells), strict=True):
            strength[spell] = lesson.features[spell] @ belief.mean
            weights.append(belief.mean)
    return strength, np.array(weights)


def by_row(spells: list[slice]) -> Ints:
    """The spell of each row."""
    return np.repeat(np.arange(len(spells)), [spell.stop - spell.start for spell in spells])
