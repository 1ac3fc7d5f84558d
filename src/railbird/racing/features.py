"""Everything the form model knows of a runner on the morning of its race.

A feature's name is "theme: detail", and the themes are what a card gives as reasons. Each is scaled to a
spread of about a half. One whose columns are missing is 0 for every runner. Memory comes in several lengths
(the last run, the one before, two half-lives, slow and fast abilities), so fitting their weights learns the
rate of decay.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from railbird.arrays import Flags, Floats, Ints
from railbird.progress import steps
from railbird.racing.abilities import Part, track_abilities
from railbird.racing.groups import Races
from railbird.racing.past import Past
from railbird.racing.runs import TIME_SCALE, Runs, joint_code

Named = Iterator[tuple[str, Floats]]

# Half-lives in days, each with the runs' worth of average form that its mean is drawn toward.
MEMORIES = {"recent": (45.0, 0.5), "long": (240.0, 1.0)}
YEAR = 365.0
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
    known = _Known(runs)
    families = [known.abilities, known.rivals, known.past_runs, known.changes]
    families += [known.freshness, known.suits, known.people, known.interplay]
    live, columns = {}, []
    for family in steps(families, "Studying form"):
        for name, values in family():
            column = runs.races.centred(np.where(np.isnan(values), 0, values))
            # Rounding in a race's mean must not pass for a difference between its runners.
            live[name] = np.abs(column).max() > 1e-12
            if live[name]:
                columns.append(np.clip(column, -LIMIT, LIMIT).astype(np.float32))
    matrix = np.array(columns, np.float32).reshape(-1, len(runs)).T
    return Features([*live], np.array([*live.values()]), matrix, known.starts, known.past.days_since)


class _Known:
    """The quantities that several families of features share, and a method for each family."""

    def __init__(self, runs: Runs) -> None:
        self.runs, self.races = runs, runs.races
        self.jockey, self.trainer = runs.code("jockey"), runs.code("trainer")
        self.log_distance = np.log(runs.number("distance"))
        # Distances within about a tenth of each other are one trip.
        self.trip = np.nan_to_num(np.round(self.log_distance * 10)).astype(np.int64)
        course, surface = runs.code("course"), runs.code("surface")
        self.track = np.where(course + surface > 0, joint_code(course + 1, surface), 0)
        self.past = self.past_of(runs.horse)
        self.starts = self.past.sums(np.ones((len(runs), 1)), np.inf)[:, 0]
        self.green = 1 / (1 + self.starts)
        self.rest = np.nan_to_num(np.log(self.past.days_since / 25))
        self.win = runs.once_decided(3 * (runs.won - 1 / runs.field))
        self.weight = 20 * self.races.centred(np.log(runs.number("weight")))
        self.draw = self.races.centred(runs.number("draw")) / 4
        self.ability, self.doubt = self._tracked()
        self.level = self.races.centred(self.ability["horse"]["price"] + self.ability["horse"]["finish"])

    def past_of(self, subject: Ints) -> Past:
        return Past(subject, self.runs.day, self.runs.decided)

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
            "price": (runs.support, 0.4, 1),
            "finish, fast": (runs.score, 0.7, 4),
            "time, fast": (runs.pace, 0.5, 4),
            "price, fast": (runs.support, 0.15, 5),
            "price and finish": (runs.support + runs.score / 2, 0.3, 4),
        }
        values, noise, pace = (np.array(column) for column in zip(*marks.values(), strict=True))
        ability, doubt = track_abilities(
            [*parts.values()], values.T.copy(), noise, pace, self.races, runs.day
        )
        named = {part: dict(zip(marks, ability[:, i].T, strict=True)) for i, part in enumerate(parts)}
        return named, np.sqrt(doubt[:, 0])

    def abilities(self) -> Named:
        """What each part has added to finishes, times and prices, allowing for the opposition."""
        for mark, ability in self.ability["horse"].items():
            yield f"{'past prices' if 'price' in mark else 'past runs'}: ability by {mark}", ability
        for part in [*self.ability][1:]:
            for mark in ("finish", "time", "price", "price, fast"):
                yield f"{part}: ability by {mark}", 2 * self.ability[part][mark]

    def rivals(self) -> Named:
        """The rivals of a horse's last two races who have run since show how strong those races were."""
        runs, horse = self.runs, self.ability["horse"]
        surprises = {"finishes": runs.score - horse["finish"], "prices": runs.support - horse["price"]}
        values = self.races.centred(np.column_stack([*surprises.values()]))
        race = self.races.codes.astype(np.float64) + 1
        for which in ("last", "earlier"):
            race = self.past.last(race)
            shown = self.past_of(np.nan_to_num(race).astype(np.int64)).means(values, np.inf, 3)
            for mark, column in zip(surprises, shown.T, strict=True):
                yield f"opposition: later {mark} of {which} rivals", column
                yield f"opposition: later {mark} of {which} rivals × inexperience", 2 * column * self.green
                yield f"opposition: later {mark} of {which} rivals, a run ago", self.past.last(column)

    def past_runs(self) -> Named:
        """How the horse ran, and with what help or hindrance, at each length of memory."""
        runs, races = self.runs, self.races
        marks = {
            "past runs: finish": runs.score,
            "past runs: time": runs.pace,
            "past runs: time behind the winner": np.log1p(np.clip(runs.margin, 0, 6)) - 0.8,
            "past runs: winning margin": 2 * np.clip(-runs.margin, 0, 1.5),
            "past runs: win": self.win,
            "past runs: place": 2 * (runs.number("placed") - runs.number("places_paid") / runs.field),
            "past prices: log chance": runs.support,
            "past prices: chance": 10 * (runs.market - 1 / runs.field),
            "weight: carried": self.weight,
            "draw: stall": self.draw,
            "draw: advantage": 3
            * races.centred(self.ability["draw"]["price"] + self.ability["draw"]["time"]),
            "jockey: ability": 3 * races.centred(self.ability["jockey"]["price"]),
            "opposition: field size": 3 * np.log(runs.field / 10),
            "opposition: speed": self._race_speed(),
            "opposition: inexperience": 3 * races.mean(self.green) - 0.5,
            "opposition: recent finishes": 2 * races.mean(self.past.last(runs.score)),
            "opposition: recent prices": 2 * races.mean(self.past.last(runs.support)),
        }
        values = np.column_stack([*marks.values()])
        recalled = {"last run": self.past.last(values)}
        recalled |= {name: self.past.means(values, *memory) for name, memory in MEMORIES.items()}
        recalled["run before"] = self.past.last(recalled["last run"][:, :2])
        for memory, table in recalled.items():
            for name, column in zip(marks, table.T, strict=False):
                yield f"{name}, {memory}", column

    def _race_speed(self) -> Floats:
        """How fast the race was run for its track and distance, against the other races of its day."""
        runs = self.runs
        time = self.races.mean(np.log(runs.number("finish_seconds")))
        time = runs.once_decided(np.where(time == 0, np.nan, time))
        metres = np.nan_to_num(runs.number("distance")).astype(np.int64)
        par = self.past_of(joint_code(metres, self.track)).means(time[:, None], 2 * YEAR, 1e-9)[:, 0]
        speed = np.clip(np.where(par > 0, par - time, np.nan) / TIME_SCALE, -4, 4)
        return Races.of((runs.day - runs.day[0]).astype(np.int64)).centred(speed)

    def changes(self) -> Named:
        """Today's conditions, and how they differ from those the horse is used to."""
        runs = self.runs
        conditions = {
            "class: strength of field": self.races.mean(self.ability["horse"]["price"]),
            "class: grade": runs.number("race_class"),
            "class: official rating": runs.number("official_rating") / 10,
            "distance: change": 5 * self.log_distance,
            "weight: change": 20 * np.log(runs.number("weight")),
        }
        values = np.column_stack([*conditions.values()])
        sums = self.past.sums(np.hstack([values, ~np.isnan(values)]), 120, resting=False)
        total, count = np.hsplit(sums, 2)
        before = {"last run": self.past.last(values), "usual": total / np.where(count > 0, count, np.nan)}
        for memory, then in before.items():
            change = dict(zip(conditions, np.clip(values - then, -3, 3).T, strict=True))
            yield from ((f"{name} from {memory}", column) for name, column in change.items())
            yield f"distance: either way from {memory}", np.abs(change["distance: change"])
            yield f"class: drop from {memory}", np.maximum(change["class: grade"], 0)
        yield "class: official rating", self.races.centred(conditions["class: official rating"])
        yield "weight: today", self.weight
        yield "weight: today, squared", self.weight**2
        yield "draw: today", self.draw
        yield "draw: today, squared", self.draw**2
        yield "experience: age", self.races.centred(np.log(runs.number("age"))) * 3

    def freshness(self) -> Named:
        """Experience, workload and time off."""
        yield "experience: debut", 1.0 * (self.starts == 0)
        yield "experience: second run", 1.0 * (self.starts == 1)
        yield "experience: log runs", np.log1p(self.starts)
        for name, feat in (("win", self.runs.won > 0), ("place", self.runs.number("placed") == 1)):
            days = Past(self.runs.horse, self.runs.day, self.runs.decided & feat).days_since
            yield f"past runs: log days since a {name}", np.log(days / 100)
            yield f"past runs: never a {name}", 1.0 * np.isnan(days)
        yield "experience: doubt about ability", self.doubt
        workload = self.past.sums(np.ones((len(self.runs), 2)), [30, 180])
        yield "time off: runs lately", workload[:, 0]
        yield "time off: runs this season", np.log1p(workload[:, 1])
        yield "time off: log days", self.rest
        for knot in (11, 25, 70):
            yield f"time off: log days past {knot}", np.maximum(self.rest - np.log(knot / 25), 0)

    def suits(self) -> Named:
        """The horse's record with today's jockey, trainer, distance and course."""
        runs = self.runs
        marks = np.column_stack([np.ones(len(runs)), runs.score, self.win])
        settings = {
            "jockey": self.jockey,
            "trainer": self.trainer,
            "distance": self.trip,
            "course": self.track,
        }
        for theme, setting in settings.items():
            count, score, wins = self.past_of(joint_code(setting, runs.horse)).sums(marks, YEAR).T
            last = self.past.last(1.0 * setting)
            yield f"{theme}: new since last run", 1.0 * ((last != setting) & (last > 0) & (setting > 0))
            yield f"{theme}: runs together", np.log1p(count)
            yield f"{theme}: finishes together", score / (count + 2)
            yield f"{theme}: wins together", wins / (count + 2)
        alike = self.past_of(joint_code(self.track, self.trip, runs.horse))
        marks = np.column_stack([runs.score, runs.pace, runs.support])
        yield "course: new to it at this distance", np.isnan(alike.days_since) * (self.track > 0) * 1.0
        for memory, table in {"last run": alike.last(marks), "usual": alike.means(marks, 120, 1)}.items():
            for mark, column in zip(("finish", "time", "price"), table.T, strict=True):
                yield f"course: {mark} over course and distance, {memory}", column

    def people(self) -> Named:
        """The form of jockeys and trainers."""
        marks = {"finishes": self.runs.score, "wins": self.win, "prices": self.runs.support}
        records = {
            "jockey: lately": (self.jockey, 20),
            "jockey: this year": (self.jockey, YEAR),
            "jockey: for this trainer": (joint_code(self.jockey, self.trainer), YEAR),
            "trainer: lately": (self.trainer, 20),
            "trainer: this year": (self.trainer, YEAR),
            "trainer: with newcomers or not": (joint_code(self.trainer, 1 * (self.starts > 0)), YEAR),
            "trainer: at this course": (joint_code(self.trainer, self.track), YEAR),
        }
        values = np.column_stack([*marks.values()])
        for name, (subject, half_life) in records.items():
            means = self.past_of(subject).means(values, half_life, 15)
            yield from ((f"{name}, {mark}", 3 * column) for mark, column in zip(marks, means.T, strict=True))

    def interplay(self) -> Named:
        """When evidence counts for more or less: in a young horse, after a rest, among unknown rivals."""
        runs, races = self.runs, self.races
        finish, price = np.nan_to_num(self.past.last(np.column_stack([runs.score, runs.support + 0.5]))).T
        evidence = {
            "past runs: ability": self.level,
            "past runs: last finish": finish,
            "past prices: last price": price,
            "jockey: ability": 3 * races.centred(self.ability["jockey"]["price"]),
        }
        settings = {
            "inexperience": 2 * self.green,
            "log runs": np.log1p(self.starts) - 2,
            "time off": np.maximum(self.rest, 0),
            "the field's inexperience": 3 * races.mean(self.green) - 0.5,
            "field size": 2 * np.log(runs.field / 10),
            "ability": self.level / 2,
        }
        for name, value in evidence.items():
            yield from ((f"{name} × {setting}", value * by) for setting, by in settings.items())
        yield "past runs: last finish, squared", finish**2
        yield "past runs: last finish × last price", finish * price
        yield "past prices: last price, squared", price**2 / 2
        yield (
            "trainer: ability × inexperience",
            6 * races.centred(self.ability["trainer"]["price"]) * self.green,
        )
        yield "experience: debut × the field's inexperience", (self.starts == 0) * races.mean(self.green) * 3
