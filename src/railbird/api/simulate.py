"""A bet or a slate, repeated under several ways of staking."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from railbird.api.result import Result
from railbird.api.slate import size_within_means
from railbird.api.staking import BANKROLL, Share, checked_bankroll, fan_of, policy_of
from railbird.errors import InputError
from railbird.numerics.arrays import checked_number
from railbird.reading.cells.typed import typed_chance, typed_odds
from railbird.reading.formats.sources import Source
from railbird.reading.options import ReadOptions, check_options
from railbird.reading.slate.reader import Slate, read_slate
from railbird.reading.slate.terms import MAX_ODDS
from railbird.staking.bets import Bets
from railbird.staking.distribution import profit_distribution
from railbird.staking.markets import live_markets, outlay
from railbird.staking.paths import QUANTILES, Strategy, Walk, walk
from railbird.staking.policy import Policy
from railbird.staking.shrinkage import toward_prices
from railbird.staking.sizing import size_bets

MAX_ROUNDS = 100_000
MAX_PATHS = 1_000_000
MAX_DRAWS = 2_000_000_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SimulationResult(Result):
    kind = "simulate"
    _fan: pl.DataFrame

    def fan(self) -> pl.DataFrame:
        """`strategy`, `round`, and the quantiles `p05` to `p95` of the bankroll in money."""
        return self._fan


def simulate(
    bets: Source | None = None,
    *,
    odds: float | str | None = None,
    probability: Share | None = None,
    fraction: Share | None = None,
    bankroll: float = BANKROLL,
    rounds: int = 1000,
    paths: int = 10_000,
    kelly: float = 0.5,
    max_loss: Share | None = None,
    max_loss_chance: Share | None = None,
    commission: Share | None = None,
    overconfidence: Share = 0.0,
    seed: int = 0,
    independent: bool | None = None,
    **reading: Unpack[ReadOptions],
) -> SimulationResult:
    """Repeat a slate, or one bet at `odds` and `probability`, for `rounds` rounds in `paths` bankrolls.

    The strategies are `flat`, `kelly` and `limit`, and `yours` given a `fraction` or a stake column.
    `overconfidence` is the share of the believed edge that is not there: at 1 the prices are right.

    >>> result = simulate(odds=2, probability=0.55, rounds=200, paths=2000)
    >>> result.table.filter(strategy="limit")["chance_of_breach"].item() < 0.1
    True
    """
    bankroll = checked_bankroll(bankroll)
    rounds, paths = _whole("rounds", rounds, 1, MAX_ROUNDS), _whole("paths", paths, 1, MAX_PATHS)
    if rounds * paths > MAX_DRAWS:
        raise InputError(f"rounds × paths is past the limit of {MAX_DRAWS:,}. Lower either.")
    seed = _whole("seed", seed, 0, 2**53)
    overconfidence_ = typed_chance(overconfidence, name="overconfidence")
    limit = policy_of(max_loss=max_loss, max_loss_chance=max_loss_chance, commission=commission)
    multiple = replace(limit, kelly=0.5 if kelly is None else kelly)
    if bets is None and odds is not None and probability is not None:
        slate = _one_bet(odds, probability, fraction, bankroll, reading)
    elif bets is not None and odds is None and probability is None and fraction is None:
        slate = read_slate(bets, independent=independent, **reading)
    else:
        raise InputError("give either a slate file, or --odds and --probability with --fraction if you like.")

    strategies, outlays = _strategies(slate, limit, multiple, bankroll, overconfidence_)
    walks = walk(strategies, rounds=rounds, paths=paths, seed=seed)
    rows = [
        {"strategy": name, "fraction": outlays[name], **_ending(each, bankroll, limit.max_loss)}
        for name, each in walks.items()
    ]
    summary = {
        "bankroll": bankroll,
        "rounds": rounds,
        "paths": paths,
        "kelly": multiple.kelly,
        "max_loss": limit.max_loss,
        "max_loss_chance": limit.max_loss_chance,
        "commission": limit.commission,
        "overconfidence": overconfidence_,
        "seed": seed,
        "independent": slate.listing.independent,
        "unused_columns": slate.unused,
    }
    fan = fan_of({name: each for name, each in walks.items() if outlays[name]}, rounds, bankroll)
    return SimulationResult(table=pl.DataFrame(rows), summary=summary, skipped=slate.skipped, _fan=fan)


def _whole(name: str, value: int, least: int, most: int) -> int:
    rule = f"a whole number from {least:,} to {most:,}"
    return int(checked_number(name, value, lambda n: (n >= least) & (n <= most) & (np.floor(n) == n), rule))


def _one_bet(
    odds: float | str, probability: Share, fraction: Share | None, bankroll: float, reading: ReadOptions
) -> Slate:
    check_options(reading)
    price = typed_odds(odds, odds_format=reading.get("odds_format"))
    checked_number("odds", price, lambda o: o <= MAX_ODDS, f"at most {MAX_ODDS:,.0f}")
    row = {"odds": [price], "probability": [typed_chance(probability)]}
    if fraction is not None:
        row["stake"] = [typed_chance(fraction, name="fraction") * bankroll]
    return read_slate(row)


def _strategies(
    slate: Slate, limit: Policy, multiple: Policy, bankroll: float, overconfidence_: float
) -> tuple[dict[str, Strategy], dict[str, float]]:
    """Each strategy's profits under the true chances, and the share of the bankroll that it ties up."""
    bets = slate.bets
    stakes = {
        "kelly": size_bets(bets, multiple, bankroll).fractions,
        "limit": size_within_means(slate, limit, bankroll).fractions,
    }
    if slate.has_proposal:
        stakes["yours"] = bets.proposed / bankroll
    stakes = {name: new + bets.held / bankroll for name, new in stakes.items()}
    staked = np.max(list(stakes.values()), axis=0)
    markets = live_markets(replace(_truth(bets, overconfidence_), proposed=staked))
    outlays = {name: outlay(markets, fractions) for name, fractions in stakes.items()}
    profits = {
        name: profit_distribution(markets, fractions, limit.commission) for name, fractions in stakes.items()
    }
    flat = "yours" if slate.has_proposal else "limit"
    strategies = {"flat": Strategy(profits[flat], outlays[flat])} | {
        name: Strategy(law) for name, law in profits.items()
    }
    return strategies, outlays | {"flat": outlays[flat]}


def _truth(bets: Bets, overconfidence_: float) -> Bets:
    """The bets with the chances of every market that seems to have an edge moved toward its prices."""
    hopeful = np.bincount(bets.market, bets.edge > 0)[bets.market] > 0
    return toward_prices(bets, 1 - overconfidence_ * hopeful) if overconfidence_ else bets


def _ending(walked: Walk, bankroll: float, max_loss: float) -> dict[str, Any]:
    typical, bad = np.quantile(1 - walked.least_of_peak.clip(0), [0.5, 0.95])
    return {
        **dict(zip(QUANTILES, (walked.fan[-1] * bankroll).tolist(), strict=True)),
        "chance_down": float((walked.wealth < 1 - 1e-12).mean()),
        "drawdown_p50": float(typical),
        "drawdown_p95": float(bad),
        "chance_of_breach": float((walked.lowest <= 1 - max_loss + 1e-12).mean()),
    }
