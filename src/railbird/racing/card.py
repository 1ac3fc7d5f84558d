"""Chances for a card: its races join the history with no result, and are forecast as in a backtest."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import polars as pl

from railbird.forecasting.combination import Combination
from railbird.forecasting.pricing import chance_columns, win_chances
from railbird.forecasting.refitting import window_of_rows
from railbird.numerics.arrays import Floats
from railbird.racing.model.form import CONDITIONS
from railbird.racing.model.record import record_effects
from railbird.racing.model.shipped import shipped
from railbird.racing.model.walk_forward import study_form
from railbird.racing.rating.careers import Careers, careers_of
from railbird.racing.rating.rates import field_rate, learn_half_life
from railbird.racing.runs import Runs

# The history speaks alone for a horse once it holds this many of its runs, or all that the card counts.
ENOUGH_RUNS = 4
PEOPLE = ("jockey", "trainer")
# A past race with this many runners, and this share of a race on the card, is that race.
SAME_RACE_RUNNERS, SAME_RACE_SHARE = 4, 0.9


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
    unused_columns: list[str]


def day_of(card: pl.DataFrame, history: pl.DataFrame) -> date:
    """An undated card's day: the one after the history ends, unless the history holds its races."""
    entered = card.select("identity", "race", runners=pl.len().over("race"))
    ran = history.filter("ran").select("identity", "date", "event", field=pl.len().over("event"))
    met = entered.join(ran, on="identity").group_by("race", "runners", "date", "event", "field").len()
    size = pl.max_horizontal("runners", "field")
    same = met.filter(pl.col("len") >= SAME_RACE_RUNNERS, pl.col("len") >= SAME_RACE_SHARE * size)
    # Small stables meet again and again, so only a field that has met just once marks a day.
    days = same.filter(pl.len().over("race") == 1, pl.col("date") > history["date"].min())["date"]
    day: date = days.sort()[0] if len(days) else history["date"].sort()[-1] + timedelta(days=1)
    return day


def forecast_card(card: pl.DataFrame, history: pl.DataFrame | None) -> CardForecast:
    """Forecast a card's runners. Each has a date, and sees only the history before it."""
    entries = card.with_row_index("row").with_columns(
        # No race of a history has an id like these.
        event=" " + pl.col("race"),
        ran=True,
        position=pl.lit(None, pl.Int64),
        won=pl.lit(None, pl.Boolean),
        placed=pl.lit(None, pl.Boolean),
    )
    earlier = entries.clear() if history is None else history.filter(pl.col("date") < card["date"].max())
    # Weights that were learned beside a column would mislead on a card without it.
    unused = [name for name in CONDITIONS if earlier[name].count() and not _usable(card[name], earlier[name])]
    runs = Runs.of(pl.concat([earlier, entries], how="diagonal_relaxed").drop(unused))
    on_card = runs.table["row"].is_not_null().to_numpy()
    today = Runs.of(runs.table.filter(on_card))
    effects = record_effects(today, shipped()["record"])
    nothing = np.zeros(len(today))
    by_record = sum(effects.values(), nothing)
    half_life, starts = shipped()["half_life_days"], nothing

    if runs.decided.any():
        study = study_form(runs)
        starts, career = study.features.starts[on_card], _career_runs(today)
        trust = np.minimum(np.where(career > 0, starts / np.clip(career, 1, ENOUGH_RUNS), 1), 1)
        strength = study.form.strength.copy()
        strength[on_card] = _mixed(today, strength[on_card], by_record, trust)
        learned = study.features.by_theme(on_card, study.form.effects[window_of_rows(study.windows)[on_card]])
        effects = {
            theme: _mixed(today, learned.get(theme, nothing), effects.get(theme, nothing), trust)
            for theme in learned | effects
        }
        chances, combination = study.forecast(strength, on_card)
        half_life = learn_half_life(runs, half_life)
    else:
        chances, combination = _from_records(today, by_record)

    order = today.table["row"].arg_sort()
    centred = pl.DataFrame({theme: today.races.centred(effect) for theme, effect in effects.items()})
    return CardForecast(
        chances=chances.with_columns(past_runs=starts.astype(np.int64))[order],
        effects=centred[order],
        careers=careers_of(card, earlier, field_rate(today)[order.to_numpy()]),
        combination=combination,
        half_life_days=half_life,
        unused_columns=unused,
        history_races=int(runs.decided[runs.races.starts].sum()),
    )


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


def _from_records(today: Runs, strength: Floats) -> tuple[pl.DataFrame, Combination]:
    """With no history, every weight is a shipped one."""
    combination, p_form = Combination(**shipped()["combination"]), today.races.chances(strength)
    p_win = win_chances(today, p_form, np.array(combination.powers))
    chances = chance_columns(today, p_win, [slice(0, len(today))], np.full(len(today), True))
    return chances.with_columns(
        p_form=p_form, trusted=combination.adds & ~np.isnan(today.market)
    ), combination
