"""Sums of many functions of the price over each bettor's bets.

Real prices repeat, so the functions are worked out once for each kind of bet, and a sparse count of each
bettor's kinds multiplies that table. The bets are sorted by bettor first, which keeps the sums in cache.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from railbird.arrays import Floats, Ints
from railbird.bettors.threads import each, spans

SLOTS = 1 << 16
BETS_AT_ONCE = 1 << 17
# With more kinds than this, as when prices are not rounded, each run of bets gets a table of its own.
MOST_SHARED_KINDS = 1 << 18


def sum_by_bettor(
    functions: Callable[[Floats], Floats], bettor: Ints, odds: Floats, bets: Floats, bettors: int
) -> Floats:
    """Σ bets · functions(odds), with a row for each bettor and a column for each function.

    >>> powers = lambda odds: odds[:, None] ** [0, 1]
    >>> sum_by_bettor(powers, np.array([1, 0, 1]), np.array([2.0, 3.0, 2.0]), np.array([1.0, 1.0, 4.0]), 2)
    array([[ 1.,  3.],
           [ 5., 10.]])
    """
    examples, kind = _kinds(odds, bets)

    def table(kinds: Ints) -> Floats:
        rows = examples[kinds]
        return np.ascontiguousarray(functions(odds[rows]) * bets[rows, None])

    bits, is_shared = len(examples).bit_length(), len(examples) <= MOST_SHARED_KINDS
    shared = table(np.arange(len(examples) if is_shared else 0))
    runs = spans(len(kind), BETS_AT_ONCE)
    keys = kind if bettors << bits < 2**31 else kind.astype(np.int64)
    for run in runs:
        keys[run] |= bettor[run].astype(keys.dtype, copy=False) << bits
    keys.sort()

    def add_up(run: slice) -> tuple[int, Floats]:
        who, kinds = keys[run] >> bits, keys[run] & ((1 << bits) - 1)
        starts = who.searchsorted(np.arange(who[0], who[-1] + 2, dtype=who.dtype)).astype(who.dtype)
        rows, places = (shared, kinds) if is_shared else (table(kinds), np.arange(len(kinds)))
        counts = csr_array((np.ones(len(who)), places, starts), shape=(len(starts) - 1, len(rows)))
        return int(who[0]), np.asarray(counts @ rows)

    sums = np.zeros((bettors, shared.shape[1]))
    for first, part in each(add_up, runs, rows=len(keys) // 10):
        sums[first : first + len(part)] += part
    return sums


def _kinds(odds: Floats, bets: Floats) -> tuple[Ints, Ints]:
    """One row of each kind, and each row's kind. Rows of a kind have the same odds and the same bets.

    A price's leading bits name its slot, and a row that differs from its slot's holder is a kind by itself.
    That takes a fifth of the time of an exact hash table.
    """
    runs = spans(len(odds), BETS_AT_ONCE)
    holders, kind = np.full(SLOTS, -1), np.empty(len(odds), np.int32)

    def slots(run: slice) -> Ints:
        return (odds[run].view(np.int64) >> 40) & (SLOTS - 1)

    for run in runs:
        holders[slots(run)] = np.arange(*run.indices(len(odds)))
    usual = holders[holders >= 0]
    kind_by_slot, usual_odds, usual_bets = np.cumsum(holders >= 0) - 1, odds[usual], bets[usual]

    def look_up(run: slice) -> Ints:
        kind[run] = found = kind_by_slot.take(slots(run))
        differs = (usual_odds.take(found) != odds[run]) | (usual_bets.take(found) != bets[run])
        return np.flatnonzero(differs) + int(run.start)

    others = np.concatenate([usual[:0], *each(look_up, runs, rows=len(odds) // 10)])
    kind[others] = len(usual) + np.arange(len(others))
    return np.concatenate([usual, others]), kind
