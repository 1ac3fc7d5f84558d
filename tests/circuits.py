"""A simulated circuit, with the truth beside it."""

import numpy as np
import polars as pl

COLUMNS = ("date", "race_id", "horse", "position", "win_odds")


def circuit(days=240, races=4, runners=8, seed=1):
    """Horses have an `ability` and a `mood` for the day. `blind_odds` see little of the first."""
    rng = np.random.default_rng(seed)
    horse = np.concatenate([rng.choice(400, races * runners, replace=False) for _ in range(days)])
    race, ability, mood = (
        np.arange(len(horse)) // runners,
        rng.normal(0, 0.8, 400)[horse],
        rng.normal(0, 0.6, len(horse)),
    )
    table = pl.DataFrame(
        {
            "date": np.datetime64("2020-01-01") + race // races,
            "race_id": race,
            "horse": horse,
            "ability": ability,
            "mood": mood,
        }
    )

    def chance(strength):
        return (strength.exp() / strength.exp().sum()).over("race_id")

    true = pl.col("ability") + pl.col("mood")
    return table.with_columns(
        horse=pl.format("Horse {}", "horse"),
        run=true + rng.gumbel(size=len(horse)),
        junk=rng.normal(size=len(horse)),
        chance=chance(true),
    ).with_columns(
        position=pl.col("run").rank("ordinal", descending=True).over("race_id"),
        win_odds=(0.9 / pl.col("chance")).clip(1.02).round(2),
        blind_odds=(0.93 / chance(true - 0.6 * pl.col("ability"))).clip(1.02).round(2),
    )
