"""A bucket of bettors' bets, summed into all that ranking needs. Buckets' tallies join into one."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from typing import Any, Self, cast

import numpy as np
import polars as pl
from scipy.sparse import coo_array

from railbird.arrays import Floats, Ints
from railbird.bettors.closing import closing_sums
from railbird.bettors.records import Records
from railbird.bettors.scope import Scope, pick_shares
from railbird.bettors.threads import spans


@dataclass(frozen=True, kw_only=True)
class Tally:
    # A row for each bettor, or for each slice of each: who they are and their sums.
    totals: pl.DataFrame
    # Every bet as listed; and with each pick counted once and faded with age, which may be the same object.
    listed: Records
    evidence: Records
    # The day from which ages are counted, under a half-life.
    today: date | None
    # Bets that repeat another, and bets outside the dates asked for.
    repeats: float
    outside: float

    @classmethod
    def of(cls, bets: pl.DataFrame, people: pl.DataFrame, scope: Scope) -> Self:
        """From all the bets of `people`, whose rows the column `bettor` numbers."""
        inside = scope.within(bets)
        row, totals = _rows(inside, people, scope)

        shares = pick_shares(inside)
        # With no stakes given, the money staked is the count of bets.
        staked = [] if inside.select(pl.col("staked").eq(pl.col("bets")).all()).item() else ["staked"]
        summed = inside.select("wins", *staked, "profit", *closing_sums(inside, shares))
        odds = _array(inside["odds"])
        # Sorting the bets takes one core, so the plain sums run beside it.
        with ThreadPoolExecutor(1) as beside:
            pending = beside.submit(_sums, summed, row, len(totals))
            winless = Records.of(row, odds, _weights(inside), np.zeros(len(totals)))
        sums = pending.result()
        listed = evidence = winless.winning(sums["wins"])

        today = scope.as_of or cast(date | None, inside["date"].max()) if scope.half_life else None
        if (weights := _faded(shares, inside, today, scope)) is not None:
            weighed = inside.select(pl.col("bets", "wins") * weights)
            wins = _sums(weighed.select("wins"), row, len(totals))["wins"]
            evidence = Records.of(row, odds, _weights(weighed), wins)
        return cls(
            totals=totals.hstack(pl.DataFrame({"bets": listed.bets, "staked": listed.bets} | sums)),
            listed=listed,
            evidence=evidence,
            today=today,
            repeats=0.0 if shares is None else float((inside["bets"] * (1 - shares)).sum()),
            outside=0.0 if inside is bets else float(bets["bets"].sum()) - float(inside["bets"].sum()),
        )

    @classmethod
    def joined(cls, parts: Sequence["Tally"], scope: Scope) -> "Tally":
        """The tally of all the buckets together."""
        if len(parts) == 1:
            return parts[0]
        today = max((part.today for part in parts if part.today), default=None)
        listed = evidence = Records.joined([part.listed for part in parts])
        if any(part.evidence is not part.listed for part in parts):
            ages = [(today - part.today).days if today and part.today else 0 for part in parts]
            fading = [0.5 ** (age * scope.halvings_a_day()) for age in ages]
            evidence = Records.joined(
                [part.evidence.scaled(by) for part, by in zip(parts, fading, strict=True)]
            )
        return cls(
            totals=pl.concat([part.totals for part in parts], how="diagonal"),
            listed=listed,
            evidence=evidence,
            today=today,
            repeats=sum(part.repeats for part in parts),
            outside=sum(part.outside for part in parts),
        )


def _array(column: pl.Series) -> Any:
    """A column without nulls as one array. numpy joins its chunks faster than polars does."""
    chunks = [chunk.to_numpy() for chunk in column.get_chunks()]
    return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)


def _weights(bets: pl.DataFrame) -> Floats | None:
    """The column `bets`, or None if each row is one bet."""
    ones = bets.select(pl.col("bets").eq(1).all()).item()
    return None if ones else _array(bets["bets"].cast(pl.Float64))


def _sums(bets: pl.DataFrame, row: Ints, rows: int) -> dict[str, Floats]:
    """Each column, summed into the rows of the table."""

    def total(column: str) -> Floats:
        sums, alone = np.zeros(rows), bets.select(column)
        for span in spans(len(bets), max(4 * rows, 1 << 19)):
            values = alone[span].to_series().to_numpy().astype(np.float64, copy=False)
            # Unlike bincount, a sparse array lets other threads run while it adds.
            sums += coo_array((values, (row[span],)), shape=(rows,)).toarray()
        return sums

    return {column: total(column) for column in bets.columns}


def _rows(bets: pl.DataFrame, people: pl.DataFrame, scope: Scope) -> tuple[Ints, pl.DataFrame]:
    """Each bet's row of the table, and who each row is. Slices and dates drop the rows they leave empty."""
    if not (scope.by or scope.since or scope.as_of):
        return _array(bets["bettor"].cast(pl.UInt32)).view(np.int32), people
    keys = bets.select("bettor", *([scope.slice().alias("slice")] if scope.by else []))
    rows = keys.unique().sort(keys.columns).with_row_index("row")
    row = keys.join(rows, on=keys.columns, how="left", maintain_order="left")["row"]
    return row.to_numpy().view(np.int32), people[rows["bettor"]].hstack(rows.drop("row", "bettor"))


def _faded(
    shares: pl.Series | None, bets: pl.DataFrame, today: date | None, scope: Scope
) -> pl.Series | None:
    """Each bet's weight as evidence, or None where all count in full. No weight is above 1."""
    if today is None:
        return shares
    age = (pl.lit(today) - pl.col("date")).dt.total_days()
    fading = bets.select(0.5 ** (age * scope.halvings_a_day())).to_series()
    return fading if shares is None else fading * shares
