"""The pictures that a bet, a slate and a simulation share."""

import polars as pl

from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart, Spec

MEASURES = {"ev": "Expected value (EV)", "lp": "Likely profit (LP)"}
QUANTILES = {
    "p95": "1 in 20 above",
    "p75": "1 in 4 above",
    "p50": "Median",
    "p25": "1 in 4 below",
    "p05": "1 in 20 below",
}


def growth(curve: pl.DataFrame, marks: pl.DataFrame, stake: str) -> Chart:
    """EV and LP against the stake, with a line at each `mark`. The first mark is the stake in hand."""
    # LP falls to -100% as the stake nears the whole bankroll, which would flatten everything else.
    floor = pl.min_horizontal(-pl.col("ev").abs().max() / 2, 3 * pl.col("ev").min())
    lines = (
        curve.with_columns(lp=pl.when((pl.col("lp") >= floor) | (floor == 0)).then("lp"))
        .rename(MEASURES)
        .unpivot(index="fraction", variable_name="measure")
        .drop_nulls()
    )
    x = d.axis("fraction", f"{stake}, as a share of the bankroll", "~%", nice=False)
    y = d.axis("value", "Change in the bankroll", "~%")
    tooltip = [
        d.text("measure", "Measure"),
        d.number("fraction", stake, ".2%"),
        d.number("value", "Change", "+.3%"),
    ]
    looks = d.series(
        "measure", "strokeDash", {MEASURES["lp"]: d.BLUE, MEASURES["ev"]: d.ORANGE}, orient="bottom"
    )
    words = [f"{mark} {100 * fraction:.3g}%" for mark, fraction in marks.iter_rows()]
    labelled = marks.with_columns(
        words=pl.Series(words, dtype=pl.String), last=pl.lit(curve["fraction"].max())
    )
    return Chart(
        title="EV and likely profit against the stake",
        caption="EV is the average result of one round, and LP is the rate at which a typical bankroll "
        "grows. LP peaks at Kelly, and past break-even a bankroll shrinks however good the EV.",
        spec=d.plot(
            "growth", d.baseline("y"), _marks(x), d.layer("line", x=x, y=y, **looks), d.hover(x, y, tooltip)
        ),
        frames={"growth": lines, "marks": labelled},
    )


def _marks(x: Spec) -> Spec:
    """Upright lines, labelled at different heights so that those which coincide can be read."""
    top, on_the_right = {"value": {"expr": "-18 - 16 * datum.row"}}, "datum.fraction > 0.55 * datum.last"
    rule = {"type": "rule", "color": d.MUTED, "strokeWidth": {"expr": "datum.row ? 0.6 : 1.6"}}
    text = {
        "type": "text",
        "baseline": "top",
        "align": {"expr": f"{on_the_right} ? 'right' : 'left'"},
        "dx": {"expr": f"{on_the_right} ? -5 : 5"},
        "fontWeight": {"expr": "datum.row ? 400 : 600"},
    }
    halo = text | {"stroke": "white", "strokeWidth": 5, "aria": False}
    layers = [d.layer(rule, x=x, y=top, y2={"value": "height"})]
    layers += [d.layer(mark, x=x, y=top, text={"field": "words"}) for mark in (halo, text)]
    return {"data": {"name": "marks"}, "layer": layers}


def fan(quantiles: pl.DataFrame, start: float, repeated: str) -> Chart:
    """Simulated bankrolls, with a menu if there are several strategies."""
    x = d.number("round", repeated, axis=d.WHOLE, scale={"nice": False})
    y = d.money("p50", quantiles.select(*QUANTILES), start)
    tooltip = [
        d.number("round", repeated, ","),
        *(d.number(field, title, ",.2f") for field, title in QUANTILES.items()),
    ]
    return Chart(
        title="Where the bankroll could go",
        caption="Simulated, and no better than the chances behind it. The line is the median, the darker "
        "band holds half of all bankrolls, and the lighter band 9 in 10.",
        spec=d.plot(
            "fan",
            d.band(x, y | {"field": "p05"}, "p95", d.BLUE, 0.13),
            d.band(x, y | {"field": "p25"}, "p75", d.BLUE, 0.22),
            d.baseline("y", start),
            d.layer({"type": "line", "color": d.BLUE}, x=x, y=y),
            d.hover(x, y, tooltip),
            **d.picker("strategy", "Strategy", quantiles),
        ),
        frames={"fan": quantiles},
    )
