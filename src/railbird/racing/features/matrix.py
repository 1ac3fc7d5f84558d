"""Everything the form model knows of a runner on the morning of its race, as one matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from railbird.numerics.arrays import Flags, Floats
from railbird.progress import steps
from railbird.racing.features.factors import FACTORS
from railbird.racing.features.inputs import FactorInputs
from railbird.racing.runs import Runs

# One mistyped weight or class must not decide a race.
LIMIT = 5.0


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

    def by_theme(self, rows: Flags, weights: Floats) -> dict[str, Floats]:
        """What each theme adds to these runners' strength, given each runner's weights for every feature."""
        themes = np.array([name.partition(":")[0] for name in self.names])[self.live]
        terms = self.values[rows] * weights[:, self.live]
        return {theme: terms[:, themes == theme].sum(axis=1) for theme in dict.fromkeys(themes.tolist())}


def features_of(runs: Runs) -> Features:
    """The features of every runner, from strictly earlier days and the race's own conditions."""
    inputs, races = FactorInputs(runs), runs.races
    live, columns = {}, []
    for factor in steps(FACTORS, "Studying form"):
        for name, values in factor(inputs):
            column = np.where(np.isnan(values), 0.0, values)
            column -= races.spread(races.totals(column) / races.sizes)
            # Rounding in a race's mean must not pass for a difference between its runners.
            live[name] = np.abs(column).max() > 1e-12
            if live[name]:
                columns.append(np.clip(column, -LIMIT, LIMIT).astype(np.float32))
    matrix = np.array(columns, np.float32).reshape(-1, len(runs)).T
    return Features([*live], np.array([*live.values()]), matrix, inputs.starts, inputs.past.days_since)
