"""Simulated bankrolls."""

import polars as pl

from railbird.api.simulate import SimulationResult
from railbird.report.charts import design as d
from railbird.report.charts import stakes
from railbird.report.charts.chart import Chart


def charts(result: SimulationResult) -> list[Chart]:
    start = result.summary["bankroll"]
    names = {"kelly": f"{result.summary['kelly']:g} Kelly", "limit": "loss limit"}
    # The answer speaks of the loss limit, so that comes first.
    fan = result.fan().sort(pl.col("strategy") != "limit", maintain_order=True)
    fan = fan.with_columns(pl.col("strategy").replace(names))
    return [
        _endings(fan.filter(pl.col("round") == pl.col("round").max()), start),
        stakes.fan(fan, start, "Rounds"),
    ]


def _endings(last: pl.DataFrame, start: float) -> Chart:
    y, x = d.names("strategy"), d.money("p50", last.select(*stakes.QUANTILES), start)
    tooltip = [d.number(field, title, ",.2f") for field, title in stakes.QUANTILES.items()]
    middle = {"type": "rule", "strokeWidth": 12, "color": d.BLUE, "opacity": 0.35}
    return Chart(
        title="Where each way of staking ends",
        caption="Simulated. The dot is the median, the bar holds half of all bankrolls, and the line "
        "9 in 10. The upright line is the start.",
        spec=d.plot(
            "endings",
            d.baseline("x", start),
            d.interval(y, x | {"field": "p05"}, "p95", tooltip=tooltip),
            d.layer(middle, y=y, x=x | {"field": "p25"}, x2={"field": "p75"}, tooltip=tooltip),
            d.layer({"type": "point", "color": d.BLUE}, y=y, x=x, tooltip=tooltip),
            height={"step": 34},
        ),
        frames={"endings": last},
    )
