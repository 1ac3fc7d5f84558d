"""A slate's stakes, its growth as they are scaled, and where repeating it leads."""

import polars as pl

from railbird.api.slate import SlateResult
from railbird.report.charts import design as d
from railbird.report.charts import stakes
from railbird.report.charts.chart import Chart


def charts(result: SlateResult) -> list[Chart]:
    return [
        _stakes(result.table),
        stakes.growth(result.curve(), result.marks(), "Total stake"),
        stakes.fan(result.fan(), result.summary["bankroll"], "Days like this one"),
    ]


def _stakes(table: pl.DataFrame) -> Chart:
    if "place_stake" in table.columns:
        own_place = {"proposed": "place_proposed"} if "place_proposed" in table.columns else {}
        places = table.select(
            "market", "selection", "side", bet=pl.lit("place"), stake="place_stake", **own_place
        )
        table = pl.concat([table, places], how="diagonal_relaxed")
    # What kind of bet it is comes first, since a narrow screen cuts off the end.
    words = [
        pl.when(side="lay").then(pl.lit("Lay:")),
        pl.col("bet")
        .cast(pl.String)
        .replace_strict({"place": "Place:", "each_way": "Each-way:"}, default=None),
        "selection",
        pl.format("({})", "market"),
    ]
    name = pl.concat_str(words, separator=" ", ignore_nulls=True)
    own = pl.col("proposed") if "proposed" in table.columns else pl.lit(None, pl.Float64)
    size = pl.max_horizontal("stake", "own")
    bets = table.select("stake", own=own, name=name).filter(size > 0)
    top = (
        bets.sort(size, descending=True, maintain_order=True)
        .head(d.MOST_ROWS)
        .with_columns(name=d.distinct("name"))
    )
    y, x = d.names("name"), d.axis("stake", "Stake", ",~f")
    tooltip = [d.text("name", "Bet"), d.number("stake", "Recommended", ",.2f")]
    layers = [
        d.layer({"type": "bar", "color": d.BLUE, "size": 14, "cornerRadiusEnd": 3}, y=y, x=x, tooltip=tooltip)
    ]
    caption = "The recommended stake on each bet that gets one. For a lay it is the backer's stake."
    if top["own"].count():
        diamond = {"type": "point", "shape": "diamond", "color": d.ORANGE, "stroke": "white", "size": 140}
        layers.append(
            d.layer(diamond, y=y, x=x | {"field": "own"}, tooltip=[d.number("own", "Yours", ",.2f")])
        )
        caption += " The diamonds are your own stakes."
    return Chart(
        title="The stakes",
        caption=caption + d.first_of(len(top), len(bets), "by size"),
        spec=d.plot("stakes", *layers, height=d.ROW),
        frames={"stakes": top},
    )
