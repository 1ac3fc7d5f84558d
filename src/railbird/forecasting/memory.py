"""What earlier days leave to later ones, so that a history can be taken a stretch of days at a time."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from railbird.numerics.arrays import Floats, Ints

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Memory:
    """One stretch's view of the arrays. Every stretch asks for slots in one order, which names them."""

    arrays: Arrays = field(default_factory=dict)
    # The last stretch is open: more of its days may come, so nothing of it is kept.
    closed: bool = False
    _asked: Counter[str] = field(default_factory=Counter)

    def slot(self, kind: str) -> str:
        self._asked[kind] += 1
        return f"{kind} {self._asked[kind]}"

    def keep(self, slot: str, values: NDArray[Any]) -> None:
        if self.closed:
            self.arrays[slot] = values

    def carried(self, kind: str, more: Floats | float) -> Floats:
        """A running total as it stood before this stretch, which adds `more` to it."""
        before = self.arrays.get(slot := self.slot(kind), np.zeros_like(more, float))
        self.keep(slot, np.asarray(before + more))
        return before


class Subjects:
    """The horses, jockeys or the like of one stretch, and what is remembered of each. Key 0 is nobody.

    >>> earlier = Subjects(np.array([70, 30, 70]), memory := Memory(closed=True))
    >>> earlier.remember("wins", np.array([0.0, 1, 2]))
    >>> Subjects(np.array([50, 70]), Memory(memory.arrays)).recall("wins", np.zeros(3))
    array([0., 0., 2.])
    """

    def __init__(self, keys: Ints, memory: Memory) -> None:
        self._memory, self._slot = memory, memory.slot("subjects")
        distinct, codes = np.unique(np.append(keys, 0), return_inverse=True)
        # Each row's subject, counted from nobody.
        self.codes: Ints = codes[:-1]
        self.count = len(distinct)
        known, rows = memory.arrays.get(self._slot, np.zeros((2, 1), np.int64))
        at = np.searchsorted(known, distinct)
        self.seen = known[at.clip(max=len(known) - 1)] == distinct
        self._rows, self._size = rows[at.clip(max=len(known) - 1)], len(known) + np.count_nonzero(~self.seen)
        self._rows[~self.seen] = np.arange(len(known), self._size)
        if memory.closed:
            new = np.stack([distinct, self._rows])[:, ~self.seen]
            memory.keep(self._slot, np.insert(np.stack([known, rows]), at[~self.seen], new, axis=1))

    def recall(self, name: str, otherwise: Floats) -> Floats:
        """A row for each subject, which is that of `otherwise` for a new one."""
        if (kept := self._memory.arrays.get(f"{self._slot} {name}")) is not None:
            otherwise[self.seen] = kept[self._rows[self.seen]]
        return otherwise

    def remember(self, name: str, values: Floats) -> None:
        if self._memory.closed:
            kept = self._memory.arrays.get(slot := f"{self._slot} {name}", values[:0])
            kept = np.concatenate([kept, np.empty((self._size - len(kept), *values.shape[1:]))])
            kept[self._rows] = values
            self._memory.keep(slot, kept)
