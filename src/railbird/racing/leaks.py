"""The columns of a history that give away the result of their own race."""

from typing import NamedTuple

import numpy as np

from railbird.errors import bad_option
from railbird.forecasting.leaks import gain_from, suspicion
from railbird.racing.features.matrix import OwnFactors
from railbird.racing.model.form import CONDITIONS
from railbird.racing.runs import Runs
from railbird.wording import Advice, Phrase

# Everybody sees how these changed since a horse's last run, so that can add next to nothing to the prices.
REVISED, MOST_FROM_REVISION = ("official_rating", "weight"), 0.004


class Leaks(NamedTuple):
    # The columns that must go, and the one that knows most of the rest.
    columns: list[str]
    likeliest: str | None


def find_leaks(runs: Runs, own: OwnFactors) -> Leaks:
    """A factor that was asked for is refused, since going on without it would answer another question."""
    names = (*CONDITIONS, *(f"+{heading}" for heading in own.before))
    found = {name: suspicion(runs, runs.table[name]) for name in names if _varies(runs, name)}
    priced = ~np.isnan(runs.market)
    for name in found.keys() & REVISED:
        revision = runs.number(name) - runs.past_of(runs.horse).last([runs.number(name)])[0]
        found[name] = max(
            found[name], gain_from(runs, np.where(priced, np.sign(revision), 0)) / MOST_FROM_REVISION
        )
    for heading in own.before:
        if found.get(f"+{heading}", 0) > 1:
            fix = Phrase("If it is known only afterwards, {}.", Advice("past_factor", heading))
            raise bad_option(
                "factor",
                heading,
                "foretells results, or final prices, far too well to be known beforehand.",
                fix,
            )
    likeliest = max((name for name in found if 0 < found[name] <= 1), key=found.__getitem__, default=None)
    return Leaks([name for name in found if found[name] > 1], likeliest and likeliest.removeprefix("+"))


def _varies(runs: Runs, name: str) -> bool:
    """Whether a column ever differs between neighbours in a race."""
    column = runs.table[name]
    return bool(
        (column.ne_missing(column.shift()).to_numpy() & (np.diff(runs.races.codes, prepend=-1) == 0)).any()
    )
