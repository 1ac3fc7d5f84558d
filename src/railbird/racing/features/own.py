"""The features of a column that the user chooses, whose cells may be numbers, categories or gaps."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from railbird.numerics.arrays import Floats, Ints
from railbird.racing.features.factors import MEMORIES, Named
from railbird.racing.features.inputs import YEAR, FactorInputs
from railbird.racing.runs import Runs, joint_code

# A category's record is drawn toward nothing as if by this many runs.
CATEGORY_RUNS = 30
MIDDLING_METRES = 1400


def known_before(inputs: FactorInputs, column: str) -> Named:
    """Today's value, and how it differs from the horse's last and its usual one."""
    runs, past = inputs.runs, inputs.past
    numbers, category = _cells(runs, column)
    size = _scaled(runs, runs.races.centred(numbers), numbers)
    yield "today", size
    yield "today, squared", size**2
    yield "today × inexperience", size * 2 * inputs.green
    yield "today × distance", size * _far(inputs)
    yield "not given", 0.5 * (np.isnan(numbers) & (category == 0))
    sums, count = past.sums(np.column_stack([numbers, ~np.isnan(numbers)]), 120, resting=False).T
    for memory, then in {
        "last run": past.last(numbers),
        "usual": sums / np.where(count > 0, count, np.nan),
    }.items():
        change = _scaled(runs, numbers - then, numbers - then)
        yield f"change from {memory}", change
        yield f"either way from {memory}", np.abs(change)
        if memory == "last run":
            yield "change × time off", change * inputs.rest
            yield "change × inexperience", change * 2 * inputs.green
    last = past.last(category.astype(float))
    yield from _record(inputs, category, "its record")
    yield from _record(inputs, joint_code(category, 1 * (last == category)), "its record when new or kept")
    yield "new since last run", 0.5 * ((last != category) & (last >= 0))


def known_after(inputs: FactorInputs, column: str) -> Named:
    """The values of the horse's earlier runs, each against its race."""
    runs, past = inputs.runs, inputs.past
    numbers, category = _cells(runs, column)
    size = np.where(np.isnan(numbers), np.nan, _scaled(runs, runs.races.centred(numbers), numbers))
    race = _against_par(inputs, runs.races.mean(numbers))
    marks = {
        "value": size,
        "value × finish": size * runs.score,
        "either way": np.abs(size),
        "value × time": size * runs.pace,
        "value × price": size * runs.support,
        "its race's": race,
        "its race's × value": race * size,
        "its race's × finish": race * runs.score,
    }
    table = np.column_stack([*marks.values()])
    recalled = {"last run": past.last(table[:, :3])}
    recalled |= {name: past.means(table, *memory) for name, memory in MEMORIES.items()}
    recalled["run before"] = past.last(recalled["last run"][:, :1])
    for memory, table in recalled.items():
        for mark, values in zip(marks, table.T, strict=False):
            yield f"{mark}, {memory}", values
    # What it is worth may turn on today's draw, distance and rivals, as a habit of leading does.
    usual = recalled["long"][:, 0]
    yield "value × draw", usual * inputs.draw
    yield "value × change of distance", usual * 5 * (inputs.log_distance - past.last(inputs.log_distance))
    yield "value × distance", usual * _far(inputs)
    yield "value × the field's", usual * 4 * runs.races.mean(usual)
    yield "value, squared", usual**2
    yield from _record(
        inputs,
        np.nan_to_num(past.last(category.astype(float))).astype(np.int64),
        "what has followed the last",
    )


def _far(inputs: FactorInputs) -> Floats:
    return 3 * (inputs.log_distance - math.log(MIDDLING_METRES))


def _against_par(inputs: FactorInputs, level: Floats) -> Floats:
    """A race's mean against earlier ones over its course and distance, which of a sectional is the pace."""
    runs, level = inputs.runs, np.where(level == 0, np.nan, level)
    par = inputs.par(level)
    gap = np.where(par != 0, level - par, np.nan)
    # Positions have the same mean in like fields, and rounding must not be scaled up into a difference.
    return _scaled(runs, np.where(np.abs(gap) < 1e-6 * np.abs(par), 0, gap), gap)


def _cells(runs: Runs, column: str) -> tuple[Floats, Ints]:
    """The cells that are numbers, and the keys of the others."""
    numbers = runs.table[column].cast(pl.Float64, strict=False).to_numpy()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    return numbers, runs.code(column) * np.isnan(numbers)


def _scaled(runs: Runs, values: Floats, known: Floats) -> Floats:
    """To a spread of a half, by that of earlier days and this race, so that the unit does not matter."""
    moments = np.nan_to_num(
        np.column_stack([np.abs(values), np.ones(len(values))]) * ~np.isnan(known)[:, None]
    )
    earlier = runs.past_of(np.ones(len(values), np.int64)).sums(moments, YEAR, resting=False)
    total, count = (earlier + runs.races.spread(runs.races.totals(moments))).T
    scaled: Floats = np.clip(0.4 * values * count / np.maximum(total, 1e-300), -2, 2)
    return scaled


def _record(inputs: FactorInputs, category: Ints, name: str) -> Iterator[tuple[str, Floats]]:
    """How runners of each category have done, against their ability and against their prices."""
    runs, horse = inputs.runs, inputs.ability["horse"]
    surprises = {"finishes": runs.score - horse["finish"], "prices": runs.support - horse["price"]}
    values = np.where(
        runs.decided[:, None], runs.races.centred(np.column_stack([*surprises.values()])), np.nan
    )
    means = runs.past_of(category).means(values, 2 * YEAR, CATEGORY_RUNS)
    yield from ((f"{name}, {mark}", 2 * column) for mark, column in zip(surprises, means.T, strict=True))
