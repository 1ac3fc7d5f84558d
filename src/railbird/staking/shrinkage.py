"""Chances moved toward what the prices imply."""

from dataclasses import replace

import numpy as np

from railbird.numerics.arrays import Floats, Ints
from railbird.odds.margins import remove_margin
from railbird.staking.bets import Bets

# A market whose chances sum to this or more is listed in full.
WHOLE_FIELD = 0.9975


def toward_prices(bets: Bets, trust: Floats) -> Bets:
    """Each chance becomes trust × itself + (1 - trust) × the market's. A runner's lowest trust counts.

    The market's chance is 1 / odds, less the margin where the listed prices show one. Runners with
    no price keep their chances, and a field listed in full still sums to 1.
    """
    _, first, runner = np.unique(
        bets.market.astype(np.int64) * (int(bets.selection.max()) + 1) + bets.selection,
        return_index=True,
        return_inverse=True,
    )
    _, market = np.unique(bets.market[first], return_inverse=True)
    weight = np.ones(len(first))
    np.minimum.at(weight, runner, trust)

    on_win = bets.if_won - bets.if_placed
    parts = np.where((on_win > 0) & (bets.if_placed > 0), 2, 1)
    own_win, own_place = bets.probability[first], bets.p_place[first]
    implied = _implied(on_win * parts, runner)
    priced = implied > 0
    overround = priced & (np.bincount(market, implied) > 1)[market]
    if overround.any():
        codes = np.unique(market[overround], return_inverse=True)[1]
        implied[overround] = remove_margin(1 / implied[overround], codes)

    win = np.where(priced, implied + weight * (own_win - implied), own_win).clip(0, 1)
    total = np.bincount(market, win)
    rescale = (total > 1) | ((np.bincount(market, own_win) >= WHOLE_FIELD) & (total > 0))
    win /= np.where(rescale, total, 1)[market]
    implied = _implied(bets.if_placed * parts, runner)
    place = np.where(implied > 0, implied + weight * (own_place - implied), own_place).clip(win, 1)
    return replace(bets, probability=win[runner], p_place=place[runner])


def _implied(odds: Floats, runner: Ints) -> Floats:
    """Each runner's mean of 1 / odds over its prices, and 0 if it has none."""
    priced = odds > 1
    chances = np.bincount(runner, priced / np.maximum(odds, 1))
    return chances / np.maximum(np.bincount(runner, priced), 1)
