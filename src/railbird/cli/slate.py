"""`railbird slate`."""

from typing import Annotated

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.limits import DEFAULT_LIMITS, Limits, Money
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given

Independent = Annotated[
    bool | None,
    Parameter(
        negative="--one-market",
        help="For a file with no market column: separate bets, or rivals in one market.",
    ),
]


def slate(
    file: File,
    /,
    *,
    bankroll: float,
    limits: Limits = DEFAULT_LIMITS,
    max_total: Money = None,
    min_stake: Money = None,
    round_to: Money = None,
    independent: Independent = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Stake a whole day's bets within a loss limit.

    Example: railbird slate today.csv --bankroll 1000 --commission 2%

    Parameters
    ----------
    file
        The bets: market, selection, odds, probability. A stake column is judged beside the best stakes.
    bankroll
        The money that you have to bet with, including bets already placed.
    max_total
        The most money to tie up in the day, including bets already placed.
    min_stake
        The smallest stake that is taken.
    round_to
        Round stakes down to a multiple of this. The default is 0.01.
    """
    settings = given(max_total=max_total, min_stake=min_stake, round_to=round_to, independent=independent)
    deliver(railbird.size_slate(file, bankroll, **settings, **limits.keywords(), **reading.keywords()), out)
