"""Sorts and joins for tables of runners, which are wide and have many empty columns that need no copying."""

from collections.abc import Sequence

import polars as pl


def in_order(rows: pl.DataFrame, *by: str) -> pl.DataFrame:
    """The rows sorted, with ties as they were."""
    order = rows.select(pl.arg_sort_by(by, maintain_order=True)).to_series()
    if order.is_sorted():
        return rows
    return pl.DataFrame([each.gather(order) if each.count() else each for each in rows])


def beside(rows: pl.DataFrame, other: pl.DataFrame, on: str | Sequence[str]) -> pl.DataFrame:
    """A left join to a table that has each key once. Its columns replace any of the same name.

    >>> races = pl.DataFrame({"race": [1, 2], "paid": [3, 2]})
    >>> beside(pl.DataFrame({"race": [2, 1, 3]}), races, "race").rows()
    [(2, 2), (1, 3), (3, None)]
    """
    return rows.with_columns(rows.select(on).join(other, on, "left", maintain_order="left").drop(on))
