"""A bettor's running profit, beside what luck alone would give."""

import numpy as np
import polars as pl

from railbird.betting.schemas import LABELS, TicketKind
from railbird.betting.settlement import with_profit
from railbird.numerics.arrays import Floats

MOST_POINTS = 200


def profit_paths(bets: pl.DataFrame) -> pl.DataFrame:
    """Each bettor's `bets` and `profit` so far, by `date` if there is one, with `luck_low` and `luck_high`.

    Those hold the central 95% of the profit that the same stakes would make if the odds were fair, from
    Pearson's curve with the exact variance and skew. Copies of a pick win and lose together.
    """
    dated = bets.schema.get("date") == pl.Date and not bets["date"].has_nulls()
    dates = ["date"] if dated else []
    bets = bets.filter(pl.col("kind").ne_missing(TicketKind.OPEN)) if "kind" in bets else bets
    bets = with_profit(bets).filter(pl.col("bets").max().over("bettor") <= 1).with_row_index("row")
    stake, against = pl.col("staked") * pl.max_horizontal("bets", pl.col("bets") == 0), pl.col("odds") - 1
    labels = [name for name in LABELS if name in bets]
    alone = pl.all_horizontal(
        True, *(pl.col(name).is_null() for name in ("event", "description") if name in bets)
    )
    picks = bets.group_by(
        "bettor", *labels, "wins", alone=pl.when(alone).then("row"), maintain_order=True
    ).agg(
        pl.col("bets", "profit", "staked").sum().cast(pl.Float64),
        sd=(stake * against.sqrt()).sum(),
        skew=((against - 1) / against.sqrt()).mean(),
        most=(pl.col("staked") * against).sum(),
    )
    sums = {"variance": pl.col("sd") ** 2, "third": pl.col("sd") ** 3 * pl.col("skew")}
    running = pl.col("bets", "profit", "staked", "most", *sums).cum_sum().over("bettor")
    paths = picks.with_columns(**sums).sort("bettor", *dates, maintain_order=True).with_columns(running)
    if dated:
        paths = paths.unique(["bettor", "date"], keep="last", maintain_order=True)
    from_end = pl.int_range(pl.len() - 1, -1, -1)
    paths = paths.filter((from_end % ((pl.len() - 1) // MOST_POINTS + 1) == 0).over("bettor"))
    low, high = _band(paths["variance"].to_numpy(), paths["third"].to_numpy())
    return paths.select(
        *("bettor", "bets", *dates, "profit"),
        luck_low=pl.max_horizontal(pl.Series(low), -pl.col("staked")),
        luck_high=pl.min_horizontal(pl.Series(high), "most"),
    )


def _band(variance: Floats, third_moment: Floats) -> tuple[Floats, Floats]:
    """The central 95% of a shifted gamma distribution with mean 0 and these moments."""
    from scipy.special import gammaincinv

    skew = np.divide(third_moment, variance**1.5, out=np.zeros_like(variance), where=variance > 0)
    # Past a skew of 4 the curve's tail is too thin to mean anything, and below 0.01 it is normal.
    shape = 4 / np.clip(np.abs(skew), 0.01, 4) ** 2
    ends = (gammaincinv(shape, [[0.025], [0.975]]) - shape) * np.sqrt(variance / shape)
    low, high = np.where(skew < 0, -ends[::-1], ends)
    return low, high
