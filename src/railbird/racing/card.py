"""Chances for a card: its races join the history with no result, and are forecast as in a backtest."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.betting.frames import in_order
from railbird.betting.schemas import SELECTION
from railbird.forecasting.combination import Combination
from railbird.forecasting.leaks import too_good
from railbird.forecasting.pricing import chance_columns, win_chances
from railbird.forecasting.refitting import refit_windows, stretches, window_of_rows
from railbird.forecasting.user_chances import user_forecasts
from railbird.numerics.arrays import Flags, Floats
from railbird.racing.features.matrix import OwnFactors
from railbird.racing.model.form import CONDITIONS, evidence_of
from railbird.racing.model.record import record_effects
from railbird.racing.model.shipped import shipped
from railbird.racing.model.walk_forward import Study, studies
from railbird.racing.rating.careers import Careers, careers_of
from railbird.racing.rating.rates import field_rate, learn_half_life
from railbird.racing.runs import Runs
from railbird.shelves import Shelf, key_of

# The history speaks alone for a horse once it holds this many of its runs, or all that the card counts.
ENOUGH_RUNS = 4
PEOPLE = ("jockey", "trainer")
# A past race with this many runners, and this share of them in a race on the card, is that race.
SAME_RACE_RUNNERS, SAME_RACE_SHARE, LEAST_STARTING = 4, 0.9, 0.6
# What a history teaches with, beside its conditions.
TEACHING = (
    "date",
    "identity",
    "won",
    "placed",
    "position",
    "places_paid",
    "win_odds",
    "early_odds",
    "finish_seconds",
)
# An earlier study is looked for at so many refit windows, which is some years of racing.
LOOKED_BACK = 100


@dataclass(frozen=True, kw_only=True)
class Method:
    own: OwnFactors
    # Whether the card's prices are early ones.
    early: bool
    # The user's forecasts, and whether they are combined with the prices.
    given: pl.DataFrame | None
    combined: bool
    shelf: Shelf


@dataclass(frozen=True, kw_only=True)
class CardForecast:
    # In the card's order: the chances, `trusted`, and `past_runs` in the history.
    chances: pl.DataFrame
    # In the same order, what each theme added to the log of the runner's form chance.
    effects: pl.DataFrame
    careers: Careers
    combination: Combination
    half_life_days: float
    history_races: int
    # Whether the forecasts did so well in the history that they must have seen its results.
    too_good: bool
    unused_columns: list[str]


def met_on(card: pl.DataFrame, history: pl.DataFrame) -> pl.Series:
    """The days, in order, on which the history holds one of the card's races."""
    entered = card.select("identity", "race", runners=pl.len().over("race"))
    ran = history.filter(
        "ran", pl.col("event").is_in(history.join(card, "identity", "semi")["event"].implode())
    )
    ran = ran.select("identity", "date", "event", field=pl.len().over("event"))
    met = entered.join(ran, on="identity").group_by("race", "runners", "date", "event", "field").len()
    shared, field, runners = pl.col("len"), pl.col("field"), pl.col("runners")
    # The card may list horses that were later withdrawn.
    same = met.filter(
        shared >= SAME_RACE_RUNNERS, shared >= SAME_RACE_SHARE * field, shared >= LEAST_STARTING * runners
    )
    # Small stables meet again and again, so only a field that has met just once marks a day.
    return same.filter(pl.len().over("race") == 1, pl.col("date") > history["date"].min())["date"].sort()


