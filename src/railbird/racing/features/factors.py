"""The features of the form model, a function for each factor.

A feature's name is "theme: detail", and the themes are what a card gives as reasons. Each is scaled to a
spread of about a half. One whose columns are missing is 0 for every runner. Memory comes in several lengths
(the last run, two half-lives, slow and fast abilities), so fitting their weights learns the rate of decay.
"""

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.racing.features.abilities import YEAR
from railbird.racing.features.inputs import LAST, LONG, MEMORIES, RECENT, FactorInputs, Named
from railbird.racing.runs import TIME_SCALE, joint_code


def abilities(inputs: FactorInputs) -> Named:
    """What each part has added to finishes, times and prices, allowing for the opposition."""
    for mark, ability in inputs.ability["horse"].items():
        yield f"{'past prices' if 'price' in mark else 'past runs'}: ability by {mark}", ability
    for part in [*inputs.ability][1:]:
        for mark in ("finish", "time", "price"):
            yield f"{part}: ability by {mark}", 2 * inputs.ability[part][mark]
    yield "jockey: ability by price and finish", 2 * inputs.ability["jockey"]["price and finish"]


def rivals(inputs: FactorInputs) -> Named:
    """The rivals of a horse's last two races who have run since show how strong those races were."""
    runs, past, shown = inputs.runs, inputs.past, {}
    race = inputs.races.codes + 1 + runs.memory.carried("races", len(inputs.races))
    for which in ("last", "earlier"):
        (race,) = past.last([race])
        since = runs.past_of(np.nan_to_num(race).astype(np.int64))
        shown[which] = since.means([*inputs.surprise.values()], np.inf, 3)
        for mark, column in zip(inputs.surprise, shown[which], strict=True):
            yield f"opposition: later {mark} of {which} rivals", column
    prices = shown["last"][1]
    yield "opposition: later prices of last rivals × inexperience", 2 * prices * inputs.green
    yield "opposition: later prices of last rivals, a run ago", past.last([prices])[0]


def past_runs(inputs: FactorInputs) -> Named:
    """How the horse ran, and with what help or hindrance."""
    runs, races, speed = inputs.runs, inputs.races, _race_speed(inputs)
    finish, price = inputs.past.last([runs.score, runs.support])
    yield "past runs: finish, run before", inputs.past.last([finish])[0]
    yield from inputs.recalled(
        {
            "past runs: finish": (runs.score, LAST, RECENT, LONG),
            "past runs: surprise": (inputs.unexplained["finishes"], RECENT),
            "past runs: time behind the winner": (np.log1p(np.clip(runs.margin, 0, 6)) - 0.8, LAST, LONG),
            "past runs: nearness to the winner": (2 * np.exp(-np.maximum(runs.margin, 0)) - 0.8, RECENT),
            "past runs: winning margin": (2 * np.clip(-runs.margin, 0, 1.5), LAST),
            "past runs: win": (inputs.win, LAST, RECENT, LONG),
            "past prices: log chance": (runs.support, LAST, RECENT),
            "past prices: surprise": (inputs.unexplained["prices"], RECENT),
            "past prices: chance": (10 * (runs.market - 1 / runs.field), LAST, RECENT, LONG),
            "weight: carried": (inputs.weight, LONG),
            "draw: stall": (inputs.draw, LAST, RECENT, LONG),
            "draw: bias": (inputs.draw_bias[0], RECENT),
            "jockey: ability": (inputs.jockey_level, RECENT, LONG),
            "opposition: field size": (3 * np.log(runs.field / 10), RECENT),
            "opposition: speed": (speed, LAST, LONG),
            "opposition: speed for its class": (
                speed - 0.8 * inputs.days.centred(inputs.field_strength),
                LONG,
            ),
            "opposition: inexperience": (inputs.field_green, LAST, LONG),
            "opposition: recent finishes": (2 * races.mean(finish), LAST, LONG),
            "opposition: recent prices": (2 * races.mean(price), LAST, RECENT),
        }
    )


def _race_speed(inputs: FactorInputs) -> Floats:
    """How fast the race was run for its track and distance, against the other races of its day."""
    runs = inputs.runs
    time = inputs.races.mean(np.log(runs.number("finish_seconds")))
    time = runs.once_decided(np.where(time == 0, np.nan, time))
    return inputs.days.centred(np.clip((inputs.par(time) - time) / TIME_SCALE, -4, 4))


