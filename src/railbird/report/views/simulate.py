"""Simulated bankrolls under several ways of staking."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from railbird.api.simulate import SimulationResult, SimulationSummary
from railbird.report.figures import counted, written
from railbird.report.view import Column, Style, Tabular, View
from railbird.report.views.stakes import commission, kelly, limit, money, readings, setting

ENDINGS = (
    Column("strategy", "Staking"),
    Column("fraction", "First stake", Style.PERCENT),
    Column("p05", "Unlucky (5%)", Style.MONEY),
    Column("p50", "Median", Style.MONEY),
    Column("p95", "Lucky (95%)", Style.MONEY, optional=True),
)


def strategy_names(summary: SimulationSummary) -> dict[str, str]:
    multiple = kelly(summary["kelly"]).title()
    return {"flat": "Flat", "kelly": multiple, "limit": "Loss limit", "yours": "Yours"}


def view(result: SimulationResult) -> View:
    summary = result.summary
    rows = result.table.with_columns(pl.col("strategy").replace(strategy_names(summary)))
    risks = (
        Column("strategy", "Staking"),
        Column("chance_down", "Ends down", Style.PERCENT),
        Column("chance_of_breach", f"Ever loses {setting(summary['max_loss'])}", Style.PERCENT),
        Column("drawdown_p50", "Worst fall, median", Style.PERCENT),
        Column("drawdown_p95", "Worst fall, 95%", Style.PERCENT, optional=True),
    )
    title = f"{money(summary['bankroll'])} after {counted(summary['rounds'], 'round')}"
    staked = bool(rows["fraction"].sum())
    return View(
        title="Simulated bankrolls",
        answer=_answer({row["strategy"]: row for row in result.table.iter_rows(named=True)}, summary),
        sections=(Tabular(title, rows, (*ENDINGS, risks[2])),) * staked,
        details=(Tabular("Risks on the way", rows, risks),) * staked,
        notes=tuple(readings(summary)),
        assumptions=(
            f"{counted(summary['paths'], 'simulated bankroll')}, with seed {summary['seed']}.",
            f"The loss limit is {limit(summary)}.",
            "Flat staking repeats its first stakes while it can. The others follow the bankroll, until "
            "a bet reaches its max_stake. With a bet in a pool, they never grow past their first size.",
            "A fall is measured from the bankroll's highest point so far.",
            *commission(summary),
        ),
    )


def _answer(rows: Mapping[str, Mapping[str, Any]], summary: SimulationSummary) -> str:
    def fate(name: str) -> str:
        breach = written(rows[name]["chance_of_breach"], Style.PERCENT)
        return (
            f"the median bankroll ends at {money(rows[name]['p50'])}, and {breach} of bankrolls "
            f"at some point lose {setting(summary['max_loss'])}"
        )

    doubt = summary["overconfidence"]
    premise = f"If {setting(doubt)} of your edge is not there" if doubt else "If the chances are right"
    said = f"{premise}, then under the loss limit {fate('limit')}."
    if not rows["limit"]["fraction"]:
        charged = " after commission" if summary["commission"] else ""
        said = f"No bet: nothing has an edge{charged}, so neither Kelly nor the loss limit stakes anything."
    return f"{said} With your stakes {fate('yours')}." if "yours" in rows else said
