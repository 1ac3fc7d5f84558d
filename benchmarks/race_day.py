"""Time a card against a history that is new, that has been studied, and that has gained a day.

    python -m benchmarks.race_day [DATA_FOLDER]

Without the folder of real results, the history is simulated.
"""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.circuit import circuit
from benchmarks.harness import data_folder, duration, multiple, print_table, process

DAYS_ADDED = 5
ON_A_CARD = (
    "date race_id horse_id horse win_odds jockey trainer course surface distance going race_class draw weight"
)
HEADINGS = ("History", "No history", "First card", "Again", "After each further day")


def histories(data: Path | None) -> Iterator[tuple[str, pl.DataFrame]]:
    if data:
        yield "Hong Kong", pl.read_csv(data / "hong-kong-results.csv.gz", infer_schema=False)
        yield "Australian harness", pl.read_parquet(data / "australia-harness-results.parquet")
    else:
        yield "Simulated", circuit(1200, 8, 10).drop("p_true")


def timed(name: str, results: pl.DataFrame) -> list[str]:
    """Each time is that of a whole command, and is also given as a multiple of a card with no history."""
    *days, today = results.sort("date", maintain_order=True).partition_by("date")
    with TemporaryDirectory() as scratch:
        card, history = Path(scratch, "card.csv"), Path(scratch, "history.csv")
        os.environ["RAILBIRD_CACHE"] = str(Path(scratch, "cache"))
        today.select(pl.selectors.by_name(ON_A_CARD.split(), require_all=False)).write_csv(card)
        pl.concat(days[:-DAYS_ADDED]).write_csv(history)

        def seconds(*words: object, repeats: int = 1) -> float:
            return process("-m", "railbird", "card", card, *words, repeats=repeats)[0]

        first, added = seconds("--history", history), []
        again, bare = seconds("--history", history, repeats=7), seconds(repeats=7)
        for day in days[-DAYS_ADDED:]:
            with history.open("ab") as file:
                day.write_csv(file, include_header=False)
            added.append(seconds("--history", history))
    times = (
        f"{duration(each)}, {multiple(each / bare)}" for each in (first, again, statistics.median(added))
    )
    return [f"{name}, {len(results):,} runs", duration(bare), *times]


if __name__ == "__main__":
    print_table("A race day", HEADINGS, (timed(*each) for each in histories(data_folder())))
