"""A bankroll carried through the days: choose the stakes together, then settle them together."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from railbird.betting.payoffs import net_odds, payout
from railbird.betting.settlement import EVENT, net_profits
from railbird.errors import InputError
from railbird.numerics.arrays import Floats
from railbird.options.groups import Policy
from railbird.progress import steps
from railbird.replay.offers import chance_of_offer
from railbird.staking.bets import NO_EDGE, Bets
from railbird.staking.markets import Market, live_markets
from railbird.staking.metrics import Metrics, metrics_of
from railbird.staking.policy import round_down
from railbird.staking.single import edge
from railbird.staking.sizing import size_bets

# Only forecasts that have seen the results get this far, and they would go on to overflow.
FORTUNE = 1e100
_DAY = {"date": pl.Date, **dict.fromkeys(("opening", "profit", "ev", "log_growth"), pl.Float64)}


@dataclass(frozen=True, kw_only=True)
class StakingPlan:
    name: str
    policy: Policy
    max_stake: float = np.inf
    # Money on every bet with an edge, in place of the solver's stakes.
    flat: float | None = None

    def stakes(self, bets: Bets, bankroll: float) -> tuple[Floats, Metrics]:
        if self.flat is None:
            sizing = size_bets(bets, self.policy, bankroll)
            return sizing.stakes, sizing.metrics
        policy = self.policy
        chance = np.where(bets.if_placed > 0, bets.p_place, bets.probability)
        worthwhile = edge(net_odds(bets.if_won, policy.commission), chance) > NO_EDGE
        room = bankroll if policy.max_total is None else min(bankroll, policy.max_total)
        each = min(self.flat, self.max_stake, room / max(worthwhile.sum(), 1))
        stakes = round_down(np.where(worthwhile, each, 0.0), policy)
        return stakes, metrics_of(
            _markets(replace(bets, proposed=stakes)), stakes / bankroll, policy.commission
        )


def _markets(bets: Bets) -> list[Market]:
    """The day's races or, where place bets have too many joint outcomes, each bet as if it stood alone."""
    try:
        return live_markets(bets)
    except InputError:
        return live_markets(replace(bets, market=(apart := np.arange(len(bets.market))), event=apart))


@dataclass(frozen=True)
class Play:
    # The offers that were taken, with `stake` and `profit`.
    bets: pl.DataFrame
    # Each day with a bet: its `opening` bankroll, its `profit`, and its predicted `ev` and `log_growth`.
    days: pl.DataFrame


def with_an_edge(offers: pl.DataFrame) -> pl.DataFrame:
    """The offers in races that have a bet with an edge, where the forecast may be `trusted`."""
    return offers.filter(
        (pl.col("trusted") & (payout(pl.col("price"), chance_of_offer()) > 1 + NO_EDGE)).any().over(EVENT)
    )


def carry_bankroll(offers: pl.DataFrame, strategy: StakingPlan, bankroll: float) -> Play:
    """Stake each day out of what the days before it have left."""
    taken, record = [offers.clear().with_columns(stake=0.0, profit=0.0)], []
    settle = net_profits(
        pl.col("stake"), pl.col("payout"), market=[EVENT, "market"], commission=strategy.policy.commission
    )
    for day in steps(offers.partition_by("date"), f"Replaying {strategy.name} stakes"):
        if not strategy.policy.round_to <= bankroll <= FORTUNE:
            break
        stakes, predicted = strategy.stakes(_bets(day, strategy.max_stake), bankroll)
        if stakes.any():
            bets = day.with_columns(stake=stakes).filter(stakes > 0).with_columns(profit=settle)
            profit = float(bets["profit"].sum())
            taken.append(bets)
            record.append((day["date"][0], bankroll, profit, predicted.ev, predicted.log_growth))
            bankroll += profit
    return Play(pl.concat(taken), pl.DataFrame(record, schema=_DAY, orient="row"))


def _bets(day: pl.DataFrame, max_stake: float) -> Bets:
    return Bets.of(
        day[EVENT].rle_id().to_numpy().astype(np.int64),
        day["price"].to_numpy(),
        day["p_win"].to_numpy(),
        selection=day["selection"].rle_id().to_numpy().astype(np.int64),
        bet=day["market"].to_numpy().astype(str),
        p_place=day["p_place"].to_numpy(),
        places=day["places_paid"].to_numpy(),
        max_stake=max_stake,
    )
