"""Time commands and functions beside those of another release, with no cache.

    python -m benchmarks.release OTHER_PYTHON [DATA_FOLDER]

OTHER_PYTHON is the interpreter of an environment in which that release is installed.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.bettors import simulated_bets
from benchmarks.harness import duration, print_table, process

REAL = {"Hong Kong": "hong-kong-results.csv.gz", "Australian harness": "australia-harness-results.parquet"}

PATIENCE_SECONDS = 50
# Prints the best time of a call on a table that is already in memory.
_TIMER = """
import sys, timeit, polars, railbird
table = polars.read_parquet(sys.argv[2])
timer = timeit.Timer(sys.argv[1], "import gc; gc.enable()", globals=globals())
calls = max(1, int(0.05 / min(timer.repeat(2, 1))))
print(min(timer.repeat(7, calls)) / calls)
"""


def commands(files: inputs.Files, data: Path | None) -> Iterator[tuple[str, list[object]]]:
    for name, file in REAL.items() if data else ():
        yield f"Backtest of {name}", ["backtest", data / file]
    results, today = inputs.racing(300, 80)
    history = files.csv("season", results)
    yield (
        f"First card against {len(results):,} runs",
        ["card", files.csv("today", today), "--history", history],
    )
    yield "Backtest that bets on most of 600 days", ["backtest", files.csv("days", inputs.racing(1200, 8)[0])]
    yield (
        "Ranking a wide export of 3 million bets",
        ["bettors", files.csv("wide", inputs.export(30_000, 100))],
    )
    yield "Ranking 20,000 bets", ["bettors", files.csv("bets", inputs.bets(100, 200))]
    yield "A card of 80 runners", ["card", files.csv("card", inputs.card(8))]
    yield "A slate of 20 races", ["slate", files.csv("slate", inputs.markets(20)), "--bankroll", 1000]
    yield "One bet", ["bet", "--odds", "5/2", "--probability", "33%"]
    yield "Simulating one bet", ["simulate", "--odds", 2, "--probability", "55%"]


def compared(work: str, words: list[object], other: str) -> list[str]:
    """The two take turns, since a machine's speed drifts."""
    rounds: list[list[tuple[float, float]]] = []
    while len(rounds) < 9 and sum(time for both in rounds for time, _ in both) < PATIENCE_SECONDS:
        rounds.append(
            [process("-m", "railbird", *words, repeats=1, python=each) for each in (sys.executable, other)]
        )
    (time, their_time), (peak, their_peak) = np.min(rounds, axis=0)[:, 0], np.max(rounds, axis=0)[:, 1]
    return [work, duration(time), f"{time / their_time:.0%}", f"{peak:,.0f}", f"{peak / their_peak:.0%}"]


def calls() -> Iterator[tuple[str, str, pl.DataFrame]]:
    rng, ranking = np.random.default_rng(0), "rank_bettors(table)"
    many = simulated_bets(rng, np.full(100_000, 100), rng.normal(0, 0.1, 100_000))
    yield "Ranking 10 million shuffled bets of three columns", ranking, inputs.shuffled(many)
    for bettors, each in ((5, 100), (100, 200), (2000, 200)):
        yield f"Ranking {bettors * each:,} dated and staked bets", ranking, inputs.bets(bettors, each)
    yield "A card of 80 runners", "rate_card(table)", inputs.card(8)
    for races in (1, 20):
        yield f"A slate of {races * 10} selections", "size_slate(table, bankroll=1000)", inputs.markets(races)
    yield "A backtest of 8,000 runs", "backtest(table)", inputs.racing(100, 8)[0]
    yield "One bet", "assess_bet(odds=3.5, probability=0.33)", inputs.markets(1)
    yield "Fair chances of one race", "fair_probabilities(table['odds'].to_numpy())", inputs.markets(1)


def called(work: str, call: str, table: pl.DataFrame, other: str, scratch: Path) -> list[str]:
    table.write_parquet(path := scratch / "table.parquet")
    times = [
        [
            float(subprocess.check_output([python, "-c", _TIMER, f"railbird.{call}", path]))
            for python in (sys.executable, other)
        ]
        for _ in range(3)
    ]
    time, their_time = np.min(times, axis=0)
    return [work, duration(time), f"{time / their_time:.0%}"]


def main() -> None:
    other, *data = sys.argv[1:] or sys.exit(__doc__)
    os.environ["RAILBIRD_CACHE"] = "off"
    with TemporaryDirectory() as scratch:
        timed = commands(inputs.Files(Path(scratch)), Path(data[0]) if data else None)
        headings = ["Work", "Time", "Of the other's", "Peak MB", "Of the other's"]
        print_table("Commands", headings, (compared(*each, other) for each in timed))
        print_table("Functions", headings[:3], (called(*each, other, Path(scratch)) for each in calls()))


if __name__ == "__main__":
    main()
