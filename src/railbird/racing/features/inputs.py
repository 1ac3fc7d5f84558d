"""The quantities that several factors share, above all the tracked abilities."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.numerics.groups import Groups
from railbird.racing.features.abilities import YEAR, Part, track_abilities
from railbird.racing.features.past import Past
from railbird.racing.runs import Runs, joint_code

Named = Iterator[tuple[str, Floats]]

LAST, RECENT, LONG = "last run", "recent", "long"
# Half-lives in days, each with the runs' worth of average form that its mean is drawn toward.
MEMORIES = {RECENT: (35.0, 0.5), LONG: (240.0, 1.0)}
# What 5% more on its back takes off a horse's marks.
WEIGHT_COST = 0.22
# A time that is further behind the median than this, in units of `pace`, says little more of ability.
EASED = 0.9
# A course's bias is drawn toward none as if by this many runs.
BIAS_RUNS = 60


class FactorInputs:
    """A value for each runner. Some are of the run's own result, so features see them only through a past."""

    def __init__(self, runs: Runs) -> None:
        self.runs, self.races = runs, runs.races
        self.days = Groups.of(runs.day.astype(np.int64))
        self.jockey, self.trainer = runs.code("jockey"), runs.code("trainer")
        self.log_distance = np.log(runs.number("distance"))
        # Distances within about a tenth of each other are one trip.
        self.trip = np.nan_to_num(np.round(self.log_distance * 10)).astype(np.int64)
        course, surface = runs.code("course"), runs.code("surface")
        self.track = np.where(course + surface > 0, joint_code(course + 1, surface), 0)
        metres = np.nan_to_num(runs.number("distance")).astype(np.int64)
        self.past, self._at_start = runs.past_of(runs.horse), runs.past_of(joint_code(metres, self.track))
        self.since_win = runs.past_of(runs.horse, runs.won > 0)
        self.starts, self.wins = self.past.sums([np.ones(len(runs)), runs.won], np.inf)
        self.green = 1 / (1 + self.starts)
        self.rest = np.nan_to_num(np.log(self.past.days_since / 25))
        self.win = runs.once_decided(3 * (runs.won - 1 / runs.field))
        self.weight = 20 * self.races.centred(np.log(runs.number("weight")))
        self.draw = self.races.centred(runs.number("draw")) / 4
        self.ability = self._tracked()
        horse = self.ability["horse"]
        self.level = self.races.centred(horse["price"] + horse["finish"])
        self.field_strength = self.races.mean(horse["price"])
        self.field_green = 3 * self.races.mean(self.green) - 0.5
        self.jockey_level = 3 * self.races.centred(self.ability["jockey"]["price"])
        # How far each run's finish and price were above the horse's ability, and above all of its parts'.
        self.surprise, self.unexplained = self._beyond([horse]), self._beyond(self.ability.values())

    def recalled(self, marks: Mapping[str, tuple[Floats, *tuple[str, ...]]]) -> Named:
        """Each mark of the horse's earlier runs, at the lengths of memory that are listed after it."""
        for memory in (LAST, *MEMORIES):
            wanted = {name: values for name, (values, *memories) in marks.items() if memory in memories}
            columns = [*wanted.values()]
            table = self.past.last(columns) if memory == LAST else self.past.means(columns, *MEMORIES[memory])
            yield from zip((f"{name}, {memory}" for name in wanted), table, strict=True)

    def par(self, values: Floats) -> Floats:
        """Their mean in earlier races over the same track and distance, or NaN."""
        par: Floats = self._at_start.means([values], 2 * YEAR)[0]
        return par

    def bias(self, values: Floats, half_life: float = 2 * YEAR) -> Floats:
        """What these values have been worth over today's track and distance: to finishes, and to prices."""
        values = self.races.centred(values)
        sums = self._at_start.sums(values * [*self.surprise.values(), values], half_life, resting=False)
        worth: Floats = 3 * values * sums[:2] / (sums[2] + BIAS_RUNS)
        return worth

    @cached_property
    def draw_bias(self) -> Floats:
        return self.bias(self.draw)

    @cached_property
    def everyone(self) -> Past:
        return self.runs.past_of(np.ones(len(self.runs), np.int64))

    def _beyond(self, parts: Iterable[Mapping[str, Floats]]) -> dict[str, Floats]:
        runs = self.runs
        finish, price = (sum(part[mark] for part in parts) for mark in ("finish", "price"))
        gaps = {"finishes": runs.score - finish, "prices": runs.support - price}
        return {name: runs.once_decided(self.races.centred(gap)) for name, gap in gaps.items()}

    def _tracked(self) -> dict[str, dict[str, Floats]]:
        runs = self.runs
        stalls = np.nan_to_num(np.ceil(runs.number("draw") / 2)).astype(np.int64)
        parts = {
            "horse": Part(runs.horse, 0.8, 0.4),
            "jockey": Part(self.jockey, 0.25, 0.08),
            "trainer": Part(self.trainer, 0.3, 0.2),
            "draw": Part(joint_code(stalls, self.track, self.trip), 0.15, 0.02),
            "distance": Part(joint_code(self.trip, runs.horse), 0.2, 0.1),
            "course": Part(joint_code(self.track, runs.horse), 0.2, 0.1),
            "surface": Part(joint_code(runs.code("surface"), runs.horse), 0.35, 0.3),
            "going": Part(joint_code(runs.code("going"), runs.horse), 0.1, 0.05),
        }
        # Each mark with its noise and its pace of drift.
        marks = {
            "finish": (runs.score, 0.9, 1),
            "time": (1.3 * np.maximum(runs.pace, -EASED), 0.7, 1),
            "price": (runs.support, 0.3, 0.7),
            "finish, fast": (runs.score, 0.7, 4),
            "price and finish": (runs.support + runs.score / 2, 0.2, 4),
        }
        values, noise, pace = (np.array(column) for column in zip(*marks.values(), strict=True))
        ability = track_abilities([*parts.values()], values + WEIGHT_COST * self.weight, noise, pace, runs)
        return {part: dict(zip(marks, own, strict=True)) for part, own in zip(parts, ability, strict=True)}
