"""Independent blocks of array work, shared among the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

import polars as pl

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")

# Bettors in a block: few enough to stay in the processor's cache, and enough that threads seldom wait.
BLOCK = 8192
# Bets in a run, likewise.
RUN = 1 << 18
# A job on fewer numbers than this is over before threads would help.
FEWEST_SHARED = 200_000


def workers(numbers: int) -> int:
    """The threads for a job on this many numbers. polars' own setting caps them."""
    return pl.thread_pool_size() if numbers >= FEWEST_SHARED else 1


def each(work: Callable[[Piece], Answer], blocks: Sequence[Piece], numbers: int) -> list[Answer]:
    """The work's answer for each block, in order. `numbers` is the size of the whole job."""
    if workers(numbers) == 1:
        return [work(block) for block in blocks]
    with ThreadPoolExecutor(workers(numbers)) as pool:
        return list(pool.map(work, blocks))


def ahead(items: Iterator[Piece]) -> Iterator[Piece]:
    """The same items, each made on another core while the one before is being used. None is not an item."""
    if pl.thread_pool_size() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as beside:
        item = next(items, None)
        while item is not None:
            following = beside.submit(copy_context().run, lambda: next(items, None))
            yield item
            item = following.result()


def spans(length: int, size: int = BLOCK) -> list[slice]:
    """Consecutive slices that cover a length.

    >>> spans(5, 3)
    [slice(0, 3, None), slice(3, 6, None)]
    """
    return [slice(start, start + size) for start in range(0, length, size)]
