"""A bankroll carried through the days: choose the stakes together, then settle them together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from railbird.betting.payoffs import BET_TYPES, after_commission, profit
from railbird.betting.settlement import EVENT, net_profits
from railbird.errors import InputError
from railbird.numerics.arrays import Floats, Ints, filled
from railbird.options.groups import Policy
from railbird.progress import steps
from railbird.staking.bets import NO_EDGE, Bets
from railbird.staking.markets import Market, live_markets
from railbird.staking.metrics import Metrics, metrics_of
from railbird.staking.policy import round_down
from railbird.staking.sizing import size_bets

_DAY = {"date": pl.Date, **dict.fromkeys(("opening", "profit", "ev", "log_growth"), pl.Float64)}


@dataclass(frozen=True, kw_only=True)
class StakingPlan:
    name: str
    policy: Policy
    # The most of the money matched on a runner that a bet gets, where that is known.
    volume_share: float | None = None
    # Money on every bet with an edge, in place of the solver's stakes.
    flat: float | None = None

    def stakes(self, day: "BettingDay", bankroll: float) -> tuple[Floats, Metrics]:
        """The stakes that are matched, and what they can be expected to do."""
        if self.flat is None:
            sizing, markets = size_bets(day.bets, self.policy, bankroll, day.markets), day.markets
            if np.array_equal(stakes := self._matched(sizing.stakes, day.available), sizing.stakes):
                return stakes, sizing.metrics
        else:
            level = self._level(day.bets, self.flat, bankroll)
            stakes, markets = self._matched(level, day.available), day.markets_with(level)
        return stakes, metrics_of(markets, stakes / bankroll, self.policy.commission)

    def _level(self, bets: Bets, flat: float, bankroll: float) -> Floats:
        policy = self.policy
        won, placed = (
            after_commission(profit(1, each), policy.commission) for each in (bets.if_won, bets.if_placed)
        )
        edge = bets.probability * won + (bets.p_place - bets.probability) * placed - (1 - bets.p_place)
        room = bankroll if policy.max_total is None else min(bankroll, policy.max_total)
        each = min(flat, bets.max_stake.max(), room / max((edge > NO_EDGE).sum(), 1))
        return round_down(np.where(edge > NO_EDGE, each, 0.0), policy)

    def _matched(self, stakes: Floats, available: Floats) -> Floats:
        """Volumes are known only later, so they cut the stakes that were chosen, and choose none."""
        if self.volume_share is None:
            return stakes
        return np.minimum(stakes, round_down(self.volume_share * filled(available, 0), self.policy))


@dataclass(frozen=True)
class BettingDay:
    """A day's offers, which every plan shares. `account` numbers the markets that commission nets."""

    date: date
    rows: slice
    bets: Bets
    available: Floats
    payout: Floats
    account: Ints

    @cached_property
    def markets(self) -> list[Market]:
        return live_markets(self.bets)

    def markets_with(self, stakes: Floats) -> list[Market]:
        """The markets with these stakes on, or each bet alone if place bets have too many joint outcomes."""
        if not self.bets.if_placed.any():
            return self.markets
        bets, apart = replace(self.bets, proposed=stakes), np.arange(len(stakes))
        try:
            return live_markets(bets)
        except InputError:
            return live_markets(replace(bets, market=apart, event=apart))

    def profit(self, stakes: Floats, commission: float) -> float:
        nets = np.bincount(self.account, filled(profit(stakes, self.payout), 0))
        return float(after_commission(nets.astype(float), commission).sum())


@dataclass(frozen=True)
class Play:
    # The offers that were taken, with `stake` and `profit`.
    bets: pl.DataFrame
    # Each day with a bet: its `opening` bankroll, its `profit`, and its predicted `ev` and `log_growth`.
    days: pl.DataFrame


def with_an_edge(offers: pl.DataFrame) -> pl.DataFrame:
    """The offers in races that have a bet with an edge, where the forecast may be `trusted`."""
    return offers.filter((pl.col("trusted") & (pl.col("value") > 1 + NO_EDGE)).any().over(EVENT))


def carry_bankrolls(
    offers: pl.DataFrame, plans: Sequence[StakingPlan], bankroll: float, max_stake: float
) -> dict[str, Play]:
    """Under each plan, stake each day out of what the days before it have left."""
    staked, bankrolls = np.zeros((len(plans), len(offers))), [bankroll] * len(plans)
    records: list[list[tuple[object, ...]]] = [[] for _ in plans]
    for day in _days(offers, max_stake):
        for at, (plan, opening) in enumerate(zip(plans, bankrolls, strict=True)):
            if opening < plan.policy.round_to:
                continue
            stakes, predicted = plan.stakes(day, opening)
            if stakes.any():
                made = day.profit(stakes, plan.policy.commission)
                records[at].append((day.date, opening, made, predicted.ev, predicted.log_growth))
                staked[at, day.rows], bankrolls[at] = stakes, opening + made
    return {
        plan.name: Play(_settled(offers, stakes, plan), pl.DataFrame(record, schema=_DAY, orient="row"))
        for plan, stakes, record in zip(plans, staked, records, strict=True)
    }


def _settled(offers: pl.DataFrame, stakes: Floats, plan: StakingPlan) -> pl.DataFrame:
    stake, commission = pl.col("stake"), plan.policy.commission
    settle = net_profits(stake, pl.col("payout"), market=[EVENT, "market"], commission=commission)
    return offers.with_columns(stake=stakes).filter(stake > 0).with_columns(profit=settle)


def _days(offers: pl.DataFrame, max_stake: float) -> Iterator[BettingDay]:
    codes = offers.select(
        pl.col("fixture", EVENT, "selection").rle_id().cast(pl.Int64),
        account=pl.col(EVENT).rle_id() * len(BET_TYPES) + pl.col("market").rank("dense"),
    )
    numbers = offers.select(
        "price", "p_win", "p_place", "places_paid", "place_fraction", "available", "payout"
    )
    arrays = {each.name: each.to_numpy() for each in (*codes, *numbers)}
    kinds, days = offers["market"].to_numpy().astype(str), offers["date"].rle().struct.unnest()
    for stop, size, day in steps(
        days.select(pl.col("len").cum_sum().alias("stop"), "len", "value").rows(), "Replaying"
    ):
        rows = slice(stop - size, stop)
        own = {
            name: each[rows] - each[rows].min() if name in codes else each[rows]
            for name, each in arrays.items()
        }
        bets = Bets.of(
            own[EVENT],
            own["price"],
            own["p_win"],
            event=own["fixture"],
            selection=own["selection"],
            bet=kinds[rows],
            p_place=own["p_place"],
            places=own["places_paid"],
            place_fraction=own["place_fraction"],
            max_stake=max_stake,
        )
        yield BettingDay(day, rows, bets, own["available"], own["payout"], own["account"])
