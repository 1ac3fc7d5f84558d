"""Real bets repeat: a few thousand kinds, each a price and a result, cover millions of them."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.threads import RUN, each, spans

SLOTS = 1 << 17
SAMPLE = 1 << 16
# So few bets are sooner added up than matched.
FEW = 2000


class Kinds(NamedTuple):
    # Each column's value for each kind, and each bet's kind.
    values: list[Floats]
    of_bet: Ints


def kinds_of(bets: pl.DataFrame) -> Kinds:
    """The kinds of rows, whose first two columns are the odds and the wins. A kind may be listed twice.

    A row's result and the leading bits of its price name a slot, and a sample of rows fills the slots. Rows
    that differ from their slot's holder go round again or, if they are most of the rows, are each a kind.
    That is several times as fast as an exact hash table.

    >>> bets = pl.DataFrame({"odds": [2.0, 3.0, 2.0, 2.0] * 1000, "wins": [0, 0, 1, 0] * 1000})
    >>> (odds, wins), of_bet = kinds_of(bets)
    >>> odds, wins, of_bet[:4].tolist()
    (array([2., 2., 3.]), array([0, 1, 0]), [0, 2, 1, 0])
    """
    if len(bets) <= FEW:
        return _each_its_own(bets)
    sample = _arrays(bets.gather_every(max(len(bets) // SAMPLE + 1, min(len(bets) // (SAMPLE // 8) + 1, 16))))
    holders = np.full(SLOTS, -1, np.int32)
    holders[_slots(*sample[:2])] = np.arange(len(sample[0]))
    filled = np.flatnonzero(holders >= 0)
    usual = [values[holders[filled]] for values in sample]
    kind_by_slot = np.zeros(SLOTS, np.intp)
    kind_by_slot[filled] = np.arange(len(filled))

    def match(rows: list[Floats]) -> tuple[Ints, Ints]:
        """The kind that holds each row's slot, and the rows that are not of it."""
        found = kind_by_slot.take(_slots(*rows[:2]), mode="wrap")
        differs = (held.take(found, mode="wrap") != values for held, values in zip(usual, rows, strict=True))
        return found, np.flatnonzero(reduce(np.logical_or, differs))

    def look_up(run: slice) -> Ints:
        of_bet[run], others = match(_arrays(bets[run]))
        return others + int(run.start)

    if 2 * len(match(sample)[1]) >= len(sample[0]):
        return _each_its_own(bets)
    of_bet = np.empty(len(bets), np.int32)
    others = np.concatenate(each(look_up, spans(len(bets), RUN), len(bets)))
    rare = kinds_of(bets[others])
    of_bet[others] = len(filled) + rare.of_bet
    return Kinds([np.concatenate(both) for both in zip(usual, rare.values, strict=True)], of_bet)


def _each_its_own(bets: pl.DataFrame) -> Kinds:
    return Kinds(_arrays(bets), np.arange(len(bets), dtype=np.int32))


def _arrays(bets: pl.DataFrame) -> list[Floats]:
    return [column.to_numpy() for column in bets]


def _slots(odds: Floats, wins: Floats) -> Ints:
    slots = (odds.view(np.int64) >> 39).astype(np.int32)
    slots &= SLOTS - 2
    slots |= wins > 0
    return slots
