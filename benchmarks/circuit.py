"""A simulated racing circuit, whose prices can be made to neglect form.

    python -m benchmarks.circuit

writes examples/results.csv.gz and examples/today.csv. Every name and result in them is made up.
"""

import gzip
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

from railbird.odds.finishing import HARVILLE, place_chances

EXAMPLES = Path(__file__).parents[1] / "examples"
FIRST_DAY = date(2024, 1, 3)
WIN_BOOK, PLACE_BOOK = 1.1, 1.15
_FIRST = """Amber Briar Copper Dusty Early Fallow Gilded Hollow Idle Jolly Kindly Lunar Misty Nimble
Olive Paper Quiet Rustic Salty Tin Upland Velvet Winter Yonder"""
_SECOND = """Anchor Ballad Compass Drummer Ember Ferry Garland Harbour Inkwell Juniper Kettle Lantern
Meadow Nutmeg Orchard Parade Quarry Ribbon Sparrow Tide"""


def circuit(days=240, races=5, runners=9, *, heed=0.3, seed=0):
    """Results of a meeting every third day. Prices see all of the day's luck but only `heed` of ability.

    `p_true` is each runner's real chance of winning.
    """
    rng = np.random.default_rng(seed)
    entered, stable = races * runners, 8 * races * runners
    names = [" ".join(pair) for pair in product(_FIRST.split(), _SECOND.split())]
    names = rng.permutation(
        [f"{names[i % len(names)]} {i // len(names) or ''}".strip() for i in range(stable)]
    )
    riding = rng.normal(0, 0.15, 2 * runners)

    # Ability reverts slowly to the mean, with a standard deviation of 0.7.
    ability, horse, talent = rng.normal(0, 0.7, stable), [], []
    for _ in range(days):
        ability = 0.997 * ability + rng.normal(0, 0.7 * np.sqrt(1 - 0.997**2), stable)
        horse.append(rng.choice(stable, entered, replace=False))
        talent.append(ability[horse[-1]])
    shape = (days * races, runners)
    jockey = rng.random((shape[0], len(riding))).argsort(axis=1)[:, :runners]
    draw = np.tile(np.arange(1, runners + 1), (shape[0], 1))
    seen = riding[jockey] - 0.02 * draw + rng.normal(0, 0.5, shape)
    talent = np.reshape(talent, shape)
    true, priced = (
        np.exp(s) / np.exp(s).sum(axis=1, keepdims=True) for s in (seen + talent, seen + heed * talent)
    )
    position = (-np.log(true) - rng.gumbel(size=shape)).argsort(axis=1).argsort(axis=1) + 1

    race = np.repeat(np.arange(shape[0]), runners)
    placing = place_chances(priced.ravel(), race, 3, HARVILLE)
    return pl.DataFrame(
        {
            "date": pl.date_range(FIRST_DAY, FIRST_DAY + timedelta(3 * days), "3d", eager=True).gather(
                race // races
            ),
            "race_id": race + 1,
            "horse": names[np.concatenate(horse)],
            "jockey": pl.Series([f"Rider {n + 1}" for n in range(len(riding))]).gather(jockey.ravel()),
            "draw": draw.ravel(),
            "position": position.ravel(),
            "win_odds": np.maximum(1 / (WIN_BOOK * priced.ravel()), 1.1).round(1),
            "place_odds": np.maximum(1 / (PLACE_BOOK * placing), 1.01).round(2),
            "p_true": true.ravel(),
        }
    )


def main():
    results = circuit(days=321).drop("p_true")
    last = pl.col("date") == pl.col("date").max()
    (EXAMPLES / "results.csv.gz").write_bytes(
        gzip.compress(results.filter(~last).write_csv().encode(), mtime=0)
    )
    today = (
        results.filter(last).with_columns(race=pl.col("race_id").rank("dense")).filter(pl.col("race") <= 3)
    )
    today.select("date", "race", "horse", "jockey", "draw", "place_odds", odds="win_odds").write_csv(
        EXAMPLES / "today.csv"
    )


if __name__ == "__main__":
    main()
