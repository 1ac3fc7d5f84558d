"""Simulated files for the speed benchmark, in the sizes and shapes that people bring."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bettors import simulated_bets
from benchmarks.circuit import circuit

RUNNERS = 10


@dataclass(frozen=True)
class Files:
    """Writes each file into a scratch folder, the first time that it is asked for."""

    folder: Path

    def csv(self, name: str, table: pl.DataFrame) -> Path:
        path = self.folder / f"{name}.csv"
        if not path.exists():
            table.write_csv(path)
        return path

    def xlsx(self, name: str, table: pl.DataFrame) -> Path:
        path = self.folder / f"{name}.xlsx"
        if not path.exists():
            table.write_excel(path)
        return path

    def untidy(self, name: str, table: pl.DataFrame) -> Path:
        """As a European spreadsheet saves it: a title, semicolons, decimal commas and day-first dates."""
        text = table.rename(lambda heading: heading.replace("_", " ").title()).write_csv(
            separator=";", decimal_comma=True, date_format="%d.%m.%Y", line_terminator="\r\n"
        )
        path = self.folder / f"{name}-untidy.csv"
        path.write_bytes(f"Sæson 2025\r\n\r\n{text}\r\n".encode("windows-1252"))
        return path


def shuffled(table: pl.DataFrame) -> pl.DataFrame:
    return table.sample(fraction=1, shuffle=True, seed=0)


@cache
def bets(bettors: int, each: int) -> pl.DataFrame:
    """A year of dated and staked bets, bettor by bettor."""
    rng = np.random.default_rng(0)
    plain = simulated_bets(rng, np.full(bettors, each), rng.normal(-0.05, 0.1, bettors))
    return plain.select(
        date=date(2025, 1, 1) + pl.duration(days=pl.int_range(pl.len()) % each * 365 // each),
        bettor=pl.format("Punter {}", "bettor"),
        odds="odds",
        stake=5 * rng.integers(1, 20, len(plain)),
        result=pl.when(pl.col("won") == 1).then(pl.lit("won")).otherwise(pl.lit("lost")),
    )


def export(bettors: int, each: int) -> pl.DataFrame:
    """The same as a bookmaker would export it: shuffled, with events, selections and profits."""
    rows, rng = shuffled(bets(bettors, each)), np.random.default_rng(1)
    match = rng.integers(0, 50_000, len(rows))
    return rows.with_columns(
        date=np.datetime64("2025-01-01") + match // 100,
        event=pl.format("Match {}", pl.Series(match)),
        selection=rng.integers(1, 9, len(rows)),
        profit=(pl.col("stake") * (pl.col("result").eq("won") * pl.col("odds") - 1)).round(2),
    )


@cache
def racing(meetings: int, races_each: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A circuit's results, and the card of its next meeting. A horse runs at one meeting in eight."""
    runs = circuit(meetings + 1, races_each, RUNNERS).drop("p_true")
    last = pl.col("date") == pl.col("date").max()
    return runs.filter(~last), runs.filter(last).drop("position").head(8 * RUNNERS)


def card(count: int) -> pl.DataFrame:
    """Groups whose runners have a lifetime record and a price."""
    rng = np.random.default_rng(0)
    placed = rng.poisson(1.5, (3, count * RUNNERS))
    return markets(count).select(
        race="market",
        horse="selection",
        runs=placed.sum(axis=0) + rng.poisson(12, count * RUNNERS) + 1,
        wins=placed[0],
        seconds=placed[1],
        thirds=placed[2],
        odds="odds",
    )


def races(rng, count, runners):
    """Odds and chances of whole fields, each with an edge on some runner and a book over 100%."""
    fields = []
    while len(fields) < count:
        chance = rng.dirichlet(np.full(runners, 3.0))
        odds = rng.uniform(0.8, 1.15, runners) / chance
        if (1 / odds).sum() > 1 and (odds * chance).max() > 1.01 and odds.min() > 1.01:
            fields.append((odds, chance))
    return np.array(fields).transpose(1, 0, 2)


def markets(count: int, runners: int = RUNNERS) -> pl.DataFrame:
    """Whole fields, with a price and a chance for each selection."""
    odds, chance = races(np.random.default_rng(0), count, runners)
    row = pl.int_range(odds.size)
    return pl.select(
        market=pl.format("Race {}", row // runners + 1),
        selection=pl.format("Runner {}", row + 1),
        odds=odds.ravel().round(2),
        probability=chance.ravel(),
    )
