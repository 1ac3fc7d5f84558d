"""How good the forecasts were."""

from typing import Any

import numpy as np
import polars as pl

from railbird.betting.settlement import RACE, places_known, win_share
from railbird.forecasting.combination import LEAST_CHANCE
from railbird.racing.value import LONGSHOT_ODDS
from railbird.replay.intervals import ratio, return_on_stakes

MODELS = {
    "yours": "p_yours",
    "form": "p_form",
    "market": "p_market",
    "combination": "p_combined",
    "published": "p_published",
}
BIN_EDGES = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55)
Z_95 = 1.96


def decided(runs: pl.DataFrame) -> pl.DataFrame:
    """The runners of races with a winner who beat somebody, with each one's `share` of the win."""
    runners = runs.filter("ran").with_columns(share=win_share())
    return runners.filter(pl.col("share").is_not_null() & (pl.len().over(RACE) > 1))


def scores(runners: pl.DataFrame) -> list[dict[str, Any]]:
    """Each model's accuracy for the winner, over the races that it forecast."""
    rows = []
    for model, column in MODELS.items():
        races = _by_race(runners.drop_nulls(column), pl.col(column))
        if races.is_empty():
            continue
        each, loss, share = pl.lit(1.0), pl.col("loss"), (0.0, 1.0)
        rows.append(
            {"model": model, "races": len(races)}
            | ratio(races, pl.col("blind") - loss, pl.col("blind"), bounds=(-np.inf, 1)).named("pseudo_r2")
            | ratio(races, loss, each, bounds=(0, np.inf)).named("log_loss")
            | ratio(races, pl.col("top_won"), each, bounds=share).named("top_pick_won")
            | ratio(races, pl.col("top_placed"), pl.col("known"), bounds=share).named("top_pick_placed")
        )
    return rows


def gain_over_market(runners: pl.DataFrame) -> dict[str, float | None]:
    """The combination's pseudo-R² less the market's, paired race by race."""
    gain = pl.col("share") * (_log(pl.col("p_combined")) - _log(pl.col("p_market")))
    blind = pl.col("share") * pl.len().over(RACE).log()
    return ratio(runners.drop_nulls(["p_market", "p_combined"]), gain, blind).named("gain")


def calibration(runners: pl.DataFrame) -> pl.DataFrame:
    """How often runners won, by model and band of forecast chance, with Wilson's 95% interval."""
    long = runners.select("share", **MODELS).unpivot(
        index="share", variable_name="model", value_name="chance"
    )
    long = long.drop_nulls()
    count, rate = pl.col("runners").cast(pl.Float64), pl.col("observed")
    centre = rate * count + Z_95**2 / 2
    reach = Z_95 * (count * rate * (1 - rate) + Z_95**2 / 4).sqrt()
    return (
        long.with_columns(band=np.digitize(long["chance"].to_numpy(), BIN_EDGES))
        .group_by("model", "band")
        .agg(forecast=pl.col("chance").mean(), observed=pl.col("share").mean(), runners=pl.len())
        .with_columns(low=(centre - reach) / (count + Z_95**2), high=(centre + reach) / (count + Z_95**2))
        .sort(pl.col("model").cast(pl.Enum(list(MODELS))), "band")
        .drop("band")
    )


def published_longshots(win_offers: pl.DataFrame) -> dict[str, Any]:
    """The article's claim: a unit on the published rating's top pick whenever its price is long."""
    picks = (
        win_offers.with_columns(stake=_top_pick(pl.col("published_rating")))
        # A rating that ties the whole field, as among debutants, picks nobody.
        .filter(pl.col("published_rating").n_unique().over(RACE) > 1)
        .filter(pl.col("stake") > 0, pl.col("odds") >= LONGSHOT_ODDS, pl.col("payout").is_not_null())
        .with_columns(profit=pl.col("stake") * (pl.col("payout") - 1))
    )
    return {"bets": len(picks), "least_odds": LONGSHOT_ODDS} | return_on_stakes(picks).named("roi")


def _by_race(runners: pl.DataFrame, chance: pl.Expr) -> pl.DataFrame:
    share, pick = pl.col("share"), pl.col("pick")
    return (
        runners.with_columns(pick=_top_pick(chance), known=places_known())
        .group_by("date", RACE, maintain_order=True)
        .agg(
            loss=-(share * _log(chance)).sum(),
            blind=pl.len().log(),
            top_won=(pick * share).sum(),
            top_placed=(pick * pl.col("placed") * pl.col("known")).sum(),
            known=pl.col("known").first(),
        )
    )


def _top_pick(merit: pl.Expr) -> pl.Expr:
    """One pick a race, shared among runners who tie, so that the order of the rows decides nothing."""
    best = merit == merit.max()
    return (best / best.sum()).over(RACE)


def _log(chance: pl.Expr) -> pl.Expr:
    return chance.clip(LEAST_CHANCE).log()
