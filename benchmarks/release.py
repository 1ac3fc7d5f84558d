"""Time commands beside those of another release, each as a whole process with no cache.

    python -m benchmarks.release OTHER_PYTHON [DATA_FOLDER]

OTHER_PYTHON is the interpreter of an environment in which that release is installed.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import inputs
from benchmarks.harness import duration, print_table, process

REAL = {"Hong Kong": "hong-kong-results.csv.gz", "Australian harness": "australia-harness-results.parquet"}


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
    (time, peak), (their_time, their_peak) = (
        process("-m", "railbird", *words, repeats=7, patience=10, python=python)
        for python in (sys.executable, other)
    )
    return [work, duration(time), f"{time / their_time:.0%}", f"{peak:,.0f}", f"{peak / their_peak:.0%}"]


def main() -> None:
    other, *data = sys.argv[1:] or sys.exit(__doc__)
    os.environ["RAILBIRD_CACHE"] = "off"
    with TemporaryDirectory() as scratch:
        timed = commands(inputs.Files(Path(scratch)), Path(data[0]) if data else None)
        headings = ["Work", "Time", "Of the other's", "Peak MB", "Of the other's"]
        print_table("Beside the other release", headings, (compared(*each, other) for each in timed))


if __name__ == "__main__":
    main()
