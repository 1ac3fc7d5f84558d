"""The likeliest tickets."""

import polars as pl

from railbird.api.exotics import ExoticsResult
from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart
from railbird.report.charts.selections import compared, first_groups
from railbird.report.views.exotics import likeliest

SHOWN = 15


def charts(result: ExoticsResult) -> list[Chart]:
    priced = result.table.drop_nulls("probability")
    if priced.is_empty():
        return []
    name = pl.col("ticket") if len(result.summary["pools"]) == 1 else pl.format("{} {}", "ticket", "pool")
    rows, left_out = first_groups(likeliest(priced, SHOWN).with_columns(name=name), "race", "probability")
    chances = {"probability": "Chance"} | ({"p_pool": "Implied by the pool"} if "p_pool" in rows else {})
    caption = f"The {SHOWN} likeliest tickets of the race.{left_out}"
    return [
        compared(
            "Chances of the tickets",
            caption,
            rows.with_columns(name=d.distinct("name", "race")),
            chances,
            "race",
        )
    ]
