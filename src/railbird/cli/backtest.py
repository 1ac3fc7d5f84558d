"""`railbird backtest`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.limits import DEFAULT_LIMITS, STAKES, Limits, Money
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given


def backtest(
    *files: Annotated[str, Parameter(name="FILE")],
    start: Annotated[str | None, Parameter(name="--from")] = None,
    forecasts: File | None = None,
    combine: bool = False,
    bet: Literal["win", "place", "both"] | None = None,
    bankroll: Money = None,
    flat: Annotated[str | None, Parameter(group=STAKES)] = None,
    limits: Limits = DEFAULT_LIMITS,
    max_stake: Money = None,
    max_total: Money = None,
    min_stake: Money = None,
    predictions: Path | None = None,
    ledger: Path | None = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Replay past races: score the forecasts, stake on them, and tell skill from luck.

    Example: railbird backtest results.csv --from 2025-01-01 --ledger bets.csv

    Parameters
    ----------
    files
        Race results: date, race_id, horse, position (or won and placed), and win_odds to replay money.
    start
        The first day to forecast. The default is halfway through the results.
    forecasts
        Your own win chances, by race_id and horse, to score and stake on in place of Railbird's.
    combine
        Stake on your forecasts combined with the prices, as Railbird does with its own.
    bet
        Which markets to bet in. The default is win.
    bankroll
        The starting bankroll. The default is 1,000.
    flat
        Follow level stakes of this share of the starting bankroll, as in 1%.
    max_stake
        The most money on one bet.
    max_total
        The most money on one day.
    min_stake
        The least money on one bet.
    predictions
        Write every runner's chances to this file.
    ledger
        Write the bets to this file, which railbird bettors reads.
    """
    settings = given(
        forecasts=forecasts,
        combine=combine,
        bet=bet,
        bankroll=bankroll,
        flat=flat,
        max_stake=max_stake,
        max_total=max_total,
        min_stake=min_stake,
    )
    result = railbird.backtest(list(files), start, **settings, **limits.keywords(), **reading.keywords())
    from railbird.report.exports import save

    if predictions:
        save(result.as_predictions(), predictions)
    if ledger:
        save(result, ledger)
    deliver(result, out)
