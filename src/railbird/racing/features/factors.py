"""The features of the form model, a function for each factor.

A feature's name is "theme: detail", and the themes are what a card gives as reasons. Each is scaled to a
spread of about a half. One whose columns are missing is 0 for every runner. Memory comes in several lengths
(the last run, the one before, two half-lives, slow and fast abilities), so fitting their weights learns the
rate of decay.
"""

from collections.abc import Iterator

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.numerics.groups import Groups
from railbird.racing.features.inputs import YEAR, FactorInputs
from railbird.racing.runs import TIME_SCALE, joint_code

Named = Iterator[tuple[str, Floats]]

# Half-lives in days, each with the runs' worth of average form that its mean is drawn toward.
MEMORIES = {"recent": (45.0, 0.5), "long": (240.0, 1.0)}


def abilities(inputs: FactorInputs) -> Named:
    """What each part has added to finishes, times and prices, allowing for the opposition."""
    for mark, ability in inputs.ability["horse"].items():
        yield f"{'past prices' if 'price' in mark else 'past runs'}: ability by {mark}", ability
    for part in [*inputs.ability][1:]:
        for mark in ("finish", "time", "price", "price, fast"):
            yield f"{part}: ability by {mark}", 2 * inputs.ability[part][mark]


def rivals(inputs: FactorInputs) -> Named:
    """The rivals of a horse's last two races who have run since show how strong those races were."""
    runs, horse = inputs.runs, inputs.ability["horse"]
    surprises = {"finishes": runs.score - horse["finish"], "prices": runs.support - horse["price"]}
    values = inputs.races.centred(np.column_stack([*surprises.values()]))
    race = inputs.races.codes + 1 + runs.memory.carried("races", len(inputs.races))
    for which in ("last", "earlier"):
        race = inputs.past.last(race)
        shown = inputs.runs.past_of(np.nan_to_num(race).astype(np.int64)).means(values, np.inf, 3)
        for mark, column in zip(surprises, shown.T, strict=True):
            yield f"opposition: later {mark} of {which} rivals", column
            yield f"opposition: later {mark} of {which} rivals × inexperience", 2 * column * inputs.green
            yield f"opposition: later {mark} of {which} rivals, a run ago", inputs.past.last(column)


def past_runs(inputs: FactorInputs) -> Named:
    """How the horse ran, and with what help or hindrance, at each length of memory."""
    runs, races = inputs.runs, inputs.races
    marks = {
        "past runs: finish": runs.score,
        "past runs: time": runs.pace,
        "past runs: time behind the winner": np.log1p(np.clip(runs.margin, 0, 6)) - 0.8,
        "past runs: nearness to the winner": 2 * np.exp(-np.maximum(runs.margin, 0)) - 0.8,
        "past runs: winning margin": 2 * np.clip(-runs.margin, 0, 1.5),
        "past runs: win": inputs.win,
        "past runs: place": 2 * (runs.number("placed") - runs.number("places_paid") / runs.field),
        "past prices: log chance": runs.support,
        "past prices: chance": 10 * (runs.market - 1 / runs.field),
        "weight: carried": inputs.weight,
        "draw: stall": inputs.draw,
        "draw: advantage": 3
        * races.centred(inputs.ability["draw"]["price"] + inputs.ability["draw"]["time"]),
        "jockey: ability": 3 * races.centred(inputs.ability["jockey"]["price"]),
        "opposition: field size": 3 * np.log(runs.field / 10),
        "opposition: speed": _race_speed(inputs),
        "opposition: inexperience": 3 * races.mean(inputs.green) - 0.5,
        "opposition: recent finishes": 2 * races.mean(inputs.past.last(runs.score)),
        "opposition: recent prices": 2 * races.mean(inputs.past.last(runs.support)),
    }
    values = np.column_stack([*marks.values()])
    recalled = {"last run": inputs.past.last(values)}
    recalled |= {name: inputs.past.means(values, *memory) for name, memory in MEMORIES.items()}
    recalled["run before"] = inputs.past.last(recalled["last run"][:, :2])
    for memory, table in recalled.items():
        for name, column in zip(marks, table.T, strict=False):
            yield f"{name}, {memory}", column


