"""The project's targets for speed, each a ratio between two things timed in the same run."""

import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.optimize import minimize_scalar
from scipy.special import log_expit

from benchmarks import racing, staking
from benchmarks.bettors import simulated_bets
from benchmarks.harness import IMPORTS, duration, multiple, process, seconds
from benchmarks.inputs import Files, export, shuffled
from railbird import rank_bettors
from railbird.bettors.insight import PUBLISHED_SD

HEADINGS = ("Work", "Railbird", "Against", "Its time", "Measured", "Target", "Met")
BETTORS, BETS_EACH, SEARCHED = 100_000, 100, 1000
NUMERICAL = {"numpy", "scipy", "polars", "pandas"}
SIMULATION_MB = 500


class Timed(NamedTuple):
    work: str
    ours: float
    peer: str
    theirs: float

    def faster(self, target: float) -> list[str]:
        ratio = self.theirs / self.ours
        return self._row(f"{multiple(ratio)} as fast", f"at least {target}×", ratio >= target)

    def within(self, target: float) -> list[str]:
        ratio = self.ours / self.theirs
        return self._row(f"{multiple(ratio)} as long", f"at most {target}×", ratio <= target)

    def _row(self, measured: str, target: str, met: bool) -> list[str]:
        return [self.work, duration(self.ours), self.peer, duration(self.theirs), measured, target, _yes(met)]


def _yes(met: bool) -> str:
    return "yes" if met else "**no**"


def _mode(odds: np.ndarray, won: np.ndarray) -> float:
    """The published insight of one bettor, by scipy's scalar search."""
    sign, implied = 2.0 * won - 1, -np.log(odds - 1)
    return minimize_scalar(lambda x: (x / PUBLISHED_SD) ** 2 / 2 - log_expit(sign * (implied + x)).sum()).x


def ranking(files: Files) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    bets = simulated_bets(rng, np.full(BETTORS, BETS_EACH), rng.normal(0, 0.1, BETTORS))
    some = [bets[name].to_numpy().reshape(BETTORS, -1)[:SEARCHED] for name in ("odds", "won")]
    searches = seconds(lambda: list(map(_mode, *some))) * BETTORS / SEARCHED
    bets, peer = shuffled(bets), f"A scipy search for each mode, scaled from {SEARCHED:,} bettors"
    work = f"Ranking {len(bets):,} shuffled bets in memory"
    yield Timed(work, seconds(lambda: rank_bettors(bets)), peer, searches).faster(70)

    short = shuffled(simulated_bets(rng, np.full(500_000, 12), rng.normal(0, 0.1, 500_000)))
    named = pl.format("Punter {}", "bettor").alias("bettor")
    for shape, table, summed in (
        ("three columns", bets.with_columns(named), "odds"),
        ("500,000 bettors of 12", short.with_columns(named), "odds"),
        ("a wide export", export(30_000, 100), "stake|profit"),
    ):
        path = files.csv(shape, table)
        code = (
            f"import polars as pl; pl.read_csv({str(path)!r}).group_by('bettor').agg(pl.sum('^({summed})$'))"
        )
        ours, _ = process("-m", "railbird", "bettors", path, "-o", files.folder / "book.parquet", repeats=3)
        work = f"Ranking {len(table):,} bets from CSV: {shape}"
        yield Timed(work, ours, "polars reading and summing it", process("-c", code, repeats=3)[0]).within(
            2.5
        )

    small = files.csv("small-book", bets.filter(pl.col("bettor") < 5))
    ours, theirs = (
        process(*words, repeats=5)[0] for words in (("-m", "railbird", "bettors", small), IMPORTS)
    )
    yield Timed("A small file, as a process", ours, "Importing polars, numpy, scipy.special", theirs).within(
        3
    )


def idle() -> Iterator[list[str]]:
    bare, _ = process("-c", "pass")
    for flag in ("--help", "--version"):
        words = [sys.executable, "-X", "importtime", "-m", "railbird", flag]
        loaded = NUMERICAL & {
            *subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()
        }
        times = duration(process("-m", "railbird", flag)[0]), "Python doing nothing", duration(bare)
        yield [f"`{flag}`", *times, ", ".join(loaded) or "none", "no numerical import", _yes(not loaded)]


def simulation() -> Iterator[list[str]]:
    ours, plain = staking.simulation_speed()
    yield Timed("100,000 bankrolls over 1,000 bets", ours, "Plain numpy", plain).faster(2)
    _, peak = process(
        "-m", "railbird", "simulate", "--odds=2", "--probability=55%", "--paths=100000", repeats=1
    )
    met = _yes(peak < SIMULATION_MB)
    yield ["The same, as a process", "", "", "", f"{peak:.0f} MB", f"under {SIMULATION_MB} MB", met]


def targets(files: Files) -> Iterator[list[str]]:
    yield from ranking(files)
    yield from idle()
    yield Timed(*racing.rating_speed()).faster(8)
    results = racing.simulated_results()
    for roles in (racing.PEOPLE[:1], racing.PEOPLE):
        yield Timed(*racing.ability_speed(results, roles)).faster(5)
    yield from simulation()
    for each in staking.comparisons():
        timed = Timed(f"Kelly stakes: {each.slate.lower()}", each.solver, f"`{each.peer}`", each.theirs)
        if each.peer == "keeks":
            timed = timed._replace(work=f"`size_slate` on a table: {each.slate.lower()}", ours=each.whole)
        yield timed.faster(
            100 if each.peer == "cvxpy" else 5 if (each.peer, each.slate[-2:]) == ("keeks", " 3") else 10
        )
