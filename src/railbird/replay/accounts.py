"""What became of the money, beside what was predicted."""

from typing import Any

import numpy as np
import polars as pl

from railbird.replay.bankroll import Replay
from railbird.replay.intervals import ratio, return_on_stakes
from railbird.replay.offers import chance_of_offer


def path(replay: Replay, dates: pl.Series, bankroll: float) -> pl.DataFrame:
    """The bankroll at the close of every race day, and how far that is below its peak."""
    closing = bankroll + pl.col("profit").fill_null(0).cum_sum()
    peak = pl.col("bankroll").cum_max().clip(bankroll)
    return (
        dates.to_frame("date")
        .join(replay.days, on="date", how="left", maintain_order="left")
        .select("date", bankroll=closing.clip(0))
        .with_columns(drawdown=1 - pl.col("bankroll") / peak)
    )


def account(replay: Replay, path: pl.DataFrame) -> dict[str, Any]:
    """The totals. EV and LP are means over the days with a bet, as shares of each day's opening bankroll."""
    settled, days = replay.bets.drop_nulls("payout"), replay.days
    returned, each = pl.col("profit") / pl.col("opening"), pl.lit(1.0)
    # A day that loses everything has no logarithm.
    growth = ratio(days, returned.clip(-1 + 1e-12).log1p(), each).named("actual_lp")
    predicted = days.select(
        predicted_ev=pl.col("ev").mean(), predicted_lp=pl.col("log_growth").mean().exp() - 1
    )
    return (
        {
            "bankroll_end": path["bankroll"][-1],
            "bets": len(settled),
            "void_bets": len(replay.bets) - len(settled),
            "betting_days": len(days),
            "staked": settled["stake"].sum(),
            "profit": settled["profit"].sum(),
            "worst_drawdown": path["drawdown"].max(),
        }
        | return_on_stakes(settled).named("roi")
        | predicted.row(0, named=True)
        | ratio(days, returned, each, bounds=(-1, np.inf)).named("actual_ev")
        | {name: None if log is None else float(np.expm1(log)) for name, log in growth.items()}
    )


def ledger(replay: Replay, bettor: str) -> pl.DataFrame:
    """The bets as a history that `rank_bettors` reads."""
    payout = pl.col("payout")
    result = (
        pl.when(payout.is_null())
        .then(pl.lit("void"))
        .when(payout == 0)
        .then(pl.lit("lost"))
        .when(payout == pl.col("odds"))
        .then(pl.lit("won"))
        # A pool that only hands back the stake.
        .when(payout == 1)
        .then(pl.lit("push"))
        .otherwise(pl.lit("dead heat"))
    )
    return replay.bets.select(
        "date",
        pl.lit(bettor).alias("bettor"),
        pl.col("race_id").alias("event"),
        "market",
        pl.col("horse").alias("selection"),
        chance_of_offer().alias("probability"),
        "odds",
        "stake",
        result.alias("result"),
        "profit",
    )