def forecast_card(card: pl.DataFrame, history: pl.DataFrame | None, method: Method) -> CardForecast:
    """Forecast a card's runners. Each has a date, and sees only the history before it."""
    entries = card.with_row_index("row").with_columns(
        ran=True,
        position=pl.lit(None, pl.Int64),
        won=pl.lit(None, pl.Boolean),
        placed=pl.lit(None, pl.Boolean),
    )
    if method.early:
        entries = entries.with_columns(early_odds="win_odds", win_odds=None)
    earlier = entries.clear() if history is None else history.filter(pl.col("date") < card["date"].max())
    # Weights that were learned beside a column would mislead on a card without it.
    unused = [name for name in CONDITIONS if earlier[name].count() and not _usable(card[name], earlier[name])]
    taught = [
        name
        for name in (*TEACHING, *CONDITIONS, *(f"+{each}" for each in method.own.headings))
        if name not in unused
    ]
    rows = pl.concat(
        [
            earlier.select(pl.selectors.by_name(*SELECTION, "ran", *taught, require_all=False)),
            in_order(entries.drop(unused), "date", *SELECTION),
        ],
        how="diagonal_relaxed",
    )
    whole = Runs.of(
        rows if method.given is None else rows.join(method.given, SELECTION, "left"), early=method.early
    )
    on_card = whole.table["row"].is_not_null().to_numpy()
    today = Runs.of(whole.table.filter(on_card), early=method.early)
    effects = record_effects(today, shipped()["record"])
    if method.given is not None:
        found = _from_yours(whole, on_card, combined=method.combined)
    elif whole.decided.any():
        found = _from_history(
            whole, effects, method, whole.table.select(pl.selectors.by_name(*taught, require_all=False))
        )
    else:
        found = _from_records(today, effects)
    order = today.table["row"].arg_sort()
    centred = pl.DataFrame({theme: today.races.centred(effect) for theme, effect in found.effects.items()})
    runs = (
        card.select("identity", today="date")
        .with_row_index()
        .join(
            earlier.drop_nulls("won").filter(pl.len().over("event") > 1).select("identity", "date"),
            "identity",
        )
        .filter(pl.col("date") < pl.col("today"))
    )
    return CardForecast(
        chances=found.chances[order].with_columns(past_runs=np.bincount(runs["index"], minlength=len(card))),
        effects=centred[order],
        careers=careers_of(card, earlier, field_rate(today)[order.to_numpy()]),
        combination=found.combination,
        half_life_days=found.half_life,
        too_good=found.too_good,
        unused_columns=unused,
        history_races=int(whole.decided[whole.races.starts].sum()),
    )


class _Found(NamedTuple):
    """Of the card's runners, in the order of `Runs`."""

    chances: pl.DataFrame
    effects: dict[str, Floats]
    combination: Combination
    half_life: float
    too_good: bool = False


def _from_yours(whole: Runs, on_card: Flags, *, combined: bool) -> _Found:
    yours, combination = user_forecasts(whole, on_card, combined=combined)
    incredible = too_good(whole, whole.number("p_yours"))
    chances = yours.with_columns(p_form="p_yours", trusted=pl.col("trusted") & (not incredible))
    nothing = {"your forecast": np.zeros(len(chances))}
    return _Found(chances, nothing, combination, shipped()["half_life_days"], incredible)


