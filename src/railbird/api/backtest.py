"""Replay past races: were the forecasts any good, would they have made money, and was it luck?"""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import polars as pl

from railbird.api.result import Result
from railbird.betting.schemas import Forecasts
from railbird.errors import InputError, bad_option
from railbird.forecasting.user_chances import count_rescaled, user_forecasts
from railbird.options.commands import BacktestOptions
from railbird.options.declaring import takes
from railbird.options.groups import Policy
from railbird.racing.model.walk_forward import walk_forward
from railbird.racing.value import LONGSHOT_ODDS
from railbird.reading.cells.typed import typed_day
from railbird.reading.racing import results
from railbird.reading.racing import user_forecasts as forecast_files
from railbird.reading.skipped import Skipped
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.replay import scores
from railbird.replay.bankroll import StakingPlan
from railbird.replay.offers import offers, win_book
from railbird.replay.run import Money, replay
from railbird.staking.policy import Rule, rule_of
from railbird.wording import Advice, OptionName, Phrase

# What the strategies that were not asked for stake, for comparison.
USUAL_KELLY = 0.25
USUAL_FLAT = 0.01


class BacktestSummary(Money, Rule):
    start: date
    end: date
    races: int
    runners: int
    races_on_offer: int
    races_trusted: int
    races_rescaled: int
    usual_book: float | None
    forecasts: str
    bet: str
    max_total: float | None
    max_stake: float | None
    scores: list[scores.Score]
    calibration: list[dict[str, Any]]
    adds_to_market: bool | None
    combination: scores.MarketTest | None
    too_good: bool
    published_longshots: scores.Longshots


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Backtest(Result[BacktestSummary]):
    """The table is the chosen strategy's bets, as a ledger that `rank_bettors` reads."""

    kind = "backtest"

    # `race_id`, `horse_id`, `p_form`, `p_market`, `p_win` and `p_place` for every runner that was forecast.
    predictions: pl.DataFrame
    _paths: pl.DataFrame

    def bankrolls(self) -> pl.DataFrame:
        """Each `strategy`'s `bankroll` and `drawdown` at the close of each `date`. Empty with no prices."""
        return self._paths

    def as_predictions(self) -> "Backtest":
        """This result with the predictions as its table, for saving."""
        return replace(self, table=self.predictions)

    def calibration(self) -> pl.DataFrame:
        """By `model` and band of chances: the mean `forecast`, and the `observed` rate with its interval."""
        return pl.DataFrame(self.summary["calibration"])


@takes(BacktestOptions)
def backtest(options: BacktestOptions) -> Backtest:
    """Forecast, stake and settle each day from `start` on, knowing only the days before it.

    Level stakes, fractional Kelly and the loss limit are all replayed. The ledger and the verdict are the
    loss limit's, unless `flat` or `kelly` asks for another. The test against the market is Benter's (1994),
    "Computer based horse race handicapping and wagering systems".
    """
    plans, (history, given, skipped) = _plans(options), _read(options)
    quotes, outcomes = history.quotes(), history.outcomes()
    first = _first_day(outcomes["date"], options)
    if given is None:
        forecasts = walk_forward(history.runs, first)
    else:
        forecasts = user_forecasts(given, quotes, outcomes, combined=options.combine)
        forecasts = Forecasts(
            forecasts.join(outcomes.filter(pl.col("date") >= first), on="event", how="semi")
        )
    if scores.decided_runners(outcomes.join(forecasts, on="event", how="semi")).is_empty():
        fix = Phrase("Give an earlier {}.", OptionName("start"))
        raise InputError(f"no race from {first} on has both a forecast and a result.", fix)
    markets = ["win", "place"] if options.bet == "both" else [options.bet]
    played = replay(forecasts, quotes, outcomes, plans, markets=markets, bankroll=options.bankroll)
    scored, model = scores.decided_runners(played.runners), "p_form" if given is None else "p_yours"
    (adds, test), accuracy = scores.against_the_market(scored, model), scores.scores(scored)
    summary: BacktestSummary = {
        "start": scored["date"].sort()[0],
        "end": scored["date"].sort()[-1],
        "races": scored["event"].n_unique(),
        "runners": len(scored),
        "races_on_offer": played.offers["event"].n_unique(),
        "races_trusted": played.offers.filter("trusted")["event"].n_unique(),
        "races_rescaled": 0 if given is None else count_rescaled(scored, given),
        "usual_book": scored.select(win_book().median()).item(),
        "forecasts": "railbird" if given is None else "yours combined" if options.combine else "yours",
        "bet": options.bet,
        **rule_of(replace(plans[0].policy, kelly=None)),
        "kelly": options.kelly,
        "max_total": options.max_total,
        "max_stake": options.max_stake,
        **played.money,
        "scores": accuracy,
        "calibration": scores.calibration(scored).to_dicts(),
        "adds_to_market": adds,
        "combination": test,
        "too_good": scores.too_good(scored, "p_yours"),
        "published_longshots": scores.top_rated_longshots(offers(played.runners, ["win"]), LONGSHOT_ODDS),
    }
    ids = {"event": "race_id", "selection": "horse_id"}
    chances = played.runners.filter("ran").select(
        *ids, pl.col(model).alias("p_form"), "p_market", "p_win", "p_place"
    )
    return Backtest(
        table=played.statement,
        summary=summary,
        skipped=skipped,
        predictions=chances.rename(ids),
        _paths=played.paths,
    )


def _read(options: BacktestOptions) -> tuple[results.Results, pl.DataFrame | None, tuple[Skipped, ...]]:
    """The results, any forecasts of them, and the rows left out of either."""
    if options.forecasts is None:
        if options.combine:
            fix = Phrase("{} too.", Advice("forecasts"))
            raise bad_option("combine", None, "blends your own forecasts with the prices.", fix)
        history = results.read_results(options.results, options)
        return history, None, history.skipped
    of_results, of_forecasts = split_options(options, results.FIELDS, forecast_files.FIELDS, "forecasts")
    history = results.read_results(options.results, of_results)
    with naming_columns_of("forecasts"):
        given, unmatched = forecast_files.read_forecasts(options.forecasts, history.runs, of_forecasts)
    return history, given, history.skipped + unmatched


def _plans(options: BacktestOptions) -> list[StakingPlan]:
    """The three ways of staking, with the one that was asked for first."""
    flat, kelly = options.flat, options.kelly
    if flat is not None and kelly is not None:
        problem = Phrase("and {} each choose the strategy to follow.", OptionName("kelly"))
        raise bad_option("flat", None, problem, "Give one of them.")
    limit, share = replace(Policy.of(options), kelly=None), USUAL_FLAT if flat is None else flat
    cap = float("inf") if options.max_stake is None else options.max_stake
    fractional = replace(limit, kelly=kelly or USUAL_KELLY)
    plans = [
        StakingPlan(name="loss limit", policy=limit, max_stake=cap),
        StakingPlan(name=f"{fractional.kelly:g} Kelly", policy=fractional, max_stake=cap),
        StakingPlan(
            name=f"flat {100 * share:g}%", policy=limit, max_stake=cap, flat=share * options.bankroll
        ),
    ]
    return [plans.pop(2 if flat is not None else 1 if kelly is not None else 0), *plans]


def _first_day(dates: pl.Series, options: BacktestOptions) -> date:
    days: list[date] = dates.unique().sort().to_list()
    first = typed_day(options.start, "start", options.date_order)
    if first and first > days[-1]:
        raise bad_option("start", first, f"is after the last race, on {days[-1]}.", "Give an earlier day.")
    return first or days[len(days) // 2 if options.forecasts is None else 0]
