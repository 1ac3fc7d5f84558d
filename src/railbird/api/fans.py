"""The fan of simulated bankrolls that a bet, a slate and a simulation each draw."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from railbird.staking.distribution import ProfitDistribution
from railbird.staking.paths import QUANTILES, Strategy, Walk, checkpoints, walk

# A report's fan is a sketch, drawn while a slider moves.
FAN_ROUNDS, FAN_PATHS = 200, 2000


def fan_of(walks: Mapping[str, Walk], rounds: int, bankroll: float) -> pl.DataFrame:
    """`strategy`, `round`, and the quantiles `p05` to `p95` of the bankroll in money."""
    marks = checkpoints(rounds)
    quantiles = np.array([each.fan for each in walks.values()]).reshape(-1, len(QUANTILES)) * bankroll
    columns = {"strategy": [name for name in walks for _ in marks], "round": marks * len(walks)}
    frame = pl.DataFrame(columns, schema={"strategy": pl.String, "round": pl.Int64})
    return frame.with_columns(**dict(zip(QUANTILES, quantiles.T, strict=True)))


def sketched_fan(
    name: str, profits: ProfitDistribution, bankroll: float, rounds: int = FAN_ROUNDS, room: float = np.inf
) -> pl.DataFrame:
    """The fan of one set of stakes that follow the bankroll. It is empty if nothing is staked."""
    strategies = {name: Strategy(profits, room=room)} if profits.profit.any() else {}
    return fan_of(walk(strategies, rounds=rounds, paths=FAN_PATHS, seed=0), rounds, bankroll)
