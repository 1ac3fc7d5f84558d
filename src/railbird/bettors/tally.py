"""A bucket of bettors' bets, summed into all that ranking needs. Buckets' tallies join into one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self, cast

import polars as pl

from railbird.betting.schemas import Ledger
from railbird.betting.settlement import with_profit
from railbird.bettors.closing import closing_sums
from railbird.bettors.records import Records, add_up
from railbird.bettors.scope import Scope, pick_shares
from railbird.bettors.summing import plain_sums
from railbird.numerics.arrays import Floats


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
    def of(cls, ledger: Ledger, scope: Scope) -> Self:
        """From a ledger that has all of its bettors' bets."""
        bets, people = ledger.tickets, ledger.bettors
        inside = scope.within(bets)
        shares = pick_shares(inside)
        row, totals = _rows(inside, people, scope)
        inside = inside.with_columns(bettor=row)
        listed, returns = add_up(inside, len(totals))
        level = {"staked": listed.bets, "profit": returns - listed.bets}
        sums = {"bets": listed.bets, "wins": listed.wins} | level | _money(inside, shares, len(totals))

        evidence = listed
        today = scope.as_of or cast(date | None, inside["date"].max()) if scope.half_life else None
        if (weights := _faded(shares, inside, today, scope)) is not None:
            evidence, _ = add_up(inside.with_columns(pl.col("bets", "wins") * weights), len(totals))
        return cls(
            totals=totals.hstack(pl.DataFrame(sums)),
            listed=listed,
            evidence=evidence,
            today=today,
            repeats=0.0 if shares is None else float((inside["bets"] * (1 - shares)).sum()),
            outside=_count(bets) - _count(inside) if len(inside) < len(bets) else 0.0,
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


def _count(bets: pl.DataFrame) -> float:
    return float(bets["bets"].sum())


def _money(bets: pl.DataFrame, shares: pl.Series | None, rows: int) -> dict[str, Floats]:
    """Each row's closing-line sums, and its stakes and profit unless they are those of level stakes of 1."""
    figures = []
    if "profit" in bets.columns or not bets.select(pl.col("staked").eq(1).all()).item():
        figures += [pl.col("staked"), pl.col("profit")]
    if "closing_odds" in bets.columns:
        figures += closing_sums(pl.col("share"))
    bets = bets.with_columns(share=1.0 if shares is None else shares)
    return plain_sums(lambda run: with_profit(run).select(figures), bets, rows) if figures else {}


def _rows(bets: pl.DataFrame, people: pl.DataFrame, scope: Scope) -> tuple[pl.Series, pl.DataFrame]:
    """Each bet's row of the table, and who each row is. Slices and dates drop the rows they leave empty."""
    if not (scope.by or scope.since or scope.as_of):
        return bets["bettor"], people
    names, places = scope.slices(bets) if scope.by else (pl.Series([""]), 0)
    cell = bets["bettor"].cast(pl.Int64) * len(names) + places
    cells = cell.unique().sort()
    rows = people[cells // len(names)]
    row = cell.replace_strict(cells, pl.int_range(len(cells), eager=True), return_dtype=pl.UInt32)
    return row, rows.with_columns(names.gather(cells % len(names))) if scope.by else rows


def _faded(
    shares: pl.Series | None, bets: pl.DataFrame, today: date | None, scope: Scope
) -> pl.Series | None:
    """Each bet's weight as evidence, or None where all count in full. No weight is above 1."""
    if today is None:
        return shares
    age = (pl.lit(today) - pl.col("date")).dt.total_days()
    fading = bets.select(0.5 ** (age * scope.halvings_a_day())).to_series()
    return fading if shares is None else fading * shares
