"""`railbird bet`."""

from typing import Annotated

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.limits import DEFAULT_LIMITS, Limits
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, Output, Reading, given


def bet(
    *,
    odds: Annotated[str, Parameter(allow_leading_hyphen=True)],
    probability: str | None = None,
    fraction: str | None = None,
    bankroll: float | None = None,
    markets: int | None = None,
    tipster: str | None = None,
    history: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    limits: Limits = DEFAULT_LIMITS,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Judge one bet, and recommend a stake.

    Example: railbird bet --odds 10/11 --probability 55% --fraction 1%

    Parameters
    ----------
    odds
        The price: decimal, fractional or American.
    probability
        Your chance that it wins, as in 0.55 or 55%.
    fraction
        Your stake as a share of the bankroll, as in 0.01 or 1%. Leave it out for a recommendation.
    bankroll
        The money that you have to bet with. The default is 1,000.
    markets
        Show the bankroll after this many such bets. The default is 1.
    tipster
        Take the chance from this bettor's record in the history.
    history
        Files of settled bets, as railbird bettors reads them.
    """
    settings = given(bankroll=bankroll, markets=markets, tipster=tipster, history=history)
    settings |= limits.keywords() | reading.keywords()
    deliver(railbird.assess_bet(odds, probability, fraction, **settings), out)
