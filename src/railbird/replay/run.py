"""Forecasts, prices and results to a bankroll and a verdict, in any sport."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypedDict, cast

import polars as pl

from railbird.betting.frames import beside
from railbird.betting.schemas import SELECTION, Forecasts, Ledger, Outcomes, Quotes, with_prices
from railbird.bettors.league import League
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.numerics.arrays import one_blas_thread
from railbird.replay import accounts
from railbird.replay.bankroll import StakingPlan, carry_bankrolls, with_an_edge
from railbird.replay.offers import Terms, offers

# Growth that luck alone gives at most 1 time in this many.
UNLIKELY_GROWTH = 40


class Judgement(TypedDict):
    """The league table's view of the bets, which is all None if none was decided."""

    verdict: str | None
    p_edge: float | None
    skill: float | None
    skill_low: float | None
    skill_high: float | None


class Day(TypedDict):
    date: date
    bankroll: float
    drawdown: float


class Money(accounts.Account, Judgement):
    """The first plan's account, and every plan's."""

    bankroll_start: float
    strategies: list[accounts.Account]
    path: list[Day]
    # Ville's inequality: with no edge on any bet, a bankroll ever grows k times with chance at most 1 / k.
    luck_bound: float | None


@dataclass(frozen=True)
class Replay:
    # The entrants of the events that were forecast, with their chances and prices; and the bets on offer.
    runners: pl.DataFrame
    offers: pl.DataFrame
    money: Money
    # The first plan's bets, and every plan's `bankroll` and `drawdown` by `date`.
    statement: pl.DataFrame
    paths: pl.DataFrame


def replay(
    forecasts: Forecasts,
    quotes: Quotes,
    outcomes: Outcomes,
    plans: Sequence[StakingPlan],
    *,
    markets: Collection[str],
    bankroll: float,
    terms: Terms,
    max_stake: float = math.inf,
) -> Replay:
    """Stake and settle each day of the events that were forecast, under each plan."""
    runners = with_prices(outcomes.join(forecasts, on="event", how="semi", maintain_order="left"), quotes)
    runners = beside(runners, forecasts, SELECTION)
    on_offer, dates, chosen = offers(runners, markets, terms), runners["date"].unique().sort(), plans[0].name
    live = with_an_edge(on_offer if terms.early else on_offer.with_columns(closing=pl.lit(None, pl.Float64)))
    with one_blas_thread:
        plays = carry_bankrolls(live, plans, bankroll, max_stake)
    paths = {name: accounts.path(play, dates, bankroll) for name, play in plays.items()}
    totals = [accounts.account(name, plays[name], paths[name]) for name in plays]
    growth = totals[0]["bankroll_end"] / bankroll
    money: Money = {
        "bankroll_start": bankroll,
        **totals[0],
        **_judge(
            accounts.ledger(plays[chosen], chosen, with_closing=terms.paid_early), plans[0].policy.commission
        ),
        "strategies": totals,
        "path": cast(list[Day], paths[chosen].to_dicts()),
        "luck_bound": 1 / growth if growth >= UNLIKELY_GROWTH else None,
    }
    every = pl.concat(path.select(pl.lit(name).alias("strategy"), pl.all()) for name, path in paths.items())
    statement = accounts.statement(plays[chosen], chosen, with_closing=terms.paid_early)
    return Replay(runners, on_offer, money, statement, every.clear() if on_offer.is_empty() else every)


def _judge(ledger: Ledger, commission: float) -> Judgement:
    fields = list(Judgement.__annotations__)
    if ledger.tickets.is_empty():
        return cast(Judgement, dict.fromkeys(fields))
    league = League.of(Tally.of(ledger, Scope()), Scope(), prior_sd=None, commission=commission)
    return cast(Judgement, league.table.select(fields).row(0, named=True))
