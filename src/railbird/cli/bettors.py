"""`railbird bettors`."""

from typing import Annotated

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given


def bettors(
    *files: Annotated[File, Parameter(name="FILE")],
    bettor: str | None = None,
    by: str | None = None,
    since: str | None = None,
    as_of: str | None = None,
    half_life: str | None = None,
    commission: str | None = None,
    prior_sd: float | None = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Rank bettors by skill, and say which records could be luck.

    Example: railbird bettors bets.csv --commission 5%

    Parameters
    ----------
    files
        Bet histories: files or folders with the odds and result of each bet.
    bettor
        Show one person in detail, beside their near rivals.
    by
        Slice the table by a column such as sport, by day, week, month or year, or by odds.
    since
        The first day whose bets count, like 2025-03-14.
    as_of
        The last day whose bets count.
    half_life
        For current form: the age at which a bet counts for half, like 90d.
    commission
        The share of winnings that the exchange takes, like 5%.
    prior_sd
        Fix the prior's sd instead of learning it from the field. The published method uses 0.7071.
    """
    if not files:
        raise railbird.InputError("Give a bet history, as in: railbird bettors bets.csv")
    slicing = given(bettor=bettor, by=by, since=since, as_of=as_of, half_life=half_life)
    settings = given(commission=commission, prior_sd=prior_sd)
    deliver(railbird.rank_bettors(list(files), **slicing, **settings, **reading.keywords()), out)
