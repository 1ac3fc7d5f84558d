"""Skill with its uncertainty, and profit against luck."""

import polars as pl
import polars.selectors as cs

from railbird.api.bettors import Ranking
from railbird.bettors.verdicts import Verdict
from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart

CURVES = 5
PATHS = 12
VERDICTS = {Verdict.UNPROVEN.value: d.MUTED, Verdict.EDGE.value: d.BLUE, Verdict.LOSING.value: d.ORANGE}
SKILL = d.axis("skill", "Skill (0 breaks even)", "~f")


def charts(result: Ranking) -> list[Chart]:
    table, one = result.table, result.summary["bettor"]
    label = pl.col("bettor")
    if result.summary["by"]:
        label = pl.format("{} ({})", "bettor", "slice")
        table = (table.filter(bettor=one) if one else table).sort(
            "skill", descending=True, maintain_order=True
        )
    top = table.head(d.MOST_ROWS).with_columns(label=label)
    # The person who was asked about comes before their rivals.
    leading = top.sort(pl.col("bettor").ne_missing(one), maintain_order=True)
    return [
        _intervals(top, len(table)),
        _curves(result, leading.head(CURVES), len(table)),
        _profit(result, leading),
    ]


def _intervals(top: pl.DataFrame, total: int) -> Chart:
    y, verdicts = d.names("label"), d.series("verdict", "shape", VERDICTS)
    ends = {"skill": "Skill", "skill_low": "95% from", "skill_high": "to"}
    tooltip = [
        d.text("label", "Bettor"),
        *(d.number(field, title, "+.3f") for field, title in ends.items()),
        d.number("bets", "Bets", ","),
        d.text("verdict", "Verdict"),
    ]
    return Chart(
        title="Skill, and how sure it is",
        caption="Each line is a 95% interval. One that crosses 0 is a record that luck could explain. A "
        "verdict takes more than clearing 0, since among many records some will do so by luck."
        + d.first_of(len(top), total, "in the ranking"),
        spec=d.plot(
            "intervals",
            d.baseline("x"),
            d.interval(
                y, SKILL | {"field": "skill_low"}, "skill_high", color=verdicts["color"], tooltip=tooltip
            ),
            d.layer("point", y=y, x=SKILL, tooltip=tooltip, **verdicts),
            height=d.ROW,
        ),
        frames={"intervals": top.select("label", *ends, "bets", "verdict")},
    )


def _curves(result: Ranking, top: pl.DataFrame, total: int) -> Chart:
    keys = [key for key in ("bettor", "slice") if key in top.columns]
    curves = result.curves(top["bettor"].to_list())
    density = d.number("density", "Relative chance", axis={"labels": False, "grid": False})
    line = d.layer(
        "line", x=SKILL, y=density, tooltip=[d.text("label", "Bettor")], **d.series("label", "strokeDash")
    )
    return Chart(
        title="Where true skill could lie",
        caption="Posterior curves: the narrower the curve, the more is known. The more two overlap, "
        "the less can be said about who is better." + d.first_of(len(top), total, "in the ranking"),
        spec=d.plot("curves", d.baseline("x"), line, height=200),
        frames={
            "curves": top.select(*keys, "label").join(curves, on=keys, maintain_order="left_right").drop(keys)
        },
    )


def _profit(result: Ranking, top: pl.DataFrame) -> Chart:
    names = top.select("bettor").unique(maintain_order=True).head(PATHS)
    paths = names.join(
        result.profit_paths(names["bettor"].to_list()), on="bettor", maintain_order="left_right"
    )
    dated = "date" in paths.columns
    # Every path starts from nothing, just before its first bet.
    before = {"date": pl.col("date").dt.offset_by("-1d")} if dated else {}
    starts = paths.unique("bettor", keep="first", maintain_order=True).with_columns(
        cs.numeric() * 0, **before
    )
    x = d.days("date") if dated else d.number("bets", "Bets", axis=d.WHOLE, scale={"nice": False})
    profit = d.axis("profit", "Profit", ",~f")
    amounts = {"profit": "Profit", "luck_low": "Luck, from", "luck_high": "to"}
    tooltip = [
        *([d.day("date")] if dated else []),
        d.number("bets", "Bets", ","),
        *(d.number(field, title, "+,.2f") for field, title in amounts.items()),
    ]
    return Chart(
        title="Profit against luck",
        caption="At any one time, 95% of bettors with no skill, making the same bets at fair odds, would be "
        "inside the band. In a large field, some leave it by chance."
        + d.first_of(len(names), result.summary["bettors"], "bettors"),
        spec=d.plot(
            "profit",
            d.band(x, profit | {"field": "luck_low"}, "luck_high", d.FAINT, 0.2),
            d.baseline("y"),
            d.layer({"type": "line", "color": d.BLUE}, x=x, y=profit),
            d.hover(x, profit, tooltip),
            **d.picker("bettor", "Bettor", paths),
        ),
        frames={"profit": pl.concat([starts, paths])},
    )
