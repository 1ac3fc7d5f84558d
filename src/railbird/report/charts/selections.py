"""Pictures of a field: the runners of a race, or the selections of a market."""

from collections.abc import Mapping

import polars as pl

from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart

# The size of a Grand National.
MOST_RUNNERS = 40


def compared(title: str, caption: str, rows: pl.DataFrame, chances: Mapping[str, str], group: str) -> Chart:
    """A row for each `name`, with a menu for the `group`. `chances` maps columns to their labels."""
    chances = {column: label for column, label in chances.items() if rows[column].count()}
    points = (
        rows.select(
            group, "name", *chances, low=pl.min_horizontal(*chances), high=pl.max_horizontal(*chances)
        )
        .rename(dict(chances))
        .unpivot(list(chances.values()), index=[group, "name", "low", "high"], variable_name="source")
    )
    y, x = d.names("name"), d.axis("value", "Chance", "~%", zero=True)
    tooltip = [d.text("name", "Name"), d.text("source", "From"), d.number("value", "Chance", ".1%")]
    looks = d.series("source", "shape", dict(zip(chances.values(), d.COLOURS, strict=False)))
    spec = d.plot(
        "chances",
        d.interval(y, x | {"field": "low"}, "high"),
        d.layer("point", y=y, x=x, tooltip=tooltip, **looks),
        height=d.ROW,
        **d.picker(group, group.capitalize(), rows),
    )
    return Chart(title=title, caption=caption, spec=spec, frames={"chances": points})


def first_groups(table: pl.DataFrame, group: str, order: str) -> tuple[pl.DataFrame, str]:
    """The leading rows of the first races or markets, and a caption's end if that leaves any out."""
    groups = table.select(group).unique(maintain_order=True)
    rows = groups.head(d.MOST_ROWS).join(
        table.sort(order, descending=True, nulls_last=True, maintain_order=True),
        on=group,
        maintain_order="left_right",
    )
    kept = rows.filter(pl.int_range(pl.len()).over(group) < MOST_RUNNERS)
    cut = f" Each shows at most {MOST_RUNNERS} names." if len(kept) < len(rows) else ""
    return kept, d.first_of(d.MOST_ROWS, len(groups), f"{group}s") + cut
