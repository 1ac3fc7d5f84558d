"""Should I follow this tipster? A year of their bets, at level stakes."""

from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import polars as pl

from railbird.api.result import Result
from railbird.errors import InputError, bad_option
from railbird.options.commands import SimulateOptions
from railbird.staking.paths import QUANTILES
from railbird.wording import Advice, Phrase

USUAL_STAKE = 0.01
# A shorter record does not show how often its tipster bets.
FEWEST_DAYS = 14
# A profit under this share of a stake is level, and not ahead.
LEVEL = 0.01
MOST_DRAWS = 2_000_000_000


class FollowingSummary(TypedDict):
    tipster: dict[str, Any]
    bankroll: float
    stake: float
    # The year's bets, and whether they are at the record's own pace.
    rounds: int
    own_pace: bool
    paths: int
    seed: int
    subscription: float
    worse_prices: float
    commission: float
    max_loss_chance: float
    expected_return: float
    chance_ahead: float
    bank_needed: float
    # None where no stake would, since the bets are expected to lose.
    stake_to_cover_fee: float | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FollowingResult(Result[FollowingSummary]):
    kind = "follow"

    _fan: pl.DataFrame

    def fan(self) -> pl.DataFrame:
        """`strategy`, `round`, and the quantiles `p05` to `p95` of the bankroll in money."""
        return self._fan


def follow(options: SimulateOptions) -> FollowingResult:
    from railbird.api.bettors import find_tipster

    if options.history is None:
        raise InputError("following a tipster needs their record.", Phrase("{} too.", Advice("history")))
    for other in {"bets", "odds", "probability"} & vars(options).keys():
        raise bad_option(other, None, "is not used in following a tipster.", "Leave it out.")
    tip, stake = find_tipster(options), options.bankroll * (options.fraction or USUAL_STAKE)
    if not tip.row["picks"]:
        raise InputError("this tipster has no settled bets.", "Give a longer record.")
    own_pace = "rounds" not in vars(options) and (tip.days or 0) >= FEWEST_DAYS
    bets = max(round(tip.tipster.tickets * 365 / (tip.days or 1)), 1) if own_pace else options.rounds
    if bets * options.paths > MOST_DRAWS:
        raise InputError(f"rounds × paths is past the limit of {MOST_DRAWS:,}.", "Lower either.")
    charge, fee = 1 - (1 - options.worse_prices) * (1 - options.commission), 12 * options.subscription
    marks, lowest = tip.tipster.play(bets, charge, fee / stake, paths=options.paths, seed=options.seed)
    quantiles = np.quantile(list(marks.values()), list(QUANTILES.values()), axis=1) * stake + options.bankroll
    fan = pl.DataFrame(
        {"strategy": "follow", "round": list(marks), **dict(zip(QUANTILES, quantiles, strict=True))}
    )
    expected = tip.tipster.expected_return(charge)
    figures = {
        "expected_return": expected,
        "chance_ahead": float((marks[bets] > LEVEL).mean()),
        "bank_needed": float(np.quantile(-lowest, 1 - options.max_loss_chance) + 1) * stake,
    }
    summary: FollowingSummary = {
        "tipster": tip.row,
        "bankroll": options.bankroll,
        "stake": stake,
        "rounds": bets,
        "own_pace": own_pace,
        "paths": options.paths,
        "seed": options.seed,
        "subscription": options.subscription,
        "worse_prices": options.worse_prices,
        "commission": options.commission,
        "max_loss_chance": options.max_loss_chance,
        "expected_return": expected,
        "chance_ahead": figures["chance_ahead"],
        "bank_needed": figures["bank_needed"],
        "stake_to_cover_fee": fee / (bets * expected) if expected > 0 else None,
    }
    table = fan.tail(1).drop("round").with_columns(fraction=stake / options.bankroll, **figures)
    return FollowingResult(table=table, summary=summary, skipped=tip.skipped, _fan=fan)
