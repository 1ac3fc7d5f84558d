"""Where the margin lies."""

import polars as pl

from railbird.api.odds import OddsResult
from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart
from railbird.report.charts.selections import compared, first_groups


def charts(result: OddsResult) -> list[Chart]:
    priced = result.table.drop_nulls("implied").with_columns(pl.col("market", "selection").cast(pl.String))
    if priced.is_empty():
        return []
    rows, left_out = first_groups(priced, "market", "implied")
    label = pl.format("{} at {}", pl.col("selection").fill_null("Price"), pl.col("odds").round(2))
    rows = rows.with_columns(name=label).with_columns(name=d.distinct("name", "market"))
    caption = "The gap between a price's implied and fair chances is its share of the margin."
    chances = {"probability": "Fair", "implied": "Implied by the price"}
    return [compared("Implied and fair chances", caption + left_out, rows, chances, "market")]