def extremes(inputs: FactorInputs) -> Named:
    """The best and the worst of the last few runs, since a horse often has an excuse for a bad one."""
    runs = inputs.runs
    latest = [inputs.past.last([runs.score, runs.pace, runs.support])]
    for _ in range(5):
        latest.append(inputs.past.last(latest[-1]))
    finish, time, price = np.swapaxes(latest, 0, 1)
    for name, lately in (("finish", finish[:3]), ("time", time[:3])):
        yield f"past runs: {name}, best of three", np.fmax.reduce(lately)
        yield f"past runs: {name}, worst of three", np.fmin.reduce(lately)
    yield "past runs: finish, best of six", np.fmax.reduce(finish)
    yield "past prices: log chance, best of six", np.fmax.reduce(price)


def changes(inputs: FactorInputs) -> Named:
    """How today's conditions differ from those the horse is used to."""
    runs = inputs.runs
    conditions = {
        "class: strength of field": inputs.field_strength,
        "class: grade": runs.number("race_class"),
        "class: official rating": runs.number("official_rating") / 10,
        "distance: change": 5 * inputs.log_distance,
        "weight: change": 20 * np.log(runs.number("weight")),
    }
    values = np.array([*conditions.values()])
    last, usual = (
        dict(zip(conditions, np.clip(values - then, -3, 3), strict=True))
        for then in (inputs.past.last(values), inputs.past.means(values, 120))
    )
    yield from ((f"{name} from usual", change) for name, change in usual.items())
    for name in ("class: strength of field", "class: official rating", "distance: change"):
        yield f"{name} from last run", last[name]
    yield "distance: either way from last run", np.abs(last["distance: change"])
    further = usual["distance: change"]
    liked, tried = inputs.past.sums(further * [inputs.surprise["finishes"], further], 2 * YEAR, resting=False)
    yield "distance: how such changes have suited", 2 * further * liked / (tried + 4)
    yield "class: drop from usual", np.maximum(usual["class: grade"], 0)


def handicap(inputs: FactorInputs) -> Named:
    """The weight, and the official rating beside those that the horse has run to and won from."""
    runs, races = inputs.runs, inputs.races
    rating = runs.number("official_rating") / 10
    # A handicapper's sum: the field's mean rating, plus the time ahead of it, plus the weight given to it.
    figure = np.where(np.isnan(rating), np.nan, races.mean(rating) + 0.8 * runs.pace + inputs.weight / 2)
    (ran_to,) = inputs.past.means([figure], MEMORIES[RECENT][0])
    (won_from,) = inputs.since_win.last([rating])
    yield "class: official rating", races.centred(rating)
    yield "class: official rating × inexperience", races.centred(rating) * 2 * inputs.green
    yield "class: ran above its rating", np.clip(ran_to - rating, -3, 3)
    yield "class: under its winning rating", 1.0 * (rating <= won_from)
    yield "class: unrated", 1.0 * np.isnan(rating)
    yield "weight: today", inputs.weight
    yield "weight: today, squared", inputs.weight**2
    yield "weight: bias here", inputs.bias(inputs.weight)[0]


def draw(inputs: FactorInputs) -> Named:
    """The stall, and what it has been worth from this start."""
    yield "draw: today", inputs.draw
    yield "draw: today, squared", inputs.draw**2
    yield from zip(("draw: bias here", "draw: bias here, by prices"), inputs.draw_bias, strict=True)
    yield "draw: bias here lately", inputs.bias(inputs.draw, 40)[0]


def freshness(inputs: FactorInputs) -> Named:
    """Experience, workload and time off."""
    runs = inputs.runs
    yield "experience: age", inputs.races.centred(np.log(runs.number("age"))) * 3
    yield "experience: debut", 1.0 * (inputs.starts == 0)
    yield "experience: second run", 1.0 * (inputs.starts == 1)
    yield "experience: log runs", np.log1p(inputs.starts)
    yield "past runs: log wins", np.log1p(inputs.wins)
    since_place = runs.past_of(runs.horse, runs.number("placed") == 1).days_since
    yield "past runs: log days since a win", np.log(inputs.since_win.days_since / 100)
    yield "past runs: log days since a place", np.log(since_place / 100)
    yield "past runs: never a place", 1.0 * np.isnan(since_place)
    yield "time off: runs lately", inputs.past.sums([np.ones(len(runs))], 30)[0]
    yield "time off: log days", inputs.rest
    for knot in (11, 25):
        yield f"time off: log days past {knot}", np.maximum(inputs.rest - np.log(knot / 25), 0)


