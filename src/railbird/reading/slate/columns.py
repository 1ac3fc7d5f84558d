"""A slate's columns as arrays, in which a blank is NaN. A day has few rows, so numpy is the quicker tool."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np
import polars as pl

from railbird.numerics.arrays import Flags, Floats, Ints
from railbird.reading.racing.prices import prices
from railbird.reading.tables.table import Table


def floats(table: Table, role: str, read: Callable[[Table, str], pl.Series]) -> Floats:
    if role not in table:
        return np.full(len(table), np.nan)
    return read(table, role).to_numpy().astype(float)


def quoted(table: Table, role: str) -> pl.Series:
    """Decimal odds. Only where one is missing must the words for no price be looked for."""
    odds = table.odds(role, strict=False)
    return prices(table, role) if odds.has_nulls() else odds


def refuse(
    table: Table,
    fault: Flags,
    role: str | None,
    problem: str | Callable[[int], str],
    fix: str = "Correct it.",
) -> None:
    """Refuse the first row with a fault, whose place the problem may be worded from."""
    if fault.any():
        table.refuse(
            pl.Series(fault), role, problem if isinstance(problem, str) else problem(int(fault.argmax())), fix
        )


def first_rows(keys: Iterable[Hashable]) -> Ints:
    """For each row, the first row with the same key, which serves as the key's code.

    >>> first_rows("abac")
    array([0, 1, 0, 3])
    """
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, row) for row, key in enumerate(keys)])