def _from_history(whole: Runs, by_record: dict[str, Floats], method: Method, taught: pl.DataFrame) -> _Found:
    """The study of the windows before the card's comes from the shelf as far as it can, and goes back."""
    windows, evidence = refit_windows(whole), evidence_of(whole)
    first = int(whole.table["row"].is_not_null().arg_max() or 0)
    starts = [window.start for window in windows if window.start <= first]
    marks = taught.with_columns(race=whole.races.codes).hash_rows().to_numpy() * (
        2 * np.arange(len(whole), dtype=np.uint64) + 1
    )
    sums, settings = np.append(np.uint64(0), marks.cumsum()), repr((taught.schema, method.early, method.own))
    keys = {
        start: key_of("study", settings, f"{start} {sums[start]}") for start in starts[-LOOKED_BACK:] if start
    }
    done, arrays = next(
        ((start, kept) for start in reversed(keys) if (kept := method.shelf.get(keys[start]))), (0, {})
    )
    chances, effects, seen = [], list[pl.DataFrame](), 0
    parts = stretches(whole, arrays, windows[starts.index(done) :], ends=starts[-1:])
    # Nothing of the card's windows may be begun before the arrays have been shelved.
    halves = groupby(parts, key=lambda part: part[0].start >= starts[-1])
    for rows, study in (each for _, half in halves for each in studies(half, evidence, method.own)):
        runs, on_card = study.runs, study.runs.table["row"].is_not_null().to_numpy()
        strength, seems = study.form.strength.copy(), too_good(runs, runs.races.chances(study.form.strength))
        incredible = bool(runs.memory.carried("too good", seems) + seems)
        if on_card.any():
            mine = {theme: each[seen : seen + on_card.sum()] for theme, each in by_record.items()}
            strength[on_card], mixed = _with_records(study, on_card, mine)
            effects.append(pl.DataFrame(mixed))
            seen += on_card.sum()
        forecast, combination = study.forecast(strength, on_card)
        chances.append(forecast)
        half_life = learn_half_life(runs, shipped()["half_life_days"])
        if rows.stop == starts[-1]:
            method.shelf.put(keys[rows.stop], arrays, rows=rows.stop)
    themes = pl.concat(effects, how="diagonal").fill_null(0.0)
    trusted = pl.concat(chances).with_columns(pl.col("trusted") & (not incredible))
    return _Found(
        trusted, {each.name: each.to_numpy() for each in themes}, combination, half_life, incredible
    )


def _with_records(
    study: Study, on_card: Flags, by_record: dict[str, Floats]
) -> tuple[Floats, dict[str, Floats]]:
    """The card's strengths and what each theme adds, from the history and the card's records."""
    today, starts = Runs.of(study.runs.table.filter(on_card)), study.features.starts[on_card]
    career, nothing = _career_runs(today), np.zeros(len(today))
    trust = np.minimum(np.where(career > 0, starts / np.clip(career, 1, ENOUGH_RUNS), 1), 1)
    learned = study.features.by_theme(on_card, study.form.effects[window_of_rows(study.windows)[on_card]])
    effects = {
        theme: _mixed(today, learned.get(theme, nothing), by_record.get(theme, nothing), trust)
        for theme in learned | by_record
    }
    return _mixed(today, study.form.strength[on_card], sum(by_record.values(), nothing), trust), effects


def _usable(on_card: pl.Series, in_history: pl.Series) -> bool:
    """Whether the card has this column, and names most of its people as the history does."""
    if on_card.name in PEOPLE:
        return 2 * on_card.is_in(in_history.unique().implode()).sum() > on_card.count()
    return on_card.count() > 0


def _career_runs(today: Runs) -> Floats:
    """How many runs the card knows of, or NaN."""
    return np.fmax(today.number("times_placed") + today.number("times_unplaced"), today.number("form_runs"))


def _mixed(today: Runs, by_history: Floats, by_record: Floats, trust: Floats) -> Floats:
    """The history's view of each horse, as far as it is trusted, and the record's for the rest."""
    races = today.races
    level = races.mean(trust * by_history) / np.maximum(races.mean(trust), 1e-9)
    gap = level - races.mean(trust * by_record) / np.maximum(races.mean(trust), 1e-9)
    # The horses that both know show how the two scales line up.
    return trust * by_history + (1 - trust) * (by_record + gap)


def _from_records(today: Runs, effects: dict[str, Floats]) -> _Found:
    """With no history, every weight is a shipped one."""
    combination = Combination(**shipped()["combination"])
    p_form = today.races.chances(sum(effects.values(), np.zeros(len(today))))
    p_win = win_chances(today, p_form, np.array(combination.powers))
    chances = chance_columns(today, p_win, [slice(0, len(today))], np.full(len(today), True))
    chances = chances.with_columns(p_form=p_form, trusted=combination.adds & ~np.isnan(today.offered))
    return _Found(chances, effects, combination, shipped()["half_life_days"])
