"""Exports overlap. A bet that has an id counts once."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from railbird.reading.bets.entries import IN_PLAY, ODDS, RISK, STATUS, mark, where
from railbird.reading.bets.parlays import PICK_ROLES, fingerprint
from railbird.reading.bets.words import Status
from railbird.reading.tables.table import Table


@dataclass
class Seen:
    """The settled bets so far, as 8 bytes each."""

    _sorted: list[NDArray[np.uint64]] = field(default_factory=list)
    # One transaction can hold several like fills, so those are repeats only in a later file.
    _waiting: list[NDArray[np.uint64]] = field(default_factory=list)

    def next_file(self) -> None:
        while self._waiting:
            self._add(self._waiting.pop())

    def mark_repeats(self, rows: pl.DataFrame, table: Table, owner: str) -> pl.DataFrame:
        if not (role := next((role for role in ("key", "bet_id", "transaction") if role in table), None)):
            return rows
        whose = pl.lit("" if "bettor" in table else owner).hash()
        marks = fingerprint(table, ("bettor", role), whose)
        if role != "key":
            # Ids may start again in each month's file.
            figures = (pl.lit(table.days("date").fingerprints), ODDS.hash(), STATUS.hash(), RISK.hash())
            marks = fingerprint(table, PICK_ROLES, marks, *figures)
        found = rows.select(mark=pl.when(IN_PLAY & ~table.blank(role)).then(marks)).with_row_index("row")
        found = found.drop_nulls().sort("mark", maintain_order=True)
        new = found["mark"].to_numpy()
        repeated = np.append(False, new[1:] == new[:-1])[: len(new)] & (role != "transaction")
        for old in self._sorted:
            repeated |= old.take(old.searchsorted(new), mode="clip") == new
        (self._waiting.append if role == "transaction" else self._add)(new)
        mask = where(rows, pl.lit(False)).clone().scatter(found["row"].filter(repeated), True)
        return mark(rows, mask, Status.DUPLICATE)

    def _add(self, new: NDArray[np.uint64]) -> None:
        if self._sorted and len(self._sorted[-1]) < 2**24:
            new = np.sort(np.concatenate([self._sorted.pop(), new]), kind="stable")
        if len(new):
            self._sorted.append(new)
