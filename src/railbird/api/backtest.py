"""Replay past races: were the forecasts any good, would they have made money, and was it luck?"""

from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any, Unpack

import numpy as np
import polars as pl

from railbird.api.bettors import rank_bettors
from railbird.api.result import Result
from railbird.api.staking import BANKROLL, Share, checked_bankroll, policy_of, rule_of
from railbird.errors import InputError
from railbird.numerics.arrays import checked_number
from railbird.reading.cells.typed import typed_chance, typed_day
from railbird.reading.formats.sources import Source, Sources
from railbird.reading.options import ReadOptions
from railbird.reading.racing.results import FIELDS, read_results
from railbird.reading.racing.user_forecasts import FIELDS as FORECAST_FIELDS
from railbird.reading.racing.user_forecasts import read_forecasts
from railbird.reading.skipped import Skipped
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.replay import accounts, scores
from railbird.replay.bankroll import StakingPlan, replay, with_an_edge
from railbird.replay.forecasts import against_the_market, our_forecasts, rescaled_races, your_forecasts
from railbird.replay.offers import Pool, offers, win_book
from railbird.staking.policy import Policy

# What the strategies that were not asked for stake, for comparison.
USUAL_KELLY = 0.25
USUAL_FLAT = 0.01


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Backtest(Result):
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


