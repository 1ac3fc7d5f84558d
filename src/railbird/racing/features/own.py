"""The features of a column that the user chooses, whose cells may be numbers, categories or gaps."""

import math

import numpy as np
import polars as pl

from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.groups import Groups
from railbird.racing.features.abilities import YEAR
from railbird.racing.features.inputs import LAST, LONG, RECENT, FactorInputs, Named
from railbird.racing.runs import Runs, joint_code

# A category's record is drawn toward nothing as if by this many runs.
CATEGORY_RUNS = 30
MIDDLING_METRES = 1400
# The normal score of a finish rises by about this much with the log of the market's chance.
SCORE_PER_SUPPORT = 0.6


def known_before(inputs: FactorInputs, column: str) -> Named:
    """Today's value, and how it differs from the horse's last and its usual one."""
    runs, past = inputs.runs, inputs.past
    numbers, category = _cells(runs, column)
    size = _scaled(inputs, runs.races.centred(numbers), numbers)
    yield "today", size
    yield "today, squared", size**2
    yield "today × inexperience", size * 2 * inputs.green
    yield "worth here", inputs.bias(size)[0]
    yield "not given", 0.5 * (np.isnan(numbers) & (category == 0))
    (last, last_category), (usual,) = past.last([numbers, category]), past.means([numbers], 120)
    change, from_usual = (_scaled(inputs, numbers - then, numbers - then) for then in (last, usual))
    yield "change from last run", change
    yield "either way from last run", np.abs(change)
    yield "change × time off", change * inputs.rest
    yield "change from usual", from_usual
    yield from _record(inputs, category, "its record")
    kept = last_category == category
    yield from _record(inputs, joint_code(category, 1 * kept), "its record when new or kept")
    yield "new since last run", 0.5 * (~kept & (last_category >= 0))


def known_after(inputs: FactorInputs, column: str) -> Named:
    """The values of the horse's earlier runs, each against its race."""
    runs, past, races = inputs.runs, inputs.past, inputs.races
    numbers, category = _cells(runs, column)
    size = np.where(np.isnan(numbers), np.nan, _scaled(inputs, races.centred(numbers), numbers))
    race = _against_par(inputs, races.mean(numbers))
    for_price = runs.score - SCORE_PER_SUPPORT * np.nan_to_num(runs.support)
    marks: dict[str, tuple[Floats, *tuple[str, ...]]] = {
        "value": (size, LAST, RECENT, LONG),
        "value × finish": (size * runs.score, LAST),
        "value × time": (size * runs.pace, LONG),
        "value × price": (size * runs.support, RECENT),
        "its race's": (race, RECENT),
        "its race's × value": (race * size, RECENT),
        "its race's × finish": (race * runs.score, RECENT),
        "helped by its race": (_helped(races, size, runs.score, 2), RECENT),
        "helped by its race, for its price": (_helped(races, size, for_price, 2), LONG),
        "helped by its day, for its price": (_helped(inputs.days, size, for_price, 10), RECENT),
    }
    # Nothing says which end is the best: it is the lowest time, but the highest speed figure.
    for end, signed in (("lowest", size), ("highest", -size)):
        gap = signed - races.spread(np.fmin.reduceat(signed, races.starts))
        marks[f"nearness to the {end}"] = (2 * np.exp(-3 * gap) - 0.5, RECENT, LONG)
        marks[f"gap to the {end}"] = (np.minimum(gap, 2), RECENT)
    recalled = dict(inputs.recalled(marks))
    yield from recalled.items()
    # What it is worth may turn on today's draw, distance and rivals, as a habit of leading does.
    usual = recalled[f"value, {LONG}"]
    last_distance, last_category = past.last([inputs.log_distance, category])
    yield "value × draw", usual * inputs.draw
    yield "value × change of distance", usual * 5 * (inputs.log_distance - last_distance)
    yield "value × distance", usual * 3 * (inputs.log_distance - math.log(MIDDLING_METRES))
    yield "value × the field's", usual * 4 * races.mean(usual)
    yield "worth here", inputs.bias(usual)[0]
    yield from _record(inputs, np.nan_to_num(last_category).astype(np.int64), "what has followed the last")


def _helped(groups: Groups, size: Floats, mark: Floats, pseudo_runs: float) -> Floats:
    """The value times what a unit of it was worth to the others of its group, as when leaders all fade."""
    own, square = np.nan_to_num([size * mark, size**2])
    others = groups.spread(groups.totals(own)) - own
    helped: Floats = 3 * size * others / (groups.spread(groups.totals(square)) + pseudo_runs)
    return helped


def _against_par(inputs: FactorInputs, level: Floats) -> Floats:
    """A race's mean against earlier ones over its course and distance, which of a sectional is the pace."""
    level = np.where(level == 0, np.nan, level)
    gap = level - inputs.par(level)
    # Positions have the same mean in like fields, and rounding must not be scaled up into a difference.
    return _scaled(inputs, np.where(np.abs(gap) < 1e-6 * np.abs(level), 0, gap), gap)


def _cells(runs: Runs, column: str) -> tuple[Floats, Ints]:
    """The cells that are numbers, and the keys of the others."""
    numbers = runs.table[column].cast(pl.Float64, strict=False).to_numpy()
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    return numbers, runs.code(column) * np.isnan(numbers)


def _scaled(inputs: FactorInputs, values: Floats, known: Floats) -> Floats:
    """To a spread of a half, by that of earlier days and this race, so that the unit does not matter."""
    races, moments = inputs.races, np.nan_to_num([np.abs(values), np.ones(len(values))]) * ~np.isnan(known)
    earlier = inputs.everyone.sums(moments, YEAR, resting=False)
    total, count = earlier + [races.spread(races.totals(each)) for each in moments]
    scaled: Floats = np.clip(0.4 * values * count / np.maximum(total, 1e-300), -2, 2)
    return scaled


def _record(inputs: FactorInputs, category: Ints, name: str) -> Named:
    """How runners of each category have done, against their ability and against their prices."""
    means = inputs.runs.past_of(category).means([*inputs.surprise.values()], 2 * YEAR, CATEGORY_RUNS)
    yield from zip((f"{name}, {mark}" for mark in inputs.surprise), 2 * means, strict=True)
