"""From form and prices to the final chances of a win and of a place."""

import numpy as np

from railbird.forecasting.combination import LEAST_CHANCE, PRIOR, Combination, log_terms
from railbird.forecasting.refitting import TrainingSet, posteriors, strengths
from railbird.numerics.arrays import Flags, Floats
from railbird.numerics.logit import Gaussian
from railbird.odds.finishing import DISCOUNTS, place_chances
from railbird.racing.runs import Runs

DISCOUNT_SD = 0.1


def learn_combinations(
    runs: Runs, p_form: Floats, informed: Flags, windows: list[slice]
) -> list[Combination]:
    """The combination on the eve of each window, from the races in which form had something to go on."""
    usable = runs.decided & informed & ~np.isnan(runs.market)
    held = posteriors(TrainingSet(log_terms(p_form, runs.market), runs.won, usable, PRIOR), runs, windows)
    before = np.searchsorted(
        runs.races.starts[usable[runs.races.starts]], [window.start for window in windows]
    )
    return [Combination.of(posterior, races) for posterior, races in zip(held, before.tolist(), strict=True)]


def win_chances(runs: Runs, p_form: Floats, powers: Floats) -> Floats:
    """The combination at each runner's α and β.

    Where prices are missing, the unpriced keep their form chances and the priced share the rest by price.
    """
    races, implied = runs.races, np.nan_to_num(1 / runs.number("win_odds"))
    combined = races.chances(np.sum(log_terms(p_form, runs.market) * powers, axis=1))
    rest, book = (races.spread(races.totals(values)) for values in (p_form * (implied > 0), implied))
    patched = np.where(implied > 0, rest * implied / np.maximum(book, LEAST_CHANCE), p_form)
    return np.where(np.isnan(runs.market), patched, combined)


def learn_discounts(runs: Runs, p_win: Floats, windows: list[slice]) -> Floats:
    """The powers for second and third on the eve of each window, from races where that finisher is known."""
    (ahead, level), races = runs.finish, runs.races
    log_chance = np.log(np.maximum(p_win, LEAST_CHANCE))[:, None]
    learned = []
    for beaten_by, discount in enumerate(DISCOUNTS, start=1):
        took_it = 1.0 * ((ahead == beaten_by) & (level == 1))
        usable = runs.decided & (races.mean(took_it) > 0) & (ahead >= beaten_by)
        training = TrainingSet(log_chance, took_it, usable, Gaussian.around([discount], DISCOUNT_SD))
        learned.append(strengths(training, runs, windows)[1])
    return np.clip(np.hstack(learned), 0.3, 1.2).round(2)


def chances_of_a_place(runs: Runs, p_win: Floats, discounts: Floats, wanted: Flags) -> Floats:
    """Each wanted runner's chance of one of the places paid, at its own pair of discounts."""
    chance, paid = np.full(len(runs), np.nan), runs.number("places_paid").astype(np.int64)
    for second, third in np.unique(discounts[runs.races.starts[wanted[runs.races.starts]]], axis=0):
        rows = wanted & (discounts[:, 0] == second) & (discounts[:, 1] == third)
        race = runs.races.among(rows).codes
        chance[rows] = place_chances(p_win[rows], race, paid[rows], discounts=(second, third))
    return chance
