"""`railbird card`."""

from typing import Annotated, Literal

from cyclopts import Group, Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.limits import DEFAULT_LIMITS, Limits, Money
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given

RATING = Parameter(group=Group("The rating", sort_key=6))


def card(
    file: File,
    /,
    *,
    history: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    as_of: str | None = None,
    places: int | None = None,
    method: Annotated[Literal["default", "published"] | None, RATING] = None,
    half_life: Annotated[str | None, RATING] = None,
    loss_multiple: Annotated[float | None, RATING] = None,
    prior_runs: Annotated[float | None, RATING] = None,
    pseudo_placed: Annotated[float | None, RATING] = None,
    pseudo_unplaced: Annotated[float | None, RATING] = None,
    bankroll: Money = None,
    limits: Limits = DEFAULT_LIMITS,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Rate and price the runners of a race card.

    Example: railbird card today.csv --history results.csv --bankroll 1000

    Parameters
    ----------
    file
        The card: horse, and any of race, odds, a record, a form string, jockey, draw and so on.
    history
        Files of past results.
    as_of
        The day of the races. The default is the card's date, or else the day after the history ends.
    places
        The places paid. The default is 3 from eight runners and 2 from five.
    method
        How to rate: "published" is the article's rating, exactly.
    half_life
        How fast a run fades, with a unit, as in 60d. It is learned from the history, or 7d if published.
    loss_multiple
        How many times worse it is to overrate a horse than to underrate it. The default is 5.
    prior_runs
        The weight of the prior, in runs. The default is 3, or 10 if published.
    pseudo_placed
        The places in the published prior. The default is 5.
    pseudo_unplaced
        The unplaced runs in the published prior. The default is 5.
    bankroll
        End with the day's stakes from this bankroll, as `railbird slate` gives them.
    """
    options = given(
        as_of=as_of,
        places=places,
        method=method,
        half_life=half_life,
        loss_multiple=loss_multiple,
        prior_runs=prior_runs,
        pseudo_placed=pseudo_placed,
        pseudo_unplaced=pseudo_unplaced,
        bankroll=bankroll,
    )
    deliver(railbird.rate_card(file, history, **options, **limits.keywords(), **reading.keywords()), out)
