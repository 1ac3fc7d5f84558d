"""Replay past races: were the forecasts any good, would they have made money, and was it luck?"""

import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

import polars as pl

from railbird.api.histories import own_factors, read_history
from railbird.api.result import Result
from railbird.betting.frames import beside
from railbird.betting.schemas import SELECTION, Forecasts
from railbird.errors import InputError, bad_option
from railbird.forecasting.contests import Contests
from railbird.forecasting.leaks import is_final_price, suspicion, too_good
from railbird.forecasting.user_chances import count_rescaled, has_forecast, user_forecasts
from railbird.options.commands import BacktestOptions
from railbird.options.declaring import takes
from railbird.options.groups import USUAL_CAP, Policy
from railbird.racing.model.walk_forward import walk_forward
from railbird.racing.runs import Runs
from railbird.racing.value import LONGSHOT_ODDS
from railbird.reading.cells.typed import typed_day
from railbird.reading.racing import results
from railbird.reading.racing import user_forecasts as forecast_files
from railbird.reading.racing.remarks import FileNotes, Remarks
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.replay import scores
from railbird.replay.bankroll import StakingPlan
from railbird.replay.offers import Terms, book_of, offers
from railbird.replay.run import Money, replay
from railbird.staking.policy import Rule, rule_of
from railbird.wording import OptionName, Phrase

# What the strategies that were not asked for stake, for comparison.
USUAL_KELLY = 0.25
USUAL_FLAT = 0.01
VOLUMES = ("volume", "early_volume", "place_volume")


class BacktestSummary(Money, Rule, FileNotes):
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
    # The prices that bets were chosen at and paid at: "early" or "final".
    chosen_at: str
    settle: str
    max_total: float | None
    max_stake: float | None
    volume_share: float | None
    scores: list[scores.Score]
    factors: list[scores.Worth]
    calibration: list[dict[str, Any]]
    adds_to_market: bool | None
    combination: scores.MarketTest | None
    # The columns that gave away results and were not used; and whether the forecasts seem to have seen
    # results, with the column most likely to blame, or the final prices.
    leaks: list[str]
    too_good: bool
    likeliest_leak: str | None
    saw_final_prices: bool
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


class _Forecasting(NamedTuple):
    forecasts: Forecasts
    # The column with the chances that were made without the prices.
    model: str
    gains: pl.DataFrame
    given: pl.DataFrame | None = None


