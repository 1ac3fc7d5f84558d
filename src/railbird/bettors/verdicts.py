"""Verdicts that survive many comparisons, and that the money bears out.

A verdict needs three things. The posterior's 95% interval must exclude the insight that breaks even. The
bettor's own record must pass a test at 5% divided among all the table's rows, which borrows nothing from the
field, and so holds however the bettors' picks overlap. And the record's profit must not point clearly the
other way.
"""

import math
from collections.abc import Mapping
from enum import StrEnum
from statistics import NormalDist
from typing import Any

import polars as pl

from railbird.betting.payoffs import after_commission, net_odds

# The chance of any false "edge" in a table, and likewise of any false "losing".
FALSE_ALARM = 0.025
MOST_BETS_TO_SETTLE = 1_000_000
# Money this many standard deviations on the wrong side of 0 forbids a verdict.
MONEY_VETO = 1.0
# Results this many standard errors from the closing prices overrule them.
OVERRULING = 2.5


class Verdict(StrEnum):
    EDGE = "edge"
    UNPROVEN = "unproven"
    LOSING = "losing"


class Caveat(StrEnum):
    """Why a record that seems to earn a verdict gets none, or why its closing prices count for nothing."""

    INCOMPLETE = "incomplete"
    MISSING_RESULTS = "missing_results"
    LARGE_BETS_LOSE = "large_bets_lose"
    LARGE_BETS_WIN = "large_bets_win"
    CLOSING_OVERRULED = "closing_overruled"


def hurdle(rows: int) -> float:
    """How many standard errors from 0 a record must be, in a table of this many rows.

    >>> round(hurdle(1), 2), round(hurdle(40), 2), round(hurdle(1_000_000), 2)
    (1.96, 3.23, 5.45)
    """
    return -NormalDist().inv_cdf(FALSE_ALARM / rows)


def with_verdicts(table: pl.LazyFrame, rows: int, commission: float) -> pl.LazyFrame:
    """Adds `break_even`, `verdict`, `caveat`, `closing_weight`, `margin_allowed` and `bets_to_settle`."""
    information, even = pl.col("information").clip(1e-18), pl.col("break_even")
    # Commission takes the same from the log-odds of every price. A file's own profits may have borne it
    # already.
    fees = pl.when(pl.col("worth") > 0).then(pl.col("short") / pl.col("worth")).otherwise(0.0)
    charge = (
        pl.col("winnings") - after_commission(pl.col("winnings"), commission) - pl.col("short").clip(0)
    ).clip(0)
    table = table.with_columns(
        break_even=fees.clip(math.log(1 / (net_odds(2.0, commission) - 1))),
        money=((pl.col("made") - charge) / pl.col("variance").sqrt()).fill_nan(0),
        # The signed root of the likelihood-ratio statistic.
        found=pl.col("mode").sign() * (2 * pl.col("log_ratio").clip(0)).sqrt(),
    ).with_columns(seen=pl.col("found") - even * information.sqrt())
    # A bet whose result is missing counts against the record: as lost if it is ahead, and as won if it is
    # behind.
    seen, chance = pl.col("seen"), 1 / pl.col("usual_odds").fill_null(2)
    missing = pl.col("missing") / pl.col("design_effect")
    against = missing * pl.when(seen > 0).then(chance).otherwise(1 - chance)
    worst = (seen.abs() * information.sqrt() - against).clip(0)
    table = table.with_columns(z=seen.sign() * worst / (information + missing * chance * (1 - chance)).sqrt())
    gap, variance = pl.col("closing") - pl.col("found") / information.sqrt(), pl.col("closing_variance")
    table = table.with_columns(overruled=gap.abs() > OVERRULING * (variance + 1 / information).sqrt())
    precision = pl.when("margin_known", ~pl.col("overruled")).then(1 / variance).otherwise(0.0)
    from_results = pl.col("z") * information.sqrt()
    both = (from_results + (pl.col("closing") - even) * precision) / (information + precision).sqrt()
    table = table.with_columns(both=both, closing_weight=precision / (information + precision))
    ahead = (pl.col("skill_low") > even) & (pl.col("margin_known") | (pl.col("results_low") > even))
    behind = pl.col("skill_high") < even
    good, bad = ahead & (pl.col("both") >= hurdle(rows)), behind & (pl.col("both") <= -hurdle(rows))
    caveats = {
        Caveat.INCOMPLETE: pl.col("incomplete"),
        Caveat.MISSING_RESULTS: (ahead | behind)
        & ~(good | bad)
        & (seen.abs() >= hurdle(rows))
        & (pl.col("z").abs() < hurdle(rows)),
        Caveat.LARGE_BETS_LOSE: good & (pl.col("money") < -MONEY_VETO) & (seen > 0),
        Caveat.LARGE_BETS_WIN: bad & (pl.col("money") > MONEY_VETO) & (seen < 0),
        Caveat.CLOSING_OVERRULED: pl.col("overruled")
        | (good & (pl.col("money") < -MONEY_VETO))
        | (bad & (pl.col("money") > MONEY_VETO)),
    }
    whole = ~pl.col("incomplete")
    verdicts = {
        Verdict.EDGE: good & whole & (pl.col("money") >= -MONEY_VETO),
        Verdict.LOSING: bad & whole & (pl.col("money") <= MONEY_VETO),
        Verdict.UNPROVEN: pl.lit(True),
    }
    table = table.with_columns(verdict=_first(verdicts, Verdict), caveat=_first(caveats, Caveat))
    return table.with_columns(
        margin_allowed=_margin_allowed(from_results, rows), bets_to_settle=bets_to_settle(rows)
    )


