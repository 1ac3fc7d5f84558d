"""The quantities that several factors share, above all the tracked abilities."""

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.racing.features.abilities import Part, track_abilities
from railbird.racing.runs import Runs, joint_code

YEAR = 365.0


class FactorInputs:
    """A value for each runner. `win` is the run's own result, so features see it only through `past`."""

    def __init__(self, runs: Runs) -> None:
        self.runs, self.races = runs, runs.races
        self.jockey, self.trainer = runs.code("jockey"), runs.code("trainer")
        self.log_distance = np.log(runs.number("distance"))
        # Distances within about a tenth of each other are one trip.
        self.trip = np.nan_to_num(np.round(self.log_distance * 10)).astype(np.int64)
        course, surface = runs.code("course"), runs.code("surface")
        self.track = np.where(course + surface > 0, joint_code(course + 1, surface), 0)
        self.past = runs.past_of(runs.horse)
        self.starts = self.past.sums(np.ones((len(runs), 1)), np.inf)[:, 0]
        self.green = 1 / (1 + self.starts)
        self.rest = np.nan_to_num(np.log(self.past.days_since / 25))
        self.win = runs.once_decided(3 * (runs.won - 1 / runs.field))
        self.weight = 20 * self.races.centred(np.log(runs.number("weight")))
        self.draw = self.races.centred(runs.number("draw")) / 4
        self.ability, self.ability_sd = self._tracked()
        self.level = self.races.centred(self.ability["horse"]["price"] + self.ability["horse"]["finish"])
        # How unequal the prices were in each horse's last race: they are close in a handicap.
        self.inequality = self.past.last(np.sqrt(self.races.mean(self.races.centred(runs.support) ** 2)))

    def par(self, values: Floats) -> Floats:
        """Their mean in earlier races over the same track and distance."""
        metres = np.nan_to_num(self.runs.number("distance")).astype(np.int64)
        return self.runs.past_of(joint_code(metres, self.track)).means(values[:, None], 2 * YEAR, 1e-9)[:, 0]

    def _tracked(self) -> tuple[dict[str, dict[str, Floats]], Floats]:
        runs = self.runs
        stalls = np.nan_to_num(np.ceil(runs.number("draw") / 2)).astype(np.int64)
        parts = {
            "horse": Part(runs.horse, 0.8, 0.4),
            "jockey": Part(self.jockey, 0.25, 0.08),
            "trainer": Part(self.trainer, 0.15, 0.1),
            "draw": Part(joint_code(stalls, self.track, self.trip), 0.15, 0.02),
            "distance": Part(joint_code(self.trip, runs.horse), 0.2, 0.1),
            "course": Part(joint_code(self.track, runs.horse), 0.2, 0.1),
            "going": Part(joint_code(runs.code("going"), runs.horse), 0.1, 0.05),
        }
        # Each mark with its noise and its pace of drift.
        marks = {
            "finish": (runs.score, 0.9, 1),
            "time": (runs.pace, 0.7, 1),
            "price": (runs.support, 0.3, 1),
            "finish, fast": (runs.score, 0.7, 4),
            "time, fast": (runs.pace, 0.5, 4),
            "price, fast": (runs.support, 0.1, 5),
            "price and finish": (runs.support + runs.score / 2, 0.2, 4),
        }
        values, noise, pace = (np.array(column) for column in zip(*marks.values(), strict=True))
        ability, variance = track_abilities([*parts.values()], values.T.copy(), noise, pace, runs)
        named = {part: dict(zip(marks, ability[:, i].T, strict=True)) for i, part in enumerate(parts)}
        return named, np.sqrt(variance[:, 0])
