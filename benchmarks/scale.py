"""Rank a simulated book that is larger than memory, and check it against bets ranked in memory.

    python -m benchmarks.scale [MILLIONS_OF_BETS [SUFFIX]]

The default, 200 million bets of a million bettors, needs about 10 GB of temporary files.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.bettors import simulated_bets
from benchmarks.harness import print_table, process
from railbird import rank_bettors

FILE_BETS = 5_000_000
BETS_EACH = 200
CHECKED_BETTORS = 2_000


def write_book(folder: Path, bets: int, suffix: str) -> pl.DataFrame:
    """Write files that each hold bets of every bettor, shuffled, and return all the bets of a few."""
    rng = np.random.default_rng(1)
    insights = rng.normal(-0.1, 0.1, bets // BETS_EACH)
    some = []
    for number in range(bets // FILE_BETS):
        part = simulated_bets(rng, rng.poisson(FILE_BETS / len(insights), len(insights)), insights)
        getattr(part[rng.permutation(len(part))], f"write_{suffix}")(folder / f"{number}.{suffix}")
        some.append(part.filter(pl.col("bettor") < CHECKED_BETTORS))
    return pl.concat(some)


def measure(bets: int, suffix: str) -> list[str]:
    with TemporaryDirectory() as scratch:
        book, output = Path(scratch, "book"), Path(scratch, "table.parquet")
        book.mkdir()
        expected = rank_bettors(write_book(book, bets, suffix)).table
        seconds, peak = process("-m", "railbird", "bettors", book, "--output", output, repeats=1)
        table = pl.read_parquet(output)
    both = expected.join(table, on="bettor")
    error = (both["insight"] - both["insight_right"]).abs().max()
    sizes = f"{table['bets'].sum():,.0f}", f"{len(table):,}"
    return [suffix, *sizes, f"{seconds:.0f}", f"{peak:,.0f}", f"{error:.0e}"]


def main() -> None:
    bets = max(FILE_BETS, int(sys.argv[1] if sys.argv[1:] else 200) * 1_000_000)
    headings = ["Files", "Bets", "Bettors", "Seconds", "Peak MB", "Worst difference in insight"]
    print_table(
        "Larger than memory",
        headings,
        (measure(bets, suffix) for suffix in sys.argv[2:] or ("parquet", "csv")),
    )


if __name__ == "__main__":
    main()
