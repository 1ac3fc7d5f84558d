"""Settled bets as they are saved, in a form that `rank_bettors` reads."""

import polars as pl


def closing_prices() -> dict[str, pl.Expr]:
    """From the fair `closing` chance. The other side's price shows a reader that there is no margin."""
    chance = pl.when(pl.col("closing").is_between(0, 1, "none")).then("closing")
    return {"closing_odds": 1 / chance, "closing_rival": 1 / (1 - chance)}


def as_statement(bets: pl.DataFrame, *, with_closing: bool) -> pl.DataFrame:
    """From bets with a `payout` on a stake of 1, which is null if they are void, and perhaps `open`."""
    payout, each_way = pl.col("payout"), pl.col("market") == "each_way"
    words = {
        "open": pl.col("open") if "open" in bets else pl.lit(False),
        "void": payout.is_null(),
        "lost": payout == 0,
        "won": (payout == pl.col("odds")) | (each_way & pl.col("won")),
        "placed": each_way,
        # A pool may only hand back the stake.
        "push": payout == 1,
        "dead heat": pl.lit(True),
    }
    result = pl.coalesce(pl.when(holds).then(pl.lit(word)) for word, holds in words.items())
    names = ("date", "bettor", "event", "market", "selection", "probability", "odds", "stake")
    return bets.select(*names, result=result, profit="profit", **(closing_prices() if with_closing else {}))