def _first(cases: Mapping[Any, pl.Expr], kind: type[StrEnum]) -> pl.Expr:
    return pl.coalesce(
        pl.when(holds).then(pl.lit(word.value, pl.Enum(kind))) for word, holds in cases.items()
    )


def _margin_allowed(from_results: pl.Expr, rows: int) -> pl.Expr:
    """The largest margin in the closing prices at which they would still show an edge."""
    variance, even = pl.col("closing_variance"), pl.col("break_even")
    needed = even + (hurdle(rows) * (pl.col("information") + 1 / variance).sqrt() - from_results) * variance
    taken = (pl.col("closing_shown") - needed) / pl.col("closing_exposure")
    possible = ~pl.col("incomplete") & (pl.col("money") >= -MONEY_VETO) & (pl.col("seen") > -OVERRULING)
    return pl.when(possible, taken.is_between(0, 1, "none"), variance.is_finite()).then(taken / (1 - taken))


def bets_to_settle(rows: int) -> pl.Expr:
    """Roughly how many more bets would bring a verdict, if `skill` is the truth and luck is even.

    Null where there is a verdict already, or where it would take over a million.
    """
    lead, information = pl.col("skill") - pl.col("break_even"), pl.col("information")
    skill = lead.abs()
    for_interval = (hurdle(1) / skill) ** 2 - 1 / pl.col("skill_sd") ** 2
    # With information J in all, the record stands (skill · J + head start) / √J standard errors from 0.
    head_start = pl.col("z") * lead.sign() * information.sqrt() - skill * information
    root = (hurdle(rows) + (hurdle(rows) ** 2 - 4 * skill * head_start).clip(0).sqrt()) / (2 * skill)
    bets = pl.max_horizontal(for_interval, root**2 - information) * pl.col("weight") / information
    unsettled = (
        (pl.col("verdict") == Verdict.UNPROVEN.value)
        & pl.col("caveat").is_null()
        & (bets <= MOST_BETS_TO_SETTLE)
    )
    return pl.when(unsettled).then(bets.clip(10).round_sig_figs(2).round()).cast(pl.Int64)
