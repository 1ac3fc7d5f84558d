"""Where following a tipster could lead."""

from railbird.api.follow import FollowingResult
from railbird.report.charts import stakes
from railbird.report.charts.chart import Chart


def charts(result: FollowingResult) -> list[Chart]:
    return [stakes.fan(result.fan(), result.summary["bankroll"], "Bets")]
