"""Sums over each bettor's bets, taken a run at a time so that the work stays in the processor's cache."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import polars as pl

from railbird.bettors.distinct_bets import Kinds
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.threads import RUN, each, spans, workers

# With more kinds than this, as when prices are not rounded, each short run of bets gets a table of its own.
MOST_SHARED_KINDS = 1 << 17
KINDS_AT_ONCE = 10_000


def plain_sums(
    figures: Callable[[pl.DataFrame], pl.DataFrame], bets: pl.DataFrame, bettors: int
) -> dict[str, Floats]:
    """Each column of `figures(bets)`, summed for each `bettor`."""
    sums = {name: np.zeros(bettors) for name in figures(bets.clear()).columns}
    for run in spans(len(bets), RUN):
        bettor = np.asarray(bets[run]["bettor"], np.intp)
        for column in figures(bets[run]):
            np.add.at(sums[column.name], bettor, np.asarray(column, np.float64))
    return sums


def sums_of_kinds(figures: Callable[..., Floats], kinds: Kinds, bettor: pl.Series, bettors: int) -> Floats:
    """Many figures of each bet, summed into a row for each bettor.

    `figures` makes a table with a row for each kind, and a sparse count of each bettor's kinds multiplies it.
    The bets are sorted by bettor first, which keeps the sums in cache and uses up `kinds.of_bet`.

    >>> kinds = Kinds([np.array([2.0, 3.0])], of_bet=np.array([0, 1, 0]))
    >>> sums_of_kinds(lambda odds: odds[:, None] ** [0, 1], kinds, pl.Series([1, 0, 1]), 2)
    array([[1., 3.],
           [2., 4.]])
    """
    from scipy.sparse import csr_array

    count = len(kinds.values[0])
    bits, is_shared = count.bit_length(), count <= MOST_SHARED_KINDS

    def table_of(rows: Ints) -> Floats:
        return np.ascontiguousarray(figures(*(values.take(rows) for values in kinds.values)))

    shared = table_of(np.arange(count if is_shared else 0))
    keys = _sorted_keys(bettor, kinds.of_bet, bits, np.int32 if bettors << bits < 2**31 else np.int64)
    sums, ones = np.zeros((bettors, shared.shape[1])), np.ones(min(RUN, len(keys)))

    def add_up(run: slice) -> tuple[int, Floats]:
        """Sum a run of bets. Its first bettor may be in the run before too, so that row is handed back."""
        first, last = (int(key) >> bits for key in keys[run][[0, -1]])
        starts = keys[run].searchsorted(np.arange(first, last + 2, dtype=keys.dtype) << bits)
        kind = keys[run] & ((1 << bits) - 1)
        table, rows = (shared, kind) if is_shared else (table_of(kind), np.arange(len(kind)))
        shape = (len(starts) - 1, len(table))
        part = csr_array((ones[: len(rows)], rows, starts.astype(rows.dtype)), shape) @ table
        sums[first + 1 : last + 1] = part[1:]
        return first, part[0].copy()

    for first, part in each(add_up, spans(len(keys), RUN if is_shared else KINDS_AT_ONCE), len(keys)):
        sums[first] += part
    return sums


def _sorted_keys(bettor: pl.Series, kind: Ints, bits: int, width: type[np.integer]) -> Ints:
    """Each bet's bettor and, in the last `bits`, its kind, in rising order."""
    keys = kind if kind.dtype == width else np.empty(len(kind), width)

    def pack(run: slice) -> None:
        np.bitwise_or(np.asarray(bettor[run], width) << bits, kind[run], out=keys[run])

    each(pack, spans(len(keys), RUN), len(keys))
    # Halving the keys takes a quarter of the time of sorting them, and then two cores can sort.
    cuts = [0, len(keys)]
    if workers(len(keys)) > 1:
        cuts.insert(1, len(keys) // 2)
        keys.partition(cuts[1])
    each(np.ndarray.sort, [keys[start:end] for start, end in pairwise(cuts)], len(keys))
    return keys
