"""Everything the form model knows of a runner on the morning of its race, as one matrix."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from railbird.numerics.arrays import Flags, Floats
from railbird.racing.features.factors import FACTORS
from railbird.racing.features.inputs import FactorInputs, Named
from railbird.racing.features.own import known_after, known_before
from railbird.racing.runs import Runs

# One mistyped weight or class must not decide a race.
LIMIT = 5.0


class OwnFactors(NamedTuple):
    """The user's own factors, by when they are known. Each is the column, and the theme, "+heading"."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @property
    def headings(self) -> tuple[str, ...]:
        return *self.before, *self.after


NO_FACTORS = OwnFactors()


@dataclass(frozen=True)
class Features:
    names: list[str]
    # Which features vary within some race. The rest can neither move a forecast nor learn, and are dropped.
    live: Flags
    # Runners × live features, centred in each race. Single precision halves the largest array that we hold.
    values: NDArray[np.float32]
    # How many earlier runs each horse has, and the days since the latest.
    starts: Floats
    days_off: Floats

    @cached_property
    def themes(self) -> NDArray[np.str_]:
        return np.array([name.rpartition(": ")[0] for name in self.names])

    def by_theme(self, rows: Flags, weights: Floats) -> dict[str, Floats]:
        """What each theme adds to these runners' strength, given each runner's weights for every feature."""
        themes = self.themes[self.live]
        terms = self.values[rows] * weights[:, self.live]
        return {
            theme.removeprefix("+"): terms[:, themes == theme].sum(axis=1)
            for theme in dict.fromkeys(themes.tolist())
        }


def features_of(runs: Runs, own: OwnFactors = NO_FACTORS) -> Features:
    """The features of every runner, from strictly earlier days and the race's own conditions."""
    inputs, races = FactorInputs(runs), runs.races
    named = [factor(inputs) for factor in FACTORS]
    for make, headings in ((known_before, own.before), (known_after, own.after)):
        named += [_themed(heading, make(inputs, f"+{heading}")) for heading in headings]
    earlier = runs.memory.arrays.get("live")
    live, columns = dict[str, bool](), []
    rivals, sizes = races.codes[1:] == races.codes[:-1], races.sizes.astype(np.float32)
    for name, values in chain.from_iterable(named):
        column = values.astype(np.float32)
        np.putmask(column, np.isnan(column), 0)
        live[name] = (earlier is not None and earlier[len(live)]) or (
            (column[1:] != column[:-1]) & rivals
        ).any()
        if live[name]:
            column -= races.spread(np.add.reduceat(column, races.starts) / sizes)
            columns.append(column.clip(-LIMIT, LIMIT, out=column))
    runs.memory.keep("live", flags := np.array([*live.values()]))
    matrix = np.array(columns, np.float32).reshape(-1, len(runs)).T
    return Features([*live], flags, matrix, inputs.starts, inputs.past.days_since)


def _themed(heading: str, features: Named) -> Named:
    return ((f"+{heading}: {name}", values) for name, values in features)
