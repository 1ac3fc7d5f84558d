"""From forecasts and prices to the final chances of a win and of a place."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from railbird.betting.schemas import SELECTION
from railbird.forecasting.combination import LEAST_CHANCE, PRIOR, Combination, log_terms
from railbird.forecasting.contests import Contests
from railbird.forecasting.refitting import TrainingSet, posteriors, strengths, window_of_rows
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.logit import Gaussian
from railbird.odds.finishing import Law, law_terms, place_chances, usual_law

# How far a circuit's slopes and bends are expected to lie from the usual ones.
LAW_SD = (0.1, 0.03)


@dataclass(frozen=True)
class Combined:
    p_win: Floats
    # Whether p_win departs from the market, because the forecasts have been shown to add to it.
    adds: Flags
    # The one in force on the last day.
    latest: Combination


def combine(contests: Contests, chance: Floats, informed: Flags, windows: list[slice]) -> Combined:
    """Forecasts and prices together, by powers learned where the forecasts had something to go on."""
    market, starts = contests.offered, contests.races.starts
    informed = informed & ~np.isnan(market)
    usable, window = contests.decided & informed, window_of_rows(windows)
    held = posteriors(TrainingSet(log_terms(chance, market), contests.won, usable, PRIOR), contests, windows)
    before = np.searchsorted(starts[usable[starts]], [each.start for each in windows])
    before = (before + int(contests.memory.carried("combined", usable[starts].sum()))).tolist()
    fits = [Combination.of(posterior, races) for posterior, races in zip(held, before, strict=True)]
    adds = np.array([each.adds for each in fits])[window] & informed
    powers = np.where(adds[:, None], np.array([each.powers for each in fits])[window], (0.0, 1.0))
    return Combined(win_chances(contests, chance, powers), adds & (contests.field > 1), fits[-1])


def win_chances(contests: Contests, p_form: Floats, powers: Floats) -> Floats:
    """The combination at each runner's α and β.

    Where prices are missing, the unpriced keep their form chances and the priced share the rest by price.
    """
    races, implied = contests.races, np.nan_to_num(1 / contests.odds)
    combined = races.chances(np.sum(log_terms(p_form, contests.offered) * powers, axis=1))
    rest, book = (races.spread(races.totals(values)) for values in (p_form * (implied > 0), implied))
    patched = np.where(implied > 0, rest * implied / np.maximum(book, LEAST_CHANCE), p_form)
    return np.where(np.isnan(contests.offered), patched, combined)


def _learn_law(contests: Contests, p_win: Floats, windows: list[slice]) -> Floats:
    """The law of finishing order on the eve of each window, from races where the second or third is known."""
    (ahead, level), races, terms = contests.finish, contests.races, law_terms(p_win, contests.field)
    learned = []
    for beaten_by, usual in enumerate(np.reshape(usual_law(), (2, 2)), start=1):
        took_it = 1.0 * ((ahead == beaten_by) & (level == 1))
        usable = contests.decided & (races.mean(took_it) > 0) & (ahead >= beaten_by)
        learned.append(
            strengths(TrainingSet(terms, took_it, usable, Gaussian.around(usual, LAW_SD)), contests, windows)[
                1
            ]
        )
    # Whatever a few races say, a better chance of winning is no worse a chance of a place.
    return np.clip(np.hstack(learned), [0.5, -0.12] * 2, [1.2, 0.03] * 2)


def chance_columns(contests: Contests, p_win: Floats, windows: list[slice], wanted: Flags) -> pl.DataFrame:
    """The wanted runners' keys and chances, with places by the law that earlier windows taught."""
    law = _learn_law(contests, p_win, windows)[window_of_rows(windows)][wanted]
    rows, race = contests.table.filter(wanted), contests.races.among(wanted).codes
    return rows.select(SELECTION).with_columns(
        p_market=pl.Series(contests.offered[wanted], nan_to_null=True),
        p_final=pl.Series(contests.market[wanted], nan_to_null=True),
        p_win=p_win[wanted],
        p_place=place_chances(p_win[wanted], race, rows["places_paid"].to_numpy(), law),
        **dict(zip(Law._fields, law.T, strict=True)),
    )
