"""Calibration, bankroll and drawdown."""

import polars as pl

from railbird.api.backtest import Backtest
from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart

# The most stretches of days that a path is drawn from. Each keeps its highest, lowest and last point.
STRETCHES = 200
STRATEGIES = d.series("strategy", "strokeDash")


def charts(result: Backtest) -> list[Chart]:
    paths, start = result.bankrolls(), result.summary["bankroll_start"]
    # Where no strategy ever bet, the lines would be flat.
    if (paths["bankroll"] == start).all():
        return [_calibration(result.calibration())]
    return [_calibration(result.calibration()), _bankroll(paths, start), _drawdown(paths)]


def _calibration(bands: pl.DataFrame) -> Chart:
    # Most runners have small chances, which a square root spreads out.
    scale = {"type": "sqrt", "domain": [0, 1]}
    ticks = {"format": ".0%", "values": [0, 0.05, 0.2, 0.5, 1]}
    x = d.number("forecast", "Forecast chance of winning", axis=ticks, scale=scale)
    y = d.number("observed", "Share that won", axis=ticks, scale=scale)
    rates = {"forecast": "Forecast", "observed": "Won", "low": "95% from", "high": "to"}
    tooltip = [
        *(d.number(field, title, ".1%") for field, title in rates.items()),
        d.number("runners", "Runners", ","),
    ]
    diagonal = d.layer({"type": "line", "color": d.FAINT, "strokeWidth": 1}, x=x, y=y)
    spread = {"type": "rule", "color": d.BLUE, "strokeWidth": 3, "opacity": 0.45}
    return Chart(
        title="Calibration",
        caption="Runners are grouped by forecast chance. Where a forecast is honest, nearly every group's "
        "95% interval crosses the diagonal.",
        spec=d.plot(
            "calibration",
            diagonal | {"data": {"values": [{"forecast": end, "observed": end} for end in (0, 1)]}},
            d.layer(spread, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
            d.layer({"type": "point", "color": d.BLUE}, x=x, y=y, tooltip=tooltip),
            height=320,
            **d.picker("model", "Forecast", bands),
        ),
        frames={"calibration": bands},
    )


def _bankroll(paths: pl.DataFrame, start: float) -> Chart:
    x, y = d.days("date"), d.money("bankroll", paths.select("bankroll"), start)
    tooltip = [d.text("strategy", "Strategy"), d.day("date"), d.number("bankroll", "Bankroll", ",.2f")]
    return Chart(
        title="Bankroll",
        caption="At the close of each race day, under each way of staking the same forecasts.",
        spec=d.plot(
            "bankroll",
            d.baseline("y", start),
            d.layer("line", x=x, y=y, **STRATEGIES),
            d.hover(x, y, tooltip),
        ),
        frames={"bankroll": _thinned(paths, "bankroll")},
    )


def _drawdown(paths: pl.DataFrame) -> Chart:
    x, y = d.days("date"), d.axis("drawdown", "Below the peak", "~%", reverse=True)
    tooltip = [d.text("strategy", "Strategy"), d.day("date"), d.number("drawdown", "Below the peak", ".1%")]
    return Chart(
        title="Drawdown",
        caption="How far the bankroll stood below its highest point so far.",
        spec=d.plot("drawdown", d.layer("line", x=x, y=y, **STRATEGIES), d.hover(x, y, tooltip), height=180),
        frames={"drawdown": _thinned(paths, "drawdown")},
    )


def _thinned(paths: pl.DataFrame, column: str) -> pl.DataFrame:
    """Fewer days, with every peak and trough kept."""
    at = pl.int_range(pl.len())
    kept = (at == pl.col(column).arg_min()) | (at == pl.col(column).arg_max()) | (at == pl.len() - 1)
    return (
        paths.with_columns(stretch=(at * STRETCHES // pl.len()).over("strategy"))
        .filter(kept.over("strategy", "stretch"))
        .select("strategy", "date", column)
    )
