"""A bankroll carried through the days: choose the stakes together, then settle them together."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from railbird.betting.payoffs import after_commission, profit
from railbird.betting.settlement import EVENT, net_profits
from railbird.errors import InputError
from railbird.numerics.arrays import Floats
from railbird.options.groups import Policy
from railbird.progress import steps
from railbird.staking.bets import NO_EDGE, Bets
from railbird.staking.markets import Market, live_markets
from railbird.staking.metrics import metrics_of
from railbird.staking.policy import round_down
from railbird.staking.sizing import size_bets

_DAY = {"date": pl.Date, **dict.fromkeys(("opening", "profit", "ev", "log_growth"), pl.Float64)}


@dataclass(frozen=True, kw_only=True)
class StakingPlan:
    name: str
    policy: Policy
    max_stake: float = np.inf
    # The most of the money matched on a runner that a bet gets, where that is known.
    volume_share: float | None = None
    # Money on every bet with an edge, in place of the solver's stakes.
    flat: float | None = None

    def stakes(self, bets: Bets, bankroll: float) -> tuple[Floats, list[Market]]:
        policy = self.policy
        if self.flat is None:
            sizing = size_bets(bets, policy, bankroll)
            return sizing.stakes, sizing.markets
        won, placed = (
            after_commission(profit(1, each), policy.commission) for each in (bets.if_won, bets.if_placed)
        )
        edge = bets.probability * won + (bets.p_place - bets.probability) * placed - (1 - bets.p_place)
        room = bankroll if policy.max_total is None else min(bankroll, policy.max_total)
        each = min(self.flat, self.max_stake, room / max((edge > NO_EDGE).sum(), 1))
        stakes = round_down(np.where(edge > NO_EDGE, each, 0.0), policy)
        return stakes, _markets(replace(bets, proposed=stakes))

    def matched(self, stakes: Floats, available: Floats) -> Floats:
        """Volumes are known only later, so they cut the stakes that were chosen, and choose none."""
        if self.volume_share is None:
            return stakes
        return np.minimum(stakes, round_down(self.volume_share * np.nan_to_num(available), self.policy))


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
    return offers.filter((pl.col("trusted") & (pl.col("value") > 1 + NO_EDGE)).any().over(EVENT))


def carry_bankroll(offers: pl.DataFrame, strategy: StakingPlan, bankroll: float) -> Play:
    """Stake each day out of what the days before it have left."""
    taken, record, commission = (
        [offers.clear().with_columns(stake=0.0, profit=0.0)],
        [],
        strategy.policy.commission,
    )
    settle = net_profits(pl.col("stake"), pl.col("payout"), market=[EVENT, "market"], commission=commission)
    for day in steps(offers.partition_by("date"), f"Replaying {strategy.name} stakes"):
        if bankroll < strategy.policy.round_to:
            break
        stakes, markets = strategy.stakes(_bets(day, strategy.max_stake), bankroll)
        if (stakes := strategy.matched(stakes, day["available"].to_numpy())).any():
            bets = day.with_columns(stake=stakes).filter(stakes > 0).with_columns(profit=settle)
            made, predicted = float(bets["profit"].sum()), metrics_of(markets, stakes / bankroll, commission)
            taken.append(bets)
            record.append((day["date"][0], bankroll, made, predicted.ev, predicted.log_growth))
            bankroll += made
    return Play(pl.concat(taken), pl.DataFrame(record, schema=_DAY, orient="row"))


def _bets(day: pl.DataFrame, max_stake: float) -> Bets:
    fixture, event, selection = (
        day[name].rle_id().to_numpy().astype(np.int64) for name in ("fixture", EVENT, "selection")
    )
    return Bets.of(
        event,
        day["price"].to_numpy(),
        day["p_win"].to_numpy(),
        event=fixture,
        selection=selection,
        bet=day["market"].to_numpy().astype(str),
        p_place=day["p_place"].to_numpy(),
        places=day["places_paid"].to_numpy(),
        place_fraction=day["place_fraction"].to_numpy(),
        max_stake=max_stake,
    )
