"""A bet or a slate, repeated under several ways of staking."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from railbird.api.fans import fan_of
from railbird.api.follow import MOST_DRAWS, FollowingResult, follow
from railbird.api.result import Result
from railbird.api.slate import Assumptions, assumptions_of, on_terms, size_within_means
from railbird.errors import InputError, bad_option
from railbird.options.commands import SimulateOptions
from railbird.options.declaring import takes
from railbird.options.groups import Policy
from railbird.reading.cells.typed import typed_odds
from railbird.reading.skipped import Skipped
from railbird.reading.slate.reader import read_slate
from railbird.staking.distribution import profit_distribution
from railbird.staking.markets import live_markets, outlay
from railbird.staking.paths import QUANTILES, Strategy, Walk, walk
from railbird.staking.policy import Rule, rule_of
from railbird.staking.shrinkage import overconfident
from railbird.staking.sizing import size_bets
from railbird.staking.slate import MAX_ODDS, Listing, Slate
from railbird.wording import OptionName, Phrase


class SimulationSummary(Rule, Assumptions):
    bankroll: float
    rounds: int
    paths: int
    overconfidence: float
    seed: int


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SimulationResult(Result[SimulationSummary]):
    kind = "simulate"
    _fan: pl.DataFrame

    def fan(self) -> pl.DataFrame:
        """`strategy`, `round`, and the quantiles `p05` to `p95` of the bankroll in money."""
        return self._fan


@takes(SimulateOptions)
def simulate(options: SimulateOptions) -> SimulationResult | FollowingResult:
    """Repeat a slate, or one bet at `odds` and `probability`, for `rounds` rounds in `paths` bankrolls.

    The strategies are `flat`, `kelly` and `limit`, and `yours` given a `fraction` or a stake column.
    Repeating a bet to see what is likely follows the article "Expected Value (EV) and Likely Profit (LP)".
    With a `history` it plays out a year of a tipster's bets instead, with their skill drawn from its
    posterior.

    >>> result = simulate(odds=2, probability=0.55, rounds=200, paths=2000)
    >>> result.table.filter(strategy="limit")["chance_of_breach"].item() < 0.1
    True
    """
    if vars(options).keys() & {"tipster", "history", "subscription", "worse_prices"}:
        return follow(options)
    bankroll, rounds, paths = options.bankroll, options.rounds, options.paths
    if rounds * paths > MOST_DRAWS:
        raise InputError(f"rounds × paths is past the limit of {MOST_DRAWS:,}.", "Lower either.")
    multiple = replace(Policy.of(options), kelly=options.kelly)
    limit, (slate, skipped) = replace(multiple, kelly=None), _slate(options)
    strategies, outlays = _strategies(slate, limit, multiple, bankroll, options.overconfidence)
    walks = walk(strategies, rounds=rounds, paths=paths, seed=options.seed)
    rows = [
        {"strategy": name, "fraction": outlays[name], **_ending(each, bankroll, limit.max_loss)}
        for name, each in walks.items()
    ]
    summary: SimulationSummary = {
        "bankroll": bankroll,
        "rounds": rounds,
        "paths": paths,
        **rule_of(limit),
        "kelly": options.kelly,
        "overconfidence": options.overconfidence,
        "seed": options.seed,
        **assumptions_of(slate),
    }
    fan = fan_of({name: each for name, each in walks.items() if outlays[name]}, rounds, bankroll)
    return SimulationResult(table=pl.DataFrame(rows), summary=summary, skipped=skipped, _fan=fan)


def _slate(options: SimulateOptions) -> tuple[Slate, tuple[Skipped, ...]]:
    """The slate that was given, or else the one bet."""
    if options.bets is not None and options.odds is options.probability is options.fraction is None:
        slate, skipped = read_slate(options.bets, options)
        return on_terms(slate, options, options.commission), skipped
    if options.bets is not None or options.odds is None or options.probability is None:
        raise InputError(
            Phrase("give either a slate, or {} and {}.", OptionName("odds"), OptionName("probability"))
        )
    if (odds := typed_odds(options.odds, odds_format=options.odds_format)) > MAX_ODDS:
        raise bad_option("odds", odds, f"must be at most {MAX_ODDS:,.0f}.")
    stake = np.nan if options.fraction is None else options.fraction * options.bankroll
    bet = {"odds": odds, "probability": options.probability, "proposed": stake}
    return Slate(Listing.of_backs(["1"], ["1"]), {name: np.array([value]) for name, value in bet.items()}), ()


def _strategies(
    slate: Slate, limit: Policy, multiple: Policy, bankroll: float, overconfidence: float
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
    markets = live_markets(replace(overconfident(bets, overconfidence), proposed=staked), bankroll)
    outlays = {name: outlay(markets, fractions) for name, fractions in stakes.items()}
    profits = {
        name: profit_distribution(markets, fractions, limit.commission) for name, fractions in stakes.items()
    }
    flat = "yours" if slate.has_proposal else "limit"
    strategies = {"flat": Strategy(profits[flat], outlays[flat])} | {
        name: Strategy(law, room=bets.room(stakes[name] * bankroll)) for name, law in profits.items()
    }
    return strategies, outlays | {"flat": outlays[flat]}


def _ending(walked: Walk, bankroll: float, max_loss: float) -> dict[str, Any]:
    typical, bad = np.quantile(1 - walked.least_of_peak.clip(0), [0.5, 0.95])
    return {
        **dict(zip(QUANTILES, (walked.fan[-1] * bankroll).tolist(), strict=True)),
        "chance_down": float((walked.wealth < 1 - 1e-12).mean()),
        "drawdown_p50": float(typical),
        "drawdown_p95": float(bad),
        "chance_of_breach": float((walked.lowest <= 1 - max_loss + 1e-12).mean()),
    }
