"""Sums of many functions of the price over each bettor's bets.

Real prices repeat, so the functions are worked out once for each kind of bet, and a sparse count of each
bettor's kinds multiplies that table. The bets are sorted by bettor first, which keeps the sums in cache.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from railbird.arrays import Floats, Ints
from railbird.bettors.threads import each, spans, workers

SLOTS = 1 << 16
BETS_AT_ONCE = 1 << 17
# With more kinds than this, as when prices are not rounded, each short run of bets gets a table of its own.
MOST_SHARED_KINDS = 1 << 17
KINDS_AT_ONCE = 10_000


def sum_by_bettor(
    functions: Callable[[Floats], Floats], bettor: Ints, odds: Floats, bets: Floats | None, bettors: int
) -> Floats:
    """Σ bets · functions(odds), with a row for each bettor. With no `bets`, each row is one bet.

    >>> powers = lambda odds: odds[:, None] ** [0, 1]
    >>> sum_by_bettor(powers, np.array([1, 0, 1]), np.array([2.0, 3.0, 2.0]), np.array([1.0, 1.0, 4.0]), 2)
    array([[ 1.,  3.],
           [ 5., 10.]])
    """
    (prices, *weights), kind = _kinds([odds] if bets is None else [odds, bets])
    bits, is_shared = len(prices).bit_length(), len(prices) <= MOST_SHARED_KINDS
    shared = np.ascontiguousarray(functions(prices if is_shared else prices[:0]))
    keys = _sorted_keys(bettor, kind, bits, np.int32 if bettors << bits < 2**31 else np.int64)
    sums = np.zeros((bettors, shared.shape[1]))

    def add_up(run: slice) -> tuple[int, Floats]:
        """Sum a run of bets. Its first bettor may be in the run before too, so that row is handed back."""
        first, last = (int(key) >> bits for key in keys[run][[0, -1]])
        starts = keys[run].searchsorted(np.arange(first, last + 2, dtype=keys.dtype) << bits)
        kinds = keys[run] & ((1 << bits) - 1)
        counts = weights[0].take(kinds) if weights else np.ones(len(kinds))
        table, rows = (shared, kinds) if is_shared else (functions(prices.take(kinds)), np.arange(len(kinds)))
        part = csr_array((counts, rows, starts.astype(rows.dtype)), (len(starts) - 1, len(table))) @ table
        sums[first + 1 : last + 1] = part[1:]
        return first, part[0].copy()

    for first, part in each(
        add_up, spans(len(keys), BETS_AT_ONCE if is_shared else KINDS_AT_ONCE), len(keys)
    ):
        sums[first] += part
    return sums


def _sorted_keys(bettor: Ints, kind: Ints, bits: int, width: type[np.integer]) -> Ints:
    """Each bet's bettor and, in the last `bits`, its kind, in rising order."""
    keys = kind if kind.dtype == width else np.empty(len(kind), width)

    def pack(run: slice) -> None:
        keys[run] = bettor[run].astype(width, copy=False) << bits | kind[run]

    each(pack, spans(len(keys), BETS_AT_ONCE), len(keys))
    # Halving the keys takes a quarter of the time of sorting them, and then two cores can sort.
    cuts = [0, len(keys)]
    if workers(len(keys)) > 1:
        cuts.insert(1, len(keys) // 2)
        keys.partition(cuts[1])
    each(np.ndarray.sort, [keys[start:end] for start, end in pairwise(cuts)], len(keys))
    return keys


def _kinds(columns: list[Floats]) -> tuple[list[Floats], Ints]:
    """The columns' values for each kind of row, and each row's kind. The first column is the price.

    A price's leading bits name its slot, which a sample of the rows fills. Rows that differ from their slot's
    holder go round again or, if they are most of the rows, are each a kind. That is several times as fast as
    an exact hash table.
    """
    odds, kind = columns[0], np.empty(len(columns[0]), np.int32)

    def slots(rows: slice) -> Ints:
        return (odds[rows].view(np.int64) >> 40) & (SLOTS - 1)

    sample = slice(0, len(odds), len(odds) // SLOTS + 1)
    filled, first = np.unique(slots(sample).astype(np.uint16), return_index=True)
    usual = [column[sample][first] for column in columns]
    kind_by_slot = np.zeros(SLOTS, np.intp)
    kind_by_slot[filled] = np.arange(len(filled))

    def look_up(rows: slice) -> Ints:
        """Fill in these rows' kinds, and say which of them are of another."""
        kind[rows] = found = kind_by_slot.take(slots(rows))
        differs = [held.take(found) != column[rows] for held, column in zip(usual, columns, strict=True)]
        return np.flatnonzero(np.logical_or.reduce(differs)) + int(rows.start)

    if 2 * len(look_up(sample)) >= len(odds[sample]):
        return columns, np.arange(len(odds), dtype=np.int32)
    others = np.concatenate(each(look_up, spans(len(odds), BETS_AT_ONCE // 2), len(odds)))
    rare, rare_kind = _kinds([column.take(others) for column in columns])
    kind[others] = len(filled) + rare_kind
    return [np.concatenate(both) for both in zip(usual, rare, strict=True)], kind
