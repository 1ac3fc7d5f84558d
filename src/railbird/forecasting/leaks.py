"""Whether something that should be known before an event knows how it ended.

Prices hold nearly all that can be known. The best published models add about 0.02 to their pseudo-R², so
whatever adds several times that has seen the result. The gain is that of Rao's score test in a logit beside
the prices, less three standard errors, over all the events and over each stretch of them.
"""

import numpy as np
import polars as pl

from railbird.forecasting.contests import Contests
from railbird.numerics.arrays import Floats, Ints

# The most pseudo-R² that an honest value can add to prices, and that being blank can. With no prices it is
# more.
MOST_GAIN, MOST_FROM_BLANKS, UNPRICED = 0.06, 0.02, 5
STRETCH_EVENTS = 400
# Chances that explain this much of the final prices, when the early ones do not, are the final prices.
SAME_PRICES, OTHER_PRICES = 0.995, 0.985


def _best_priced(contests: Contests) -> Floats:
    return np.where(np.isnan(contests.market), contests.offered, contests.market)


def gain_from(contests: Contests, values: Floats) -> float:
    """A lower bound on what these values add to the best prices, where they differ within an event."""
    races, known = contests.races, _best_priced(contests)
    chance, values = np.where(np.isnan(known), 1 / contests.field, known), races.centred(values)
    score = races.totals(values * (contests.won - chance))
    variance = races.totals(chance * values**2) - races.totals(chance * values) ** 2
    counted = contests.decided[races.starts] & (variance > 1e-12)
    if not counted.any():
        return 0.0
    blind = np.log(races.sizes) * np.where(np.isnan(known[races.starts]), UNPRICED, 1)
    sums = np.add.reduceat(
        np.column_stack([score, variance, blind])[counted], np.arange(0, counted.sum(), STRETCH_EVENTS)
    )
    score, variance, blind = np.vstack([sums, sums.sum(axis=0)]).T
    # There are many stretches to be lucky in.
    doubt = np.append(np.full(len(sums), 4.5), 3.0)
    return float((np.maximum(np.abs(score) / np.sqrt(variance) - doubt, 0) ** 2 / 2 / blind).max())


def suspicion(contests: Contests, column: pl.Series) -> float:
    """The most that a column adds by its blanks, order or categories, as a multiple of what it could."""
    if not column.count():
        return 0.0
    gains = (
        [gain_from(contests, 1.0 * column.is_null().to_numpy()) / MOST_FROM_BLANKS]
        if column.has_nulls()
        else []
    )
    numbers = column.cast(pl.Float64, strict=False).fill_nan(None)
    if numbers.count():
        ranks = numbers.rank().to_numpy() / len(numbers)
        size = np.sqrt(contests.races.mean(contests.races.centred(ranks) ** 2))
        gains.append(gain_from(contests, ranks / np.maximum(size, 1e-9)) / MOST_GAIN)
        if is_final_price(contests, numbers.to_numpy()):
            return np.inf
    if column.n_unique() < len(column) / 10:
        codes = (
            column.cast(pl.String).fill_null("").cast(pl.Categorical(pl.Categories.random())).to_physical()
        )
        gains.append(gain_from(contests, _effects(contests, codes.to_numpy())) / MOST_GAIN)
    return max(gains, default=0.0)


def _effects(contests: Contests, codes: Ints) -> Floats:
    """How far each runner's category has beaten its chances in alternate events, not its own."""
    chance, half = (
        np.where(np.isnan(contests.market), 1 / contests.field, contests.market),
        contests.races.codes % 2,
    )
    cell, size = 2 * codes.astype(np.intp) + half, 2 * int(codes.max()) + 2
    wins, expected = (np.bincount(cell, each * contests.decided, size) for each in (contests.won, chance))
    effects: Floats = np.log((wins + 5) / (expected + 5))[cell ^ 1]
    return effects


def too_good(contests: Contests, chance: Floats) -> bool:
    """Whether these forecasts add more to the prices than any honest ones could."""
    known = _best_priced(contests)
    departure = np.log(np.maximum(chance, 1e-9) / np.where(np.isnan(known), 1 / contests.field, known))
    return gain_from(contests, departure.clip(-2, 2)) > MOST_GAIN


def is_final_price(contests: Contests, values: Floats) -> bool:
    """Whether values that are used beside early prices are the final ones, as odds or as chances."""
    if not contests.early:
        return False
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(np.column_stack([values, contests.number("win_odds"), contests.odds]))
    known = contests.races.everyone(np.isfinite(logs).all(axis=1))
    if known.sum() < 100:
        return False
    logs = contests.races.centred(np.where(known[:, None], logs, np.nan))
    products = logs.T @ logs + 1e-300
    shared = products[1] ** 2 / products[1, 1] / np.diag(products)
    return bool(shared[0] > SAME_PRICES and shared[2] < OTHER_PRICES)
