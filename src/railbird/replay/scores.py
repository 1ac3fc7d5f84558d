"""How good the forecasts were."""

from typing import TypedDict, cast

import numpy as np
import polars as pl

from railbird.betting.payoffs import profit
from railbird.betting.schemas import MODELS
from railbird.betting.settlement import EVENT, places_known, win_share
from railbird.forecasting.combination import LEAST_CHANCE, Powers, fit_combination
from railbird.replay.intervals import ratio, return_on_stakes

BIN_EDGES = (0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55)
Z_95 = 1.96


class Score(TypedDict):
    """A model's accuracy for the winner. Each measure also has a `_low` and a `_high`."""

    model: str
    races: int
    pseudo_r2: float | None
    log_loss: float | None
    top_pick_won: float | None
    top_pick_placed: float | None


class MarketTest(Powers):
    """Benter's test, and the combination's pseudo-R² less the market's."""

    # Whether α is two standard errors above 0, which falls short of proof.
    suggestive: bool
    gain: float | None
    gain_low: float | None
    gain_high: float | None


class Worth(TypedDict):
    """The pseudo-R² that a factor adds to form, alone and with prices. Each has a `_low` and a `_high`."""

    factor: str
    form: float | None
    market: float | None


class Longshots(TypedDict):
    # Runners who tie share their race's one bet.
    bets: float
    least_odds: float
    roi: float | None
    roi_low: float | None
    roi_high: float | None


def decided_runners(runs: pl.DataFrame) -> pl.DataFrame:
    """The runners of races with a winner who beat somebody, with each one's `share` of the win."""
    runners = runs.filter("ran").with_columns(share=win_share())
    return runners.filter(pl.col("share").is_not_null() & (pl.len().over(EVENT) > 1))


def scores(runners: pl.DataFrame) -> list[Score]:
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
    return cast(list[Score], rows)


def worth(runners: pl.DataFrame, gains: pl.DataFrame) -> list[Worth]:
    """From each runner's gain in log chance, for each `factor`."""
    share, rows = pl.col("share"), []
    runners = runners.select("date", EVENT, "selection", "share", blind=share * pl.len().over(EVENT).log())
    for (factor,), own in gains.group_by("factor", maintain_order=True) if len(gains) else ():
        both = runners.join(own, [EVENT, "selection"])
        found = (
            ratio(both.drop_nulls(to), share * pl.col(to), pl.col("blind")).named(to)
            for to in ("form", "market")
        )
        rows.append({"factor": factor} | next(found) | next(found))
    return cast(list[Worth], rows)


def against_the_market(runners: pl.DataFrame, column: str) -> tuple[bool | None, MarketTest | None]:
    """Whether these forecasts add to the prices of the scored events, if any had prices, and by how much."""
    priced = runners.drop_nulls("p_market")
    if priced.is_empty():
        return None, None
    columns = priced.select(column, "p_market", pl.col(EVENT).rank("dense") - 1, "share")
    fit = fit_combination(*(each.to_numpy() for each in columns))
    gain = pl.col("share") * (_log(pl.col("p_combination")) - _log(pl.col("p_market")))
    value, low, high = ratio(priced, gain, pl.col("share") * pl.len().over(EVENT).log())
    suggestive = fit.alpha > Z_95 * fit.alpha_se
    return fit.adds, {
        **fit.summary(),
        "suggestive": suggestive,
        "gain": value,
        "gain_low": low,
        "gain_high": high,
    }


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


def top_rated_longshots(win_offers: pl.DataFrame, least_odds: float) -> Longshots:
    """A unit on the `rating`'s top pick whenever its price is long."""
    picks = (
        win_offers.with_columns(stake=_top_pick(pl.col("rating")))
        # A rating that ties the whole field, as among debutants, picks nobody.
        .filter(pl.col("rating").n_unique().over(EVENT) > 1)
        .filter(pl.col("stake") > 0, pl.col("odds") >= least_odds, pl.col("payout").is_not_null())
        .with_columns(profit=profit(pl.col("stake"), pl.col("payout")))
    )
    roi, low, high = return_on_stakes(picks)
    return Longshots(
        bets=round(float(picks["stake"].sum()), 6), least_odds=least_odds, roi=roi, roi_low=low, roi_high=high
    )


def _by_race(runners: pl.DataFrame, chance: pl.Expr) -> pl.DataFrame:
    share, pick = pl.col("share"), pl.col("pick")
    return (
        runners.with_columns(pick=_top_pick(chance), known=places_known())
        .group_by("date", EVENT, maintain_order=True)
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
    return (best / best.sum()).over(EVENT)


def _log(chance: pl.Expr) -> pl.Expr:
    return chance.clip(LEAST_CHANCE).log()
