"""Verdicts that survive many comparisons.

A verdict needs two things. The posterior's 95% interval must exclude 0. And the bettor's own record must
pass a likelihood-ratio test at 5% divided among all the table's rows. The second borrows nothing from the
field, so it holds however the bettors' picks overlap and whatever the prior has learned.
"""

from enum import StrEnum
from statistics import NormalDist

import polars as pl

# The chance of any false "edge" in a table, and likewise of any false "losing".
FALSE_ALARM = 0.025
MOST_BETS_TO_SETTLE = 1_000_000


class Verdict(StrEnum):
    EDGE = "edge"
    UNPROVEN = "unproven"
    LOSING = "losing"


def hurdle(rows: int) -> float:
    """How many standard errors from 0 a record must be, in a table of this many rows.

    >>> round(hurdle(1), 2), round(hurdle(40), 2), round(hurdle(1_000_000), 2)
    (1.96, 3.23, 5.45)
    """
    return -NormalDist().inv_cdf(FALSE_ALARM / rows)


def standing() -> pl.Expr:
    """How many standard errors from 0 a record stands: the signed root of its likelihood-ratio statistic.

    It takes `log_ratio`, `mode`, `information`, `usual_odds` and `unreadable`. A bet that could not be read
    counts against the record: as lost if it is ahead, and as won if it is behind.
    """
    chance = 1 / pl.col("usual_odds")
    against = pl.col("unreadable") * pl.when(pl.col("mode") > 0).then(chance).otherwise(1 - chance)
    distance = (2 * pl.col("log_ratio").clip(0)).sqrt() - against / pl.col("information").sqrt().clip(1e-9)
    return pl.col("mode").sign() * distance.clip(0)


def verdict(rows: int) -> pl.Expr:
    """From `p_edge` and the standing `z`."""
    edge = (pl.col("p_edge") >= 1 - FALSE_ALARM) & (pl.col("z") >= hurdle(rows))
    losing = (pl.col("p_edge") <= FALSE_ALARM) & (pl.col("z") <= -hurdle(rows))
    words = [
        pl.lit(word.value, pl.Enum(Verdict)) for word in (Verdict.EDGE, Verdict.LOSING, Verdict.UNPROVEN)
    ]
    return pl.when(edge).then(words[0]).when(losing).then(words[1]).otherwise(words[2])


def bets_to_settle(rows: int) -> pl.Expr:
    """Roughly how many more bets would bring a verdict, if `skill` is the truth and luck is even.

    Null where there is a verdict already, or where it would take over a million.
    """
    skill, information = pl.col("skill").abs(), pl.col("information")
    for_interval = (hurdle(1) / skill) ** 2 - 1 / pl.col("skill_sd") ** 2
    # With information J in all, the record stands (skill · J + head start) / √J standard errors from 0.
    head_start = pl.col("z") * pl.col("skill").sign() * information.sqrt() - skill * information
    root = (hurdle(rows) + (hurdle(rows) ** 2 - 4 * skill * head_start).clip(0).sqrt()) / (2 * skill)
    bets = pl.max_horizontal(for_interval, root**2 - information) * pl.col("picks") / information
    unsettled = (pl.col("verdict") == Verdict.UNPROVEN.value) & (bets <= MOST_BETS_TO_SETTLE)
    return pl.when(unsettled).then(bets.clip(10).round_sig_figs(2).round()).cast(pl.Int64)
