"""Intervals that respect race days, within which bets and results are not independent."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtrit

LEVEL = 0.95


class Estimate(NamedTuple):
    """A value and its 95% interval. Each is None where there is too little to tell."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def named(self, name: str) -> dict[str, Any]:
        return dict(zip((name, f"{name}_low", f"{name}_high"), self, strict=True))


def ratio(
    rows: pl.DataFrame,
    top: pl.Expr,
    bottom: pl.Expr,
    *,
    least_variance: float = 0.0,
    bounds: tuple[float, float] = (-np.inf, np.inf),
) -> Estimate:
    """Σ top / Σ bottom, with a cluster-robust t interval whose clusters are the rows' dates.

    `least_variance` is a floor under the variance of Σ top.
    """
    days = rows.select("date", top=top, bottom=bottom).group_by("date").sum().sort("date")
    tops, bottoms = (days[side].cast(pl.Float64).to_numpy() for side in ("top", "bottom"))
    if not bottoms.sum():
        return Estimate(None)
    value, count = tops.sum() / bottoms.sum(), len(days)
    if count < 2:
        return Estimate(float(value))
    variance = max(np.sum((tops - value * bottoms) ** 2) * count / (count - 1), least_variance)
    reach = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(variance) / bottoms.sum()
    return Estimate(*np.clip([value, value - reach, value + reach], *bounds).tolist())


def return_on_stakes(bets: pl.DataFrame) -> Estimate:
    """Profit per unit staked, over bets with a date, odds, stake and profit.

    A run of losing longshots hardly varies, so the interval is never narrower than fair bets would give.
    """
    stake = pl.col("stake")
    fair = bets.select((stake**2 * (pl.col("odds") - 1)).sum()).item()
    return ratio(bets, pl.col("profit"), stake, least_variance=fair, bounds=(-1, np.inf))
