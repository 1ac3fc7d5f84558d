"""What a bet makes at its odds."""

import polars as pl


def with_profit(bets: pl.DataFrame) -> pl.DataFrame:
    """Bets with a `profit` on every row. Where there is none, it is that of one bet, won or lost in full.

    >>> with_profit(pl.DataFrame({"odds": 2.5, "wins": [1, 0], "staked": 10.0}))["profit"].to_list()
    [15.0, -10.0]
    """
    paid = pl.col("staked") * (pl.col("wins") * pl.col("odds") - 1)
    return bets.with_columns(profit=pl.col("profit").fill_null(paid) if "profit" in bets.columns else paid)