def _race_speed(inputs: FactorInputs) -> Floats:
    """How fast the race was run for its track and distance, against the other races of its day."""
    runs = inputs.runs
    time = inputs.races.mean(np.log(runs.number("finish_seconds")))
    time = runs.once_decided(np.where(time == 0, np.nan, time))
    par = inputs.par(time)
    speed = np.clip(np.where(par > 0, par - time, np.nan) / TIME_SCALE, -4, 4)
    return Groups.of((runs.day - runs.day[0]).astype(np.int64)).centred(speed)


def extremes(inputs: FactorInputs) -> Named:
    """The best and the worst of the last few runs, since a horse often has an excuse for a bad one."""
    runs = inputs.runs
    latest = [inputs.past.last(np.column_stack([runs.score, runs.pace, runs.support]))]
    for _ in range(5):
        latest.append(inputs.past.last(latest[-1]))
    tables = {
        "best of three": np.fmax.reduce(latest[:3]),
        "worst of three": np.fmin.reduce(latest[:3]),
        "best of six": np.fmax.reduce(latest),
    }
    marks = ("past runs: finish", "past runs: time", "past prices: log chance")
    for memory, table in tables.items():
        yield from ((f"{mark}, {memory}", column) for mark, column in zip(marks, table.T, strict=True))


def changes(inputs: FactorInputs) -> Named:
    """Today's conditions, and how they differ from those the horse is used to."""
    runs = inputs.runs
    conditions = {
        "class: strength of field": inputs.races.mean(inputs.ability["horse"]["price"]),
        "class: grade": runs.number("race_class"),
        "class: official rating": runs.number("official_rating") / 10,
        "distance: change": 5 * inputs.log_distance,
        "weight: change": 20 * np.log(runs.number("weight")),
    }
    values = np.column_stack([*conditions.values()])
    sums = inputs.past.sums(np.hstack([values, ~np.isnan(values)]), 120, resting=False)
    total, count = np.hsplit(sums, 2)
    before = {"last run": inputs.past.last(values), "usual": total / np.where(count > 0, count, np.nan)}
    for memory, then in before.items():
        change = dict(zip(conditions, np.clip(values - then, -3, 3).T, strict=True))
        yield from ((f"{name} from {memory}", column) for name, column in change.items())
        yield f"distance: either way from {memory}", np.abs(change["distance: change"])
        yield f"class: drop from {memory}", np.maximum(change["class: grade"], 0)
    yield "class: official rating", inputs.races.centred(conditions["class: official rating"])
    yield "weight: today", inputs.weight
    yield "weight: today, squared", inputs.weight**2
    yield "draw: today", inputs.draw
    yield "draw: today, squared", inputs.draw**2
    yield "experience: age", inputs.races.centred(np.log(runs.number("age"))) * 3


def freshness(inputs: FactorInputs) -> Named:
    """Experience, workload and time off."""
    yield "experience: debut", 1.0 * (inputs.starts == 0)
    yield "experience: second run", 1.0 * (inputs.starts == 1)
    yield "experience: log runs", np.log1p(inputs.starts)
    for name, feat in (("win", inputs.runs.won > 0), ("place", inputs.runs.number("placed") == 1)):
        days = inputs.runs.past_of(inputs.runs.horse, feat).days_since
        yield f"past runs: log days since a {name}", np.log(days / 100)
        yield f"past runs: never a {name}", 1.0 * np.isnan(days)
    yield "experience: doubt about ability", inputs.ability_sd
    workload = inputs.past.sums(np.ones((len(inputs.runs), 2)), [30, 180])
    yield "time off: runs lately", workload[:, 0]
    yield "time off: runs this season", np.log1p(workload[:, 1])
    yield "time off: log days", inputs.rest
    for knot in (11, 25, 70):
        yield f"time off: log days past {knot}", np.maximum(inputs.rest - np.log(knot / 25), 0)


