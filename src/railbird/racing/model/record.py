"""Strength from what a card says of each horse, with no history: a logit with shipped weights.

A card may give any of several kinds of fact, and not the same kinds for every horse. Each combination of
kinds has its own weights, and a horse of which nothing is known counts as average.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.racing.runs import Runs

# The finishes that a form string is read for, latest first. `finish_1` is the latest.
FINISHES = tuple(f"finish_{back}" for back in range(1, 7))
# A form string writes every finish from here back as 0.
TAIL = 10
# Longer careers than the shipped weights have seen are scaled down to this many runs.
LONG_CAREER = 80
# Each kind of fact, with the theme under which a card gives it as a reason.
THEMES = {
    "runs": "career stage",
    "places": "place rate",
    "wins": "win rate",
    "form": "recent form",
    "rest": "time off",
    "lapse": "recent form",
}


def record_features(runs: Runs) -> dict[str, Floats]:
    """The features of each kind of fact, as runners × features, with NaN where the card does not give it."""
    career = runs.number("times_placed") + runs.number("times_unplaced")
    scale = LONG_CAREER / np.maximum(career, LONG_CAREER)
    count, placed, wins, seconds = (
        scale * values for values in (career, *map(runs.number, ("times_placed", "wins", "seconds")))
    )
    place_rate, win_rate = np.log((placed + 0.75) / (count + 3)), np.log((wins + 0.25) / (count + 3))
    finish = np.column_stack([np.log(5 / np.minimum(runs.number(name), TAIL)) for name in FINISHES])
    shown = np.where(runs.number("has_form") == 1, np.sum(~np.isnan(finish), axis=1), np.nan)
    finish = np.nan_to_num(finish)
    rest, lapse = (
        np.log(np.clip(runs.number(name), 5, 500) / 25) for name in ("days_off", "days_since_placed")
    )
    kinds = {
        "runs": [np.log1p(count), np.log1p(count) ** 2 / 4, count == 0],
        "places": [place_rate, placed / (count + 3)],
        "wins": [win_rate, wins / (count + 3), (wins + seconds) / (count + 3)],
        "form": [*finish.T, *(np.log(5 / TAIL) == finish[:, :2].T), finish[:, 0] ** 2, shown == 0, shown / 6],
        "rest": [rest, np.maximum(rest, 0)],
        "lapse": [lapse, lapse**2 / 4],
    }
    return {kind: np.column_stack(columns) for kind, columns in kinds.items()}


def record_effects(runs: Runs, weights: Mapping[str, Mapping[str, Sequence[float]]]) -> dict[str, Floats]:
    """What each theme adds to each runner's strength.

    `weights` is by combination ("runs+places+wins") and then by kind, each with a last weight for a constant.
    """
    features = record_features(runs)
    given = {kind: ~np.isnan(values).any(axis=1) for kind, values in features.items()}
    effects = {theme: np.zeros(len(runs)) for theme in THEMES.values()}
    for combination, by_kind in weights.items():
        rows = np.all([given[kind] == (kind in combination.split("+")) for kind in features], axis=0)
        for kind, (*slopes, constant) in by_kind.items():
            effects[THEMES[kind]][rows] += features[kind][rows] @ slopes + constant
    return effects
