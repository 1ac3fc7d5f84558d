"""`railbird odds`."""

from typing import Annotated

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, Output, Reading, given


def odds(
    *prices: Annotated[str, Parameter(name="PRICE")],
    method: str | None = None,
    winners: int | None = None,
    places: int | None = None,
    across: str | None = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Convert prices, remove the margin and give place chances.

    Example: railbird odds 4.20 27/10 -105

    Parameters
    ----------
    prices
        Every price of one market: decimal, fractional or American. Or one file of markets, with the columns
        market, selection and odds.
    method
        How to remove the margin: proportional, additive, power, odds_ratio (the default) or shin.
    winners
        How many selections win, as 3 in a place market. The default is 1.
    places
        Add each selection's chance of finishing in this many places.
    across
        For a file with a market on each row, the headings of its prices, as in Home,Draw,Away.
    """
    settings = given(method=method, winners=winners, places=places, across=across)
    source = prices[0] if len(prices) == 1 else prices
    deliver(railbird.convert_odds(source, **settings, **reading.keywords()), out)