def backtest(
    results: Sources,
    start: date | str | None = None,
    *,
    forecasts: Source | None = None,
    combine: bool = False,
    bet: Pool | str = Pool.WIN,
    bankroll: float = BANKROLL,
    flat: Share | None = None,
    kelly: float | None = None,
    max_loss: Share | None = None,
    max_loss_chance: Share | None = None,
    commission: Share | None = None,
    max_stake: float | None = None,
    max_total: float | None = None,
    min_stake: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Backtest:
    """Forecast, stake and settle each day from `start` on, knowing only the days before it.

    Level stakes, fractional Kelly and the loss limit are all replayed. The ledger and the verdict are the
    loss limit's, unless `flat` (a share of the starting bankroll) or `kelly` asks for another. With no
    `start`, the first half of the days is learned from, or every race in `forecasts` is replayed.
    """
    if bet not in tuple(Pool):
        raise InputError(f'bet "{bet}" must be one of: {", ".join(Pool)}.')
    if combine and forecasts is None:
        raise InputError("--combine blends your own forecasts with the prices. Pass --forecasts too.")
    bankroll = checked_bankroll(bankroll)
    limit = policy_of(
        max_loss=max_loss,
        max_loss_chance=max_loss_chance,
        commission=commission,
        max_total=max_total,
        min_stake=min_stake,
    )
    strategies = _strategies(limit, bankroll, flat, kelly, max_stake)

    runs, given, skipped = _read(results, forecasts, reading)
    first = _first_day(runs, start, given is not None, reading)
    runners = our_forecasts(runs, first)
    if given is not None:
        runners = your_forecasts(runners, runs, given, combine=combine)
    scored = scores.decided(runners)
    if scored.is_empty():
        raise InputError(f"no race from {first} on has both a forecast and a result. Give an earlier --from.")

    model = "p_form" if forecasts is None else "p_yours"
    on_offer = offers(runners, Pool(bet))
    to_win = on_offer if bet == Pool.WIN else offers(runners, Pool.WIN)
    money, ledger, paths = _money(on_offer, runners["date"].unique().sort(), strategies, bankroll)
    summary = {
        "start": scored["date"].min(),
        "end": scored["date"].max(),
        "races": scored["race_id"].n_unique(),
        "runners": len(scored),
        "races_on_offer": on_offer["race_id"].n_unique(),
        "races_trusted": on_offer.filter("trusted")["race_id"].n_unique(),
        "usual_book": scored.select(win_book().median()).item(),
        "races_rescaled": 0 if given is None else rescaled_races(scored, given),
        "forecasts": "railbird" if forecasts is None else "yours combined" if combine else "yours",
        "bet": Pool(bet),
        **rule_of(limit),
        "kelly": kelly,
        "max_total": max_total,
        "max_stake": max_stake,
        **money,
        **_accuracy(scored, model),
        "published_longshots": scores.published_longshots(to_win),
    }
    predictions = runners.filter("ran").select(
        "race_id", "horse_id", pl.col(model).alias("p_form"), "p_market", "p_win", "p_place"
    )
    return Backtest(table=ledger, summary=summary, skipped=skipped, predictions=predictions, _paths=paths)


def _read(
    results: Sources, forecasts: Source | None, reading: ReadOptions
) -> tuple[pl.DataFrame, pl.DataFrame | None, tuple[Skipped, ...]]:
    """The runs, any forecasts of them, and the rows left out of either."""
    if forecasts is None:
        history = read_results(results, **reading)
        return history.runs, None, history.skipped
    of_results, of_forecasts = split_options(reading, FIELDS, FORECAST_FIELDS, "forecasts")
    history = read_results(results, **of_results)
    with naming_columns_of("forecasts"):
        given, unmatched = read_forecasts(forecasts, history.runs, **of_forecasts)
    return history.runs, given, history.skipped + unmatched


def _strategies(
    limit: Policy, bankroll: float, flat: Share | None, kelly: float | None, max_stake: float | None
) -> list[StakingPlan]:
    """The three strategies, with the one that was asked for first."""
    if flat is not None and kelly is not None:
        raise InputError("--flat and --kelly each choose the strategy to follow. Give one of them.")
    share = USUAL_FLAT if flat is None else typed_chance(flat, name="flat")
    cap = (
        np.inf if max_stake is None else checked_number("max_stake", max_stake, lambda x: x >= 0, "0 or more")
    )
    fractional = replace(limit, kelly=USUAL_KELLY if kelly is None else kelly)
    strategies = [
        StakingPlan(name="loss limit", policy=limit, max_stake=cap),
        StakingPlan(name=f"{fractional.kelly:g} Kelly", policy=fractional, max_stake=cap),
        StakingPlan(name=f"flat {100 * share:g}%", policy=limit, max_stake=cap, flat=share * bankroll),
    ]
    return [strategies.pop(2 if flat is not None else 1 if kelly is not None else 0), *strategies]


def _first_day(
    runs: pl.DataFrame, start: date | str | None, forecast_already: bool, reading: ReadOptions
) -> date:
    days: list[date] = runs["date"].unique().sort().to_list()
    if start is None:
        return days[0 if forecast_already else len(days) // 2]
    first = typed_day(start, name="--from", date_order=reading.get("date_order"))
    if first > days[-1]:
        raise InputError(f"--from {first} is after the last race, on {days[-1]}. Give an earlier day.")
    return first


def _money(
    on_offer: pl.DataFrame, dates: pl.Series, strategies: list[StakingPlan], bankroll: float
) -> tuple[dict[str, Any], pl.DataFrame, pl.DataFrame]:
    """The summary's money, the first strategy's ledger, and every strategy's path."""
    live = with_an_edge(on_offer)
    replays = {strategy.name: replay(live, strategy, bankroll) for strategy in strategies}
    paths = {name: accounts.path(played, dates, bankroll) for name, played in replays.items()}
    totals = [{"strategy": name} | accounts.account(replays[name], paths[name]) for name in replays]
    chosen = strategies[0].name
    ledger = accounts.ledger(replays[chosen], chosen)
    summary = {
        "bankroll_start": bankroll,
        **totals[0],
        **_as_a_bettor(ledger, strategies[0].policy.commission),
        "strategies": totals,
        "path": paths[chosen].to_dicts(),
    }
    every_path = pl.concat(
        path.select(pl.lit(name).alias("strategy"), pl.all()) for name, path in paths.items()
    )
    return summary, ledger, every_path.clear() if on_offer.is_empty() else every_path


def _as_a_bettor(ledger: pl.DataFrame, commission: float) -> dict[str, Any]:
    """The league table's judgement of the bets."""
    fields = ("verdict", "p_edge", "skill", "skill_low", "skill_high")
    if not ledger["result"].is_in(["won", "lost"]).any():
        return dict.fromkeys(fields)
    return rank_bettors(ledger, commission=commission).table.select(fields).row(0, named=True)


def _accuracy(scored: pl.DataFrame, model: str) -> dict[str, Any]:
    test = against_the_market(scored, model)
    return {
        "scores": scores.scores(scored),
        "calibration": scores.calibration(scored).to_dicts(),
        "adds_to_market": test and test.adds,
        "combination": test and asdict(test) | scores.gain_over_market(scored),
    }
