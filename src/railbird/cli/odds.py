"""`railbird odds`."""

from typing import Annotated, Literal

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given


def odds(
    *prices: Annotated[str, Parameter(name="PRICE")],
    file: File | None = None,
    method: Literal["proportional", "additive", "power", "odds_ratio", "shin"] | None = None,
    winners: int | None = None,
    places: int | None = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Convert prices, remove the margin and give place chances.

    Example: railbird odds 4.20 27/10 -105

    Parameters
    ----------
    prices
        Every price of one market: decimal, fractional or American.
    file
        A table of markets, with the columns market, selection and odds.
    method
        How to remove the margin. The default is odds_ratio.
    winners
        How many selections win, as 3 in a place market. The default is 1.
    places
        Add each selection's chance of finishing in this many places.
    """
    if bool(prices) == bool(file):
        raise railbird.InputError("Give prices or --file, as in: railbird odds 4.20 3.70 1.95")
    settings = given(method=method, winners=winners, places=places)
    deliver(railbird.convert_odds(file or list(prices), **settings, **reading.keywords()), out)
