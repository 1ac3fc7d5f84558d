"""The doors of the in-the-money rating: the article's function, and the settings of a card."""

import sys
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from railbird.errors import InputError
from railbird.numerics.arrays import Floats, checked, checked_number
from railbird.racing.rating import rates
from railbird.racing.rating.careers import RatingSettings
from railbird.racing.rating.rates import RatingMethod
from railbird.reading.cells.typed import typed_duration
from railbird.reading.racing.horse_records import LARGEST_COUNT

# Past this, 1 / (1 + loss multiple) is too near 0 or 1 to mean anything.
LARGEST_MULTIPLE = 1e12

_COUNT = (lambda n: (n >= 0) & (n <= LARGEST_COUNT), f"from 0 to {LARGEST_COUNT:.0e}")
_MULTIPLE = (
    lambda m: (m >= 1 / LARGEST_MULTIPLE) & (m <= LARGEST_MULTIPLE),
    f"above 0, from {1 / LARGEST_MULTIPLE:.0e} to {LARGEST_MULTIPLE:.0e}",
)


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

    and b is the same for the unplaced. The three times are numbers in any one unit, or all durations.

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
        *(checked(name, values, *_COUNT) for name, values in counts.items()),
        *(checked(name, values, lambda age: age >= 0, "0 or more") for name, values in ages.items()),
        checked("half_life", half_life, lambda time: time > 0, "above 0"),
        checked("loss_multiple", loss_multiple, *_MULTIPLE),
    ]
    try:
        shape = np.broadcast_shapes(*(values.shape for values in given))
    except ValueError:
        lengths = " and ".join(dict.fromkeys(str(len(values)) for values in given if values.ndim))
        raise InputError(
            f"the arrays have lengths {lengths}. Give one value for each horse in each."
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


def rating_settings(
    method: str,
    half_life: str | timedelta | None,
    loss_multiple: float | None,
    prior_runs: float | None,
    pseudo_placed: float | None = None,
    pseudo_unplaced: float | None = None,
) -> Callable[[float], RatingSettings]:
    """Check a card's options now. The settings follow once the history's own half-life is known, in days."""
    if method not in tuple(RatingMethod):
        raise InputError(f'method "{method!s:.60}" must be "default" or "published".')
    days = None if half_life is None else typed_duration(half_life, name="half_life") / timedelta(days=1)
    multiple = (
        rates.LOSS_MULTIPLE
        if loss_multiple is None
        else checked_number("loss_multiple", loss_multiple, *_MULTIPLE)
    )
    pseudo = {"pseudo_placed": pseudo_placed, "pseudo_unplaced": pseudo_unplaced}
    if method == RatingMethod.PUBLISHED:
        each = (
            rates.PUBLISHED_PSEUDO_EVENTS
            if prior_runs is None
            else checked_number("prior_runs", prior_runs, *_COUNT) / 2
        )
        hits, misses = (each if n is None else checked_number(name, n, *_COUNT) for name, n in pseudo.items())
        days, runs, share = (
            days or rates.PUBLISHED_HALF_LIFE_DAYS,
            hits + misses,
            hits / ((hits + misses) or 1),
        )
    elif any(count is not None for count in pseudo.values()):
        raise InputError(
            "pseudo-events belong to the article's prior. Pass --method published, or use --prior-runs."
        )
    else:
        runs, share = rates.PRIOR_RUNS if prior_runs is None else prior_runs, None
        runs = checked_number(
            "prior_runs", runs, lambda n: (n >= 0.01) & (n <= 1e6), "from 0.01 to 1,000,000"
        )
    return lambda learned: RatingSettings(
        method=RatingMethod(method),
        half_life_days=days or learned,
        loss_multiple=multiple,
        prior_runs=runs,
        prior_share=share,
    )
