"""What the bet, slate and simulate functions share: their settings, and the bankroll fan."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from railbird.numerics.arrays import checked_number
from railbird.reading.cells.typed import typed_chance
from railbird.staking.distribution import ProfitDistribution
from railbird.staking.paths import QUANTILES, Strategy, Walk, checkpoints, walk
from railbird.staking.policy import Policy

# A share, as in 0.1 or "10%".
Share = float | str

BANKROLL = 1000.0
MAX_BANKROLL = 1e15
# A report's fan is a sketch, drawn while a slider moves.
FAN_ROUNDS, FAN_PATHS = 200, 2000


def policy_of(
    *, max_loss: Share | None, max_loss_chance: Share | None, commission: Share | None, **others: float | None
) -> Policy:
    """A policy from the options that were given."""
    shares = {"max_loss": max_loss, "max_loss_chance": max_loss_chance, "commission": commission}
    typed = {name: typed_chance(share, name=name) for name, share in shares.items() if share is not None}
    return Policy(**typed, **{name: value for name, value in others.items() if value is not None})


def rule_of(policy: Policy) -> dict[str, Any]:
    """The policy's rule for a summary, where a setting that does not apply is None."""
    limit = {"max_loss": policy.max_loss, "max_loss_chance": policy.max_loss_chance}
    return {
        "kelly": policy.kelly,
        **(dict.fromkeys(limit) if policy.kelly else limit),
        "commission": policy.commission,
    }


def checked_bankroll(bankroll: float) -> float:
    rule = f"an amount of money from 0.000001 to {MAX_BANKROLL:.0e}"
    return checked_number("bankroll", bankroll, lambda money: (money >= 1e-6) & (money <= MAX_BANKROLL), rule)


def fan_of(walks: Mapping[str, Walk], rounds: int, bankroll: float) -> pl.DataFrame:
    """`strategy`, `round`, and the quantiles `p05` to `p95` of the bankroll in money."""
    marks = checkpoints(rounds)
    quantiles = np.array([each.fan for each in walks.values()]).reshape(-1, len(QUANTILES)) * bankroll
    columns = {"strategy": [name for name in walks for _ in marks], "round": marks * len(walks)}
    frame = pl.DataFrame(columns, schema={"strategy": pl.String, "round": pl.Int64})
    return frame.with_columns(**dict(zip(QUANTILES, quantiles.T, strict=True)))


def sketched_fan(
    name: str, profits: ProfitDistribution, bankroll: float, rounds: int = FAN_ROUNDS
) -> pl.DataFrame:
    """The fan of one set of stakes that follow the bankroll. It is empty if nothing is staked."""
    strategies = {name: Strategy(profits)} if profits.profit.any() else {}
    return fan_of(walk(strategies, rounds=rounds, paths=FAN_PATHS, seed=0), rounds, bankroll)
