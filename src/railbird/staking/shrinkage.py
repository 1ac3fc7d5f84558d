"""Chances moved toward what the prices imply."""

from dataclasses import replace

import numpy as np

from railbird.numerics.arrays import Flags, Floats, Ints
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
    implied = _implied(on_win * parts, runner, bets.lay)
    priced = implied > 0
    overround = priced & (np.bincount(market, implied) > 1)[market]
    if overround.any():
        codes = np.unique(market[overround], return_inverse=True)[1]
        implied[overround] = remove_margin(1 / implied[overround], codes)

    win = np.where(priced, implied + weight * (own_win - implied), own_win).clip(0, 1)
    total = np.bincount(market, win)
    rescale = (total > 1) | ((np.bincount(market, own_win) >= WHOLE_FIELD) & (total > 0))
    win /= np.where(rescale, total, 1)[market]
    implied = _implied(bets.if_placed * parts, runner, bets.lay)
    place = np.where(implied > 0, implied + weight * (own_place - implied), own_place).clip(win, 1)
    return replace(bets, probability=win[runner], p_place=place[runner])


def overconfident(bets: Bets, share: float) -> Bets:
    """The bets, with the chances of each market that seems to have an edge moved this far to its prices."""
    hopeful = np.bincount(bets.market, bets.edge > 0)[bets.market] > 0
    return toward_prices(bets, 1 - share * hopeful) if share else bets


def _implied(odds: Floats, runner: Ints, lay: Flags) -> Floats:
    """Each runner's 1 / odds at its best price, or midway between its best back and lay. 0 if it has none."""
    best = np.zeros((2, runner.max() + 1))
    np.maximum.at(best, (lay.astype(np.intp), runner), (odds > 1) * np.maximum(odds, 1) ** (1.0 - 2 * lay))
    chances = np.divide(1, best[0], out=np.zeros(best.shape[1]), where=best[0] > 0) + best[1]
    mean: Floats = chances / np.maximum(np.count_nonzero(best, axis=0), 1)
    return mean
