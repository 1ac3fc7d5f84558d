"""What stakes cost if the chances behind them are wrong."""

from dataclasses import replace
from typing import TypedDict

from railbird.numerics.arrays import Floats
from railbird.options.groups import Limits
from railbird.staking.bets import Bets
from railbird.staking.markets import live_markets
from railbird.staking.metrics import metrics_of, risk_of_ever_losing
from railbird.staking.shrinkage import overconfident


class Doubt(TypedDict):
    """If only this share of the edge over the prices is real."""

    real: float
    ev: float
    lp: float
    # A bound on the chance that repeating the stakes ever loses this share of the bankroll.
    risk: float
    loss: float


def cost_of_being_wrong(bets: Bets, fractions: Floats, limits: Limits, bankroll: float = 1) -> list[Doubt]:
    """If the chances are right, if half of the edge is real, and if the prices are right."""
    doubts = []
    for real in (1.0, 0.5, 0.0) if fractions.any() else ():
        truth = replace(overconfident(bets, 1 - real), proposed=fractions, max_stake=0 * fractions)
        markets = live_markets(truth, bankroll)
        found = metrics_of(markets, fractions, limits.commission)
        risk = risk_of_ever_losing(limits.max_loss, found, markets, fractions, limits.commission)
        doubts.append(
            Doubt(real=real, ev=round(found.ev, 15) + 0.0, lp=found.lp, risk=risk, loss=limits.max_loss)
        )
    return doubts