def suits(inputs: FactorInputs) -> Named:
    """The horse's record with today's jockey, trainer, distance and course."""
    runs = inputs.runs
    marks = np.column_stack([np.ones(len(runs)), runs.score, inputs.win])
    settings = {
        "jockey": inputs.jockey,
        "trainer": inputs.trainer,
        "distance": inputs.trip,
        "course": inputs.track,
    }
    for theme, setting in settings.items():
        count, score, wins = inputs.runs.past_of(joint_code(setting, runs.horse)).sums(marks, YEAR).T
        last = inputs.past.last(1.0 * setting)
        yield f"{theme}: new since last run", 1.0 * ((last != setting) & (last > 0) & (setting > 0))
        yield f"{theme}: runs together", np.log1p(count)
        yield f"{theme}: finishes together", score / (count + 2)
        yield f"{theme}: wins together", wins / (count + 2)
    alike = inputs.runs.past_of(joint_code(inputs.track, inputs.trip, runs.horse))
    marks = np.column_stack([runs.score, runs.pace, runs.support])
    yield "course: new to it at this distance", np.isnan(alike.days_since) * (inputs.track > 0) * 1.0
    for memory, table in {"last run": alike.last(marks), "usual": alike.means(marks, 120, 1)}.items():
        for mark, column in zip(("finish", "time", "price"), table.T, strict=True):
            yield f"course: {mark} over course and distance, {memory}", column


def people(inputs: FactorInputs) -> Named:
    """The form of jockeys and trainers."""
    marks = {"finishes": inputs.runs.score, "wins": inputs.win, "prices": inputs.runs.support}
    records = {
        "jockey: lately": (inputs.jockey, 20),
        "jockey: this year": (inputs.jockey, YEAR),
        "jockey: for this trainer": (joint_code(inputs.jockey, inputs.trainer), YEAR),
        "trainer: lately": (inputs.trainer, 20),
        "trainer: this year": (inputs.trainer, YEAR),
        "trainer: with newcomers or not": (joint_code(inputs.trainer, 1 * (inputs.starts > 0)), YEAR),
        "trainer: at this course": (joint_code(inputs.trainer, inputs.track), YEAR),
    }
    values = np.column_stack([*marks.values()])
    for name, (subject, half_life) in records.items():
        means = inputs.runs.past_of(subject).means(values, half_life, 15)
        yield from ((f"{name}, {mark}", 3 * column) for mark, column in zip(marks, means.T, strict=True))


def interplay(inputs: FactorInputs) -> Named:
    """When evidence counts for more or less: in a young horse, after a rest, among unknown rivals."""
    runs, races = inputs.runs, inputs.races
    finish, price = np.nan_to_num(inputs.past.last(np.column_stack([runs.score, runs.support + 0.5]))).T
    evidence = {
        "past runs: ability": inputs.level,
        "past runs: last finish": finish,
        "past prices: last price": price,
        "jockey: ability": 3 * races.centred(inputs.ability["jockey"]["price"]),
        "opposition: inequality": inputs.inequality - races.mean(inputs.inequality),
        "experience: inexperience": 2 * inputs.green,
        "time off: log days": inputs.rest / 2,
    }
    settings = {
        "the field's inequality": 2 * races.mean(inputs.inequality - 0.8),
        "the field's strength": 2 * races.mean(inputs.ability["horse"]["price"]),
        "inexperience": 2 * inputs.green,
        "log runs": np.log1p(inputs.starts) - 2,
        "time off": np.maximum(inputs.rest, 0),
        "the field's inexperience": 3 * races.mean(inputs.green) - 0.5,
        "field size": 2 * np.log(runs.field / 10),
        "ability": inputs.level / 2,
    }
    for name, value in evidence.items():
        yield from ((f"{name} × {setting}", value * by) for setting, by in settings.items())
    yield "opposition: inequality", inputs.inequality - races.mean(inputs.inequality)
    yield "past runs: last finish, squared", finish**2
    yield "past runs: last finish × last price", finish * price
    yield "past prices: last price, squared", price**2 / 2
    yield (
        "trainer: ability × inexperience",
        6 * races.centred(inputs.ability["trainer"]["price"]) * inputs.green,
    )
    yield "experience: debut × the field's inexperience", (inputs.starts == 0) * races.mean(inputs.green) * 3


FACTORS = (abilities, rivals, past_runs, extremes, changes, freshness, suits, people, interplay)
