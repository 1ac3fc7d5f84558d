"""The doors of the in-the-money rating: the article's function, and the settings of a card."""

import sys
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import Floats, checked
from railbird.options.commands import COUNT, MULTIPLE, CardOptions, RatingMethod
from railbird.racing.rating import rates
from railbird.racing.rating.careers import RatingSettings
from railbird.wording import Advice, OptionName, Phrase


def published_rating(
    placed: ArrayLike,
    unplaced: ArrayLike,
    since_placed: ArrayLike | timedelta,
    since_unplaced: ArrayLike | timedelta,
    *,
    half_life: ArrayLike | timedelta,
    pseudo_placed: ArrayLike = rates.PUBLISHED_PSEUDO_EVENTS,
    pseudo_unplaced: ArrayLike = rates.PUBLISHED_PSEUDO_EVENTS,
    loss_multiple: ArrayLike = rates.LOSS_MULTIPLE,
) -> float | Floats:
    """The rating of "Up-Down Votes To In-The-Money Finishes", for one horse or for arrays of them.

    It is the 1 / (1 + loss_multiple) quantile of Beta(a + 1, b + 1), where

        a = (placed + pseudo_placed) · 2^(-since_placed / half_life)

    and b is the same for the unplaced.

    Parameters
    ----------
    placed, unplaced
        The runs that finished in the money, and the others.
    since_placed, since_unplaced, half_life
        The time since the latest of each, and in which a count halves: in any one unit, or all durations.
    pseudo_placed, pseudo_unplaced
        The prior's runs of each kind.
    loss_multiple
        How many times worse it is to overrate a horse than to underrate it.

    >>> round(published_rating(7, 11, 0, 0, half_life=7), 4)
    0.3457
    """
    since_placed, since_unplaced, half_life = _in_one_unit(since_placed, since_unplaced, half_life)
    counts = {
        "placed": placed,
        "unplaced": unplaced,
        "pseudo_placed": pseudo_placed,
        "pseudo_unplaced": pseudo_unplaced,
    }
    ages = {"since_placed": since_placed, "since_unplaced": since_unplaced}
    given = [
        *(checked(name, values, COUNT.holds, COUNT.rule) for name, values in counts.items()),
        *(checked(name, values, lambda age: age >= 0, "0 or more") for name, values in ages.items()),
        checked("half_life", half_life, lambda time: time > 0, "above 0"),
        checked("loss_multiple", loss_multiple, MULTIPLE.holds, MULTIPLE.rule),
    ]
    try:
        shape = np.broadcast_shapes(*(values.shape for values in given))
    except ValueError:
        lengths = " and ".join(dict.fromkeys(str(len(values)) for values in given if values.ndim))
        raise InputError(
            f"the arrays have lengths {lengths}.", "Give one value for each horse in each."
        ) from None
    hits, misses, extra_hits, extra_misses, since_hit, since_miss, life, multiple = (
        np.broadcast_to(values, shape).reshape(-1) for values in given
    )
    rate = rates.published_rate((hits, misses), (since_hit, since_miss), life, (extra_hits, extra_misses))
    rating = rate.rating(multiple if given[-1].ndim else float(given[-1])).reshape(shape)
    return rating if shape else float(rating)


def _in_one_unit(*times: Any) -> list[Any]:
    """Durations as seconds, and numbers as they are. An endless half-life becomes the longest finite one."""
    arrays = [
        np.asarray(time) if not isinstance(time, list | tuple) else np.array(time, object) for time in times
    ]
    durations = [each.dtype.kind == "m" or isinstance(next(each.flat, 0), timedelta) for each in arrays]
    if all(durations):
        return [each.astype("m8[us]") / np.timedelta64(1, "s") for each in arrays]
    if any(durations):
        raise InputError(
            "since_placed, since_unplaced and half_life must all be durations, or all be numbers."
        )
    endless = isinstance(times[-1], float) and times[-1] == np.inf
    return [*times[:-1], sys.float_info.max if endless else times[-1]]


def rating_settings(options: CardOptions, learned_days: float) -> RatingSettings:
    """A card's options, with the half-life that its history taught unless they give another."""
    days = options.half_life and options.half_life / timedelta(days=1)
    pseudo, runs, share = (options.pseudo_placed, options.pseudo_unplaced), options.prior_runs, None
    if options.method is RatingMethod.PUBLISHED:
        each = rates.PUBLISHED_PSEUDO_EVENTS if runs is None else runs / 2
        hits, misses = (each if count is None else count for count in pseudo)
        days, runs, share = days or rates.PUBLISHED_HALF_LIFE_DAYS, hits + misses, hits / (hits + misses or 1)
    elif pseudo != (None, None):
        fix = Phrase("{}, or use {}.", Advice("method", "published"), OptionName("prior_runs"))
        raise InputError("pseudo-events belong to the article's prior.", fix)
    elif not 0.01 <= (runs := rates.PRIOR_RUNS if runs is None else runs) <= 1e6:
        raise bad_option("prior_runs", runs, "must be from 0.01 to 1,000,000.")
    return RatingSettings(
        method=options.method,
        half_life_days=days or learned_days,
        loss_multiple=options.loss_multiple,
        prior_runs=runs,
        prior_share=share,
    )
