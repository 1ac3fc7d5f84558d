"""What a policy makes of stakes, and how a summary states it."""

from typing import TypedDict

import numpy as np

from railbird.numerics.arrays import Floats
from railbird.options.groups import Limits, Policy


class Rule(TypedDict):
    """A setting that does not apply is None."""

    kelly: float | None
    max_loss: float | None
    max_loss_chance: float | None
    commission: float


def rule_of(limits: Limits) -> Rule:
    loss, chance = (None, None) if limits.kelly else (limits.max_loss, limits.max_loss_chance)
    return Rule(kelly=limits.kelly, max_loss=loss, max_loss_chance=chance, commission=limits.commission)


def round_down(money: Floats, policy: Policy) -> Floats:
    """Stakes rounded down to the unit, and 0 where that is under the minimum.

    >>> round_down(np.array([1.9, 2.0, 7.99]), Policy(round_to=0.5, min_stake=2))
    array([0. , 2. , 7.5])
    """
    stakes = (np.floor(money / policy.round_to * (1 + 1e-15)) * policy.round_to).round(9)
    return np.where(stakes >= policy.min_stake, stakes, 0.0)
