"""Wording that the bet, slate and simulate views share."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from railbird.report.figures import written
from railbird.report.view import Column, Style, Tabular
from railbird.report.views.wording import unused
from railbird.staking.single import Decision
from railbird.wording import Advice, Phrase

if TYPE_CHECKING:
    from railbird.api.slate import Assumptions
    from railbird.staking.doubts import Doubt
    from railbird.staking.policy import Rule

DECISIONS = {
    Decision.FAVORABLE: "favourable",
    Decision.RECONSIDER_STAKE: "reconsider the stake",
    Decision.AVOID: "avoid",
}
# By a league table's `caveat`. The gap is for whose record it is.
CAVEATS = {
    "incomplete": "{} is only part of the truth, so it gets no verdict.",
    "missing_results": "{} has so many old or unreadable bets with no result that they could overturn it.",
    "large_bets_lose": "{} has good picks, but the large bets lose.",
    "large_bets_win": "{} has poor picks, but the large bets win.",
    "closing_overruled": "{} has results that disagree with the closing prices, so those prove nothing.",
}
METRICS = (
    "EV is the mean profit and LP the profit at the typical rate of growth, both as shares of the bankroll."
)


def share(value: float, sign: str = "") -> str:
    """A share of the bankroll to three figures, however small.

    >>> share(0.00045491, "+"), share(0.5), share(5e-14), share(0, "+")
    ('+0.0455%', '50.0%', '5.00e-12%', '0%')
    """
    percent = 100 * value
    if not percent:
        return "0%"
    if not 1e-5 <= abs(percent) < 1e9:
        return f"{percent:{sign}.2e}%"
    return f"{percent:{sign},.{max(0, 2 - math.floor(math.log10(abs(percent))))}f}%"


def setting(value: float | None) -> str:
    """A share as it was typed."""
    return f"{100 * (value or 0):.6g}%"


def money(value: float) -> str:
    return written(value, Style.MONEY)


def limit(summary: Rule) -> str:
    chance, loss = setting(summary["max_loss_chance"]), setting(summary["max_loss"])
    return f"at most {chance} risk of ever losing {loss} of the starting bankroll"


def kelly(multiple: float | None) -> str:
    named: dict[float | None, str] = {1.0: "full", 0.5: "half", 0.25: "quarter"}
    return f"{named.get(multiple, f'{multiple:g} ×')} Kelly"


def readings(summary: Assumptions) -> Iterator[str]:
    """What was made of a slate's file, where it could have been meant otherwise."""
    if summary["independent"]:
        yield "Bets that are not rivals were taken as independent. If they can lose together, stake less."
    elif summary["independent"] is not None:
        yield "Each market's selections were taken as rivals, of which one at most wins."
    elif names := summary["not_rivals"]:
        where = "With no market column, the" if names == ["1"] else f"In {', '.join(names):.200}, the"
        problem = (
            f"{where} selections are not known to be rivals, so they were not taken to hedge each other."
        )
        yield Phrase("{} If no two can both win, {}.", problem, Advice("independent", False))
    yield from unused(summary["unused_columns"])


def rule(summary: Rule) -> str:
    """How the stakes were chosen, to follow "This is"."""
    if summary["kelly"]:
        return f"{kelly(summary['kelly'])}, with no loss limit"
    return f"the fastest growth with {limit(summary)}"


def commission(summary: Rule) -> tuple[str, ...]:
    rate = summary["commission"]
    return (f"Commission of {setting(rate)} is charged on each market's net win.",) if rate else ()


def doubt(doubts: Sequence[Doubt]) -> Iterator[str]:
    """The gist of `if_wrong`."""
    for half in (each for each in doubts if each["real"] == 0.5):
        risk = written(half["risk"], Style.PERCENT)
        loss = setting(half["loss"])
        yield f"If only half the edge is real, the risk of ever losing {loss} is up to {risk}."


def if_wrong(doubts: Sequence[Doubt], bankroll: float) -> Iterator[Tabular]:
    cases = {1.0: "Your chances are right", 0.5: "Half the edge is real", 0.0: "The prices are right"}
    if doubts:
        rows = pl.DataFrame([dict(each) for each in doubts]).with_columns(
            pl.col("real").replace_strict(cases), pl.col("ev", "lp") * bankroll
        )
        columns = (
            Column("real", "If"),
            Column("ev", "EV", Style.PROFIT),
            Column("lp", "LP", Style.PROFIT),
            Column("risk", f"Risk of ever losing {setting(doubts[0]['loss'])}", Style.PERCENT),
        )
        yield Tabular("What being wrong costs", rows, columns)
