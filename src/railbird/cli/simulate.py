"""`railbird simulate`."""

from typing import Annotated

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given
from railbird.cli.slate import Independent


def simulate(
    file: File | None = None,
    /,
    *,
    odds: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    probability: str | None = None,
    fraction: str | None = None,
    bankroll: float | None = None,
    rounds: int | None = None,
    paths: int | None = None,
    kelly: float | None = None,
    max_loss: str | None = None,
    max_loss_chance: str | None = None,
    commission: str | None = None,
    overconfidence: str | None = None,
    seed: int | None = None,
    independent: Independent = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Repeat a bet or a slate under flat, Kelly and limited staking.

    Example: railbird simulate --odds 2.0 --probability 55% --overconfidence 50%

    Parameters
    ----------
    file
        A slate, as railbird slate reads it.
    odds
        The price of one bet, in place of a slate.
    probability
        Your chance that the bet wins.
    fraction
        Your own stake on it, as a share of the bankroll, to compare with the others.
    bankroll
        The starting bankroll. The default is 1,000.
    rounds
        How many times the bet or slate is repeated. The default is 1,000.
    paths
        How many bankrolls to simulate. The default is 10,000.
    kelly
        The multiple of Kelly to compare. The default is 0.5.
    max_loss
        The share of the starting bankroll whose loss is a breach. The default is 50%.
    max_loss_chance
        The chance of a breach that limited staking allows. The default is 10%.
    commission
        The exchange's share of each market's net win, as in 2%.
    overconfidence
        The share of your edge that is not really there. At 100% the prices are right.
    seed
        The seed of the random numbers. The default is 0.
    """
    bet = given(odds=odds, probability=probability, fraction=fraction, overconfidence=overconfidence)
    limits = given(kelly=kelly, max_loss=max_loss, max_loss_chance=max_loss_chance, commission=commission)
    run = given(bankroll=bankroll, rounds=rounds, paths=paths, seed=seed, independent=independent)
    deliver(railbird.simulate(file, **bet, **limits, **run, **reading.keywords()), out)
