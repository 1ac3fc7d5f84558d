"""Which way of removing the margin forecasts best: `python -m benchmarks.margins DATA_FOLDER`.

The default is the method with the least log loss over the earlier periods. The later ones check the choice.
"""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import data_folder, print_table
from railbird.odds.margins import remove_margin
from railbird.options.commands import MarginMethod

# The additive method can give a winner no chance, which would otherwise cost infinitely much.
LEAST_CHANCE = 1e-4


def books(folder: Path) -> Iterator[tuple[str, date, pl.DataFrame]]:
    """Each source of prices, the day that its later period starts, and its date, market, odds and won."""
    day = pl.col("Date").str.replace(r"/(\d\d)$", "/20$1").str.to_date("%d/%m/%Y")
    matches = pl.read_csv(folder / "football-odds.csv.gz").with_row_index("market")
    for name, prefix in (("Football, Bet365", "B365"), ("Football, Pinnacle closing", "PSC")):
        sides = [matches.select("market", date=day, odds=prefix + s, won=pl.col("FTR") == s) for s in "HDA"]
        yield name, date(2021, 7, 1), pl.concat(sides)
    for name, file, won, later in (
        ("Hong Kong tote", "hong-kong-results.csv.gz", "position", date(2023, 1, 1)),
        ("UK and Ireland exchange", "uk-ireland-results.csv.gz", "won", date(2026, 1, 1)),
    ):
        runs = pl.read_csv(folder / file, try_parse_dates=True, infer_schema_length=None)
        yield (
            name,
            later,
            runs.select("date", market="race_id", odds="win_odds", won=pl.col(won).eq_missing(1)),
        )


def gains(prices: pl.DataFrame) -> list[float]:
    """Each method's gain in log loss over proportional removal, in thousandths of a nat a market."""
    whole = (pl.col("odds").ge(1).fill_null(False).all() & (pl.col("won").sum() == 1)).over("market")
    prices = prices.filter(whole)
    market = prices["market"].rank("dense").to_numpy().astype(int) - 1
    odds, won = prices["odds"].to_numpy(), prices["won"].to_numpy()
    scores = [
        np.log(remove_margin(odds, market, method=m)[won].clip(LEAST_CHANCE)).mean() for m in MarginMethod
    ]
    return [1000 * (score - scores[0]) for score in scores]


def main(folder: Path) -> None:
    sources = list(books(folder))
    for title, is_later in (("Earlier periods", False), ("Later periods", True)):
        rows = {name: gains(t.filter((pl.col("date") >= day) == is_later)) for name, day, t in sources}
        rows["Mean"] = list(np.mean(list(rows.values()), axis=0))
        cells = [[name, *(f"{gain:+.2f}" for gain in row[1:])] for name, row in rows.items()]
        print_table(
            f"{title}: gain over proportional, millinats a market", ["Prices", *list(MarginMethod)[1:]], cells
        )


if __name__ == "__main__":
    main(data_folder() or sys.exit(__doc__))