def suits(inputs: FactorInputs) -> Named:
    """The horse's record with today's jockey, trainer, distance and course."""
    runs = inputs.runs
    people = {"jockey": inputs.jockey, "trainer": inputs.trainer}
    for theme, setting in (people | {"distance": inputs.trip, "course": inputs.track}).items():
        count, wins = runs.past_of(joint_code(setting, runs.horse)).sums(
            [np.ones(len(runs)), inputs.win], YEAR
        )
        if theme in people:
            yield f"{theme}: wins together", wins / (count + 2)
        else:
            yield f"{theme}: runs together", np.log1p(count)
    jockey, trainer, trip = inputs.past.last([inputs.jockey, inputs.trainer, inputs.trip])
    for theme, setting, last in (("trainer", inputs.trainer, trainer), ("distance", inputs.trip, trip)):
        yield f"{theme}: new since last run", 1.0 * ((last != setting) & (last > 0) & (setting > 0))
    yield "jockey: kept × ability", (jockey == inputs.jockey) * inputs.jockey_level
    alike = runs.past_of(joint_code(inputs.track, inputs.trip, runs.horse))
    yield "course: new to it at this distance", np.isnan(alike.days_since) * (inputs.track > 0) * 1.0
    yield "course: finish over course and distance", alike.means([runs.score], 120, 1)[0]
    for mark, column in zip(("time", "price"), alike.last([runs.pace, runs.support]), strict=True):
        yield f"course: last {mark} over course and distance", column


def people(inputs: FactorInputs) -> Named:
    """The form of trainers, and where they and jockeys do better than their abilities say."""
    runs, stage = inputs.runs, np.minimum(inputs.starts, 3).astype(np.int64)
    trainers = runs.past_of(inputs.trainer)
    for name, half_life in (("lately", 20), ("this year", YEAR)):
        yield f"trainer: finishes {name}", 3 * trainers.means([runs.score], half_life, 15)[0]
    records = {
        "jockey: at this course": joint_code(inputs.jockey, inputs.track),
        "trainer: at this course": joint_code(inputs.trainer, inputs.track),
        "trainer: at this stage of a career": joint_code(inputs.trainer, stage),
    }
    for name, subject in records.items():
        means = runs.past_of(subject).means([*inputs.unexplained.values()], 2 * YEAR, 20)
        yield from zip((f"{name}, {mark}" for mark in inputs.unexplained), 3 * means, strict=True)


def interplay(inputs: FactorInputs) -> Named:
    """When evidence counts for more or less: in a young horse, after a rest, among unknown rivals."""
    runs, races = inputs.runs, inputs.races
    # Prices are close in a handicap, and far apart where horses meet on level terms.
    spread = np.sqrt(races.mean(races.centred(runs.support) ** 2))
    finish, price, inequality = inputs.past.last([runs.score, runs.support + 0.5, spread])
    finish, price, unequal = np.nan_to_num(finish), np.nan_to_num(price), races.centred(inequality)
    green, career, rested, able = ("inexperience", "log runs", "time off", "ability")
    uneven, strong, unknown, size = (
        f"the field's {each}" for each in ("inequality", "strength", green, "size")
    )
    settings = {
        green: 2 * inputs.green,
        career: np.log1p(inputs.starts) - 2,
        rested: np.maximum(inputs.rest, 0),
        able: inputs.level / 2,
        uneven: 2 * races.mean(inequality - 0.8),
        strong: 2 * inputs.field_strength,
        unknown: inputs.field_green,
        size: 2 * np.log(runs.field / 10),
    }
    evidence: dict[str, tuple[Floats, *tuple[str, ...]]] = {
        "past runs: ability": (inputs.level, green, career, rested, uneven, strong, size),
        "past runs: last finish": (finish, green, rested, able, uneven, strong),
        "past prices: last price": (price, green, career, rested, able, uneven),
        "jockey: ability": (inputs.jockey_level, green, career, rested, able, unknown, size),
        "opposition: inequality": (unequal, green),
        "experience: inexperience": (2 * inputs.green, career, uneven, strong, unknown, size),
        "experience: debut": (1.0 * (inputs.starts == 0), unknown),
        "time off: log days": (inputs.rest / 2, green, rested, able, uneven, strong),
    }
    for name, (value, *crossed) in evidence.items():
        yield from ((f"{name} × {setting}", value * settings[setting]) for setting in crossed)
    yield "opposition: inequality", unequal
    yield "past runs: last finish, squared", finish**2
    yield "past runs: last finish × last price", finish * price


FACTORS = (
    abilities,
    rivals,
    past_runs,
    extremes,
    changes,
    handicap,
    draw,
    freshness,
    suits,
    people,
    interplay,
)