@takes(BacktestOptions)
def backtest(options: BacktestOptions) -> Backtest:
    """Forecast, stake and settle each day from `start` on, knowing only the days before it.

    Level stakes, fractional Kelly and the loss limit are all replayed. The ledger and the verdict are the
    loss limit's, unless `flat` or `kelly` asks for another. The test against the market is Benter's (1994),
    "Computer based horse race handicapping and wagering systems".
    """
    options.check()
    plans, remarks = _plans(options), Remarks()
    of_results, of_forecasts = split_options(options, results.FIELDS, {"forecasts": forecast_files.FIELDS})
    history, whole, leaks = read_history(options.results, of_results, options, remarks, options.bookmakers)
    first, terms = (
        _first_day(history.runs["date"], options),
        Terms(
            early=whole.early,
            paid_at_final=whole.early and options.settle == "final",
            place_fraction=options.place_fraction,
        ),
    )
    spoilt = [name for name in VOLUMES if suspicion(whole, whole.table[name]) > 1]
    history = history._replace(
        runs=history.runs.with_columns(pl.lit(None, pl.Float64).alias(name) for name in spoilt)
    )
    if options.forecasts is None:
        walk = walk_forward(whole, first, own_factors(options))
        made = _Forecasting(walk.forecasts, "p_form", walk.gains)
    else:
        with naming_columns_of("forecasts"):
            made = _yours(
                whole,
                forecast_files.read_forecasts(options.forecasts, history.runs, of_forecasts, remarks),
                first,
                options,
            )
    forecasts, chance = (
        made.forecasts,
        beside(whole.table, made.forecasts.select(*SELECTION, made.model), SELECTION)[made.model].to_numpy(),
    )
    if not (whole.decided & (chance >= 0)).any():
        fix = Phrase("Give an earlier {}.", OptionName("start"))
        raise InputError(f"no race from {first} on has both a forecast and a result.", fix)
    if incredible := too_good(whole, chance):
        forecasts = Forecasts(forecasts.with_columns(trusted=False))

    history = history._replace(runs=history.runs.filter(pl.col("date") >= first))
    saw_final_prices, early, quotes = is_final_price(whole, chance), whole.early, history.quotes()
    del whole
    limits = _limits(
        options,
        has_volume=bool(quotes.filter(when="early" if terms.paid_early else "final")["available"].count()),
    )
    markets = ["win", "place"] if options.bet == "both" else [options.bet]
    played = replay(
        forecasts,
        quotes,
        history.outcomes(),
        [replace(plan, volume_share=limits.get("volume_share")) for plan in plans],
        markets=markets,
        bankroll=options.bankroll,
        terms=terms,
        max_stake=limits.get("max_stake", math.inf),
    )
    scored = scores.decided_runners(
        played.runners if early else played.runners.with_columns(p_final=pl.lit(None, pl.Float64))
    )
    adds, test = scores.against_the_market(scored, made.model)
    rated = played.offers.clear()
    if made.given is None:
        rated = (
            played.offers.filter(market="win") if "win" in markets else offers(played.runners, ["win"], terms)
        )
    summary: BacktestSummary = {
        "start": scored["date"].sort()[0],
        "end": scored["date"].sort()[-1],
        "races": scored["event"].n_unique(),
        "runners": len(scored),
        "races_on_offer": played.offers["event"].n_unique(),
        "races_trusted": played.offers.filter("trusted")["event"].n_unique(),
        "races_rescaled": 0 if made.given is None else count_rescaled(scored, made.given),
        "usual_book": scored.select(book_of(pl.col("early_odds" if early else "win_odds")).median()).item(),
        "forecasts": "railbird" if made.given is None else "yours combined" if options.combine else "yours",
        "bet": options.bet,
        "chosen_at": "early" if early else "final",
        "settle": "early" if terms.paid_early else "final",
        **rule_of(replace(plans[0].policy, kelly=None)),
        "kelly": options.kelly,
        "max_total": options.max_total,
        "max_stake": limits.get("max_stake"),
        "volume_share": limits.get("volume_share"),
        **played.money,
        **remarks.summary(),
        "scores": scores.scores(scored),
        "factors": scores.worth(scored, made.gains),
        "calibration": scores.calibration(scored).to_dicts(),
        "adds_to_market": adds and not incredible,
        "combination": test,
        "leaks": [*leaks.columns, *spoilt],
        "too_good": incredible,
        "likeliest_leak": leaks.likeliest if incredible else None,
        "saw_final_prices": saw_final_prices,
        "published_longshots": scores.top_rated_longshots(rated, LONGSHOT_ODDS),
    }
    # An edge that rests on closing prices must show in their value, if it does not in the money.
    lows = summary["clv_low"], summary["roi_low"]
    unseen = all(low is not None and low <= 0 for low in lows)
    if (summary["saw_final_prices"] or unseen) and summary["verdict"] == "edge":
        summary["verdict"], summary["luck_bound"] = "unproven", None
    ids = {"event": "race_id", "selection": "horse_id"}
    chances = played.runners.filter("ran").select(
        *ids, pl.col(made.model).alias("p_form"), "p_market", "p_win", "p_place"
    )
    return Backtest(
        table=played.statement,
        summary=summary,
        skipped=tuple(remarks.skipped),
        predictions=chances.rename(ids),
        _paths=played.paths,
    )


def _yours(whole: Runs, given: pl.DataFrame, first: date, options: BacktestOptions) -> _Forecasting:
    contests = Contests(beside(whole.table, given, SELECTION), whole.races, whole.early)
    wanted = has_forecast(contests) & (whole.table["date"] >= first).to_numpy()
    return _Forecasting(
        user_forecasts(contests, wanted, combined=options.combine)[0], "p_yours", pl.DataFrame(), given
    )


def _plans(options: BacktestOptions) -> list[StakingPlan]:
    """The three ways of staking, with the one that was asked for first."""
    flat, kelly = options.flat, options.kelly
    if flat is not None and kelly is not None:
        problem = Phrase("and {} each choose the strategy to follow.", OptionName("kelly"))
        raise bad_option("flat", None, problem, "Give one of them.")
    limit, share = replace(Policy.of(options), kelly=None), USUAL_FLAT if flat is None else flat
    fractional = replace(limit, kelly=kelly or USUAL_KELLY)
    plans = [
        StakingPlan(name="loss limit", policy=limit),
        StakingPlan(name=f"{fractional.kelly:g} Kelly", policy=fractional),
        StakingPlan(name=f"flat {100 * share:g}%", policy=limit, flat=share * options.bankroll),
    ]
    return [plans.pop(2 if flat is not None else 1 if kelly is not None else 0), *plans]


def _limits(options: BacktestOptions, *, has_volume: bool) -> dict[str, Any]:
    """With no volumes to say what the market would take, no bet grows past what the first day could stake."""
    usual = (
        None
        if has_volume
        else max(USUAL_CAP * options.bankroll, (options.flat or 0) * options.bankroll, options.max_total or 0)
    )
    limits = {
        "max_stake": usual if options.max_stake is None else options.max_stake,
        "volume_share": options.volume_share if has_volume else None,
    }
    return {name: limit for name, limit in limits.items() if limit is not None}


def _first_day(dates: pl.Series, options: BacktestOptions) -> date:
    days: list[date] = dates.unique().sort().to_list()
    first = typed_day(options.start, "start", options.date_order)
    if first and first > days[-1]:
        raise bad_option("start", first, f"is after the last race, on {days[-1]}.", "Give an earlier day.")
    return first or days[len(days) // 2 if options.forecasts is None else 0]
