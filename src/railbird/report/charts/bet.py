"""One bet's growth at every stake, and where repeating it leads."""

import polars as pl

from railbird.api.bet import BetResult
from railbird.report.charts import stakes
from railbird.report.charts.chart import Chart


def charts(result: BetResult) -> list[Chart]:
    if len(result.table) > 1:
        return []
    bet = result.table.row(0, named=True)
    own = "Your stake" if result.summary["stake_given"] else "Recommended"
    shares = {own: bet["fraction"]}
    if bet["kelly"]:
        shares |= {"Kelly": bet["kelly"], "Break-even": bet["break_even"]}
    marks = pl.DataFrame({"mark": list(shares), "fraction": list(shares.values())})
    return [
        stakes.growth(result.curve(), marks, "Stake"),
        stakes.fan(result.fan(), bet["bankroll"], "Bets like this one"),
    ]
