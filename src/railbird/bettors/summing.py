"""Sums of many functions of the price over each bettor's bets.

Real prices repeat, so the functions are worked out once for each kind of bet, and a sparse count of each
bettor's kinds multiplies that table. The bets are sorted by bettor first, which keeps the sums in cache.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from railbird.arrays import Floats, Ints
from railbird.bettors.threads import each, spans, workers

SLOTS = 1 << 16
BETS_AT_ONCE = 1 << 17
# With more kinds than this, as when prices are not rounded, each short run of bets gets a table of its own.
MOST_SHARED_KINDS = 1 << 17
KINDS_AT_ONCE = 10_000

# A column of bets is read a run at a time, so one that came in many chunks is never copied whole.
Column = Floats | Ints | pl.Series


def plain_sums(
    figures: Callable[[pl.DataFrame], pl.DataFrame], bettor: Column, bets: pl.DataFrame, bettors: int
) -> dict[str, Floats]:
    """Each column of `figures(bets)`, summed for each bettor."""
    sums = {name: np.zeros(bettors) for name in figures(bets.clear()).columns}
    for run in spans(len(bets), max(bettors // 2, 4 * BETS_AT_ONCE)):
        who = np.asarray(bettor[run]).astype(np.int32)
        for column in figures(bets[run]):
            # Unlike bincount, a sparse array lets other threads run while it adds.
            sums[column.name] += coo_array((np.asarray(column, np.float64), (who,)), (bettors,)).toarray()
    return sums


def sum_by_bettor(
    functions: Callable[[Floats], Floats], bettor: Column, odds: Column, bets: Column | None, bettors: int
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


def _sorted_keys(bettor: Column, kind: Ints, bits: int, width: type[np.integer]) -> Ints:
    """Each bet's bettor and, in the last `bits`, its kind, in rising order."""
    keys = kind if kind.dtype == width else np.empty(len(kind), width)

    def pack(run: slice) -> None:
        keys[run] = np.asarray(bettor[run], width) << bits | kind[run]

    each(pack, spans(len(keys), BETS_AT_ONCE), len(keys))
    # Halving the keys takes a quarter of the time of sorting them, and then two cores can sort.
    cuts = [0, len(keys)]
    if workers(len(keys)) > 1:
        cuts.insert(1, len(keys) // 2)
        keys.partition(cuts[1])
    each(np.ndarray.sort, [keys[start:end] for start, end in pairwise(cuts)], len(keys))
    return keys


def _kinds(columns: Sequence[Column]) -> tuple[list[Floats], Ints]:
    """The columns' values for each kind of row, and each row's kind. The first column is the price.

    A price's leading bits name its slot, which a sample of the rows fills. Rows that differ from their slot's
    holder go round again or, if they are most of the rows, are each a kind. That is several times as fast as
    an exact hash table.
    """
    length = len(columns[0])

    def at(rows: slice | Ints) -> list[Floats]:
        return [np.asarray(column[rows], np.float64) for column in columns]

    sample = at(np.arange(0, length, length // SLOTS + 1))
    filled, first = np.unique(_slots(sample[0]).astype(np.uint16), return_index=True)
    usual = [values[first] for values in sample]
    kind_by_slot = np.zeros(SLOTS, np.intp)
    kind_by_slot[filled] = np.arange(len(filled))

    def match(rows: list[Floats]) -> tuple[Ints, Ints]:
        """The kind that holds each row's slot, and the rows that are not of it."""
        found = kind_by_slot.take(_slots(rows[0]))
        differs = (held.take(found) != values for held, values in zip(usual, rows, strict=True))
        return found, np.flatnonzero(reduce(np.logical_or, differs))

    def look_up(run: slice) -> Ints:
        kind[run], others = match(at(run))
        return others + int(run.start)

    if 2 * len(match(sample)[1]) >= len(sample[0]):
        return at(slice(None)), np.arange(length, dtype=np.int32)
    kind = np.empty(length, np.int32)
    others = np.concatenate(each(look_up, spans(length, BETS_AT_ONCE), length))
    rare, rare_kind = _kinds(at(others))
    kind[others] = len(filled) + rare_kind
    return [np.concatenate(both) for both in zip(usual, rare, strict=True)], kind


def _slots(odds: Floats) -> Ints:
    slots = odds.view(np.int64) >> 40
    slots &= SLOTS - 1
    return slots
