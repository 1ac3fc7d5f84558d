"""Form against the market, ratings with their uncertainty, and any stakes."""

import polars as pl

from railbird.api.card import INTERVAL, CardResult
from railbird.report.charts import design as d
from railbird.report.charts.chart import Chart, charts_of
from railbird.report.charts.selections import compared, first_groups


def charts(result: CardResult) -> list[Chart]:
    return [_chances(result), _ratings(result), *(charts_of(result.stakes) if result.stakes else [])]


def _runners(result: CardResult, order: str) -> tuple[pl.DataFrame, str]:
    rows, left_out = first_groups(result.table, "race", order)
    return rows.with_columns(name=d.distinct("horse", "race")), left_out


def _chances(result: CardResult) -> Chart:
    rows, left_out = _runners(result, "p_win")
    chances = {"p_form": "Form", "p_market": "Market"}
    if not rows["p_market"].count():
        title, caption = (
            "Chances from form",
            "Each horse's chance of winning, with no prices to set it against.",
        )
    else:
        title, caption = (
            "Form against the market",
            "Each horse's chance of winning. A gap is not value in itself: ",
        )
        if result.summary["form_adds"]:
            chances["p_win"] = "Combined"
            caption += "edges are judged by the combined chance."
        else:
            caption += "form is not shown to add anything to these prices."
    return compared(title, caption + left_out, rows, chances, "race")


def _ratings(result: CardResult) -> Chart:
    rows, left_out = _runners(result, "rating")
    labels = {"rating": "Rating", "rate_mean": "Best estimate"}
    points = rows.rename(labels).unpivot(
        list(labels.values()), index=["race", "name", "rate_low", "rate_high"], variable_name="point"
    )
    y, x = d.names("name"), d.axis("value", "Rate of placing", ".2~f", zero=True)
    figures = {"value": "Rate", "rate_low": f"{INTERVAL:.0%} from", "rate_high": "to"}
    tooltip = [d.text("name", "Horse"), *(d.number(field, title, ".3f") for field, title in figures.items())]
    looks = d.series("point", "shape", dict(zip(labels.values(), (d.BLUE, d.MUTED), strict=True)))
    return Chart(
        title="Ratings, and how sure they are",
        caption=f"Each line is a {INTERVAL:.0%} interval for how often the horse places. The rating is a "
        f"cautious point on it, so a short record costs more than a long one.{left_out}",
        spec=d.plot(
            "ratings",
            d.interval(y, x | {"field": "rate_low"}, "rate_high"),
            d.layer("point", y=y, x=x, tooltip=tooltip, **looks),
            height=d.ROW,
            **d.picker("race", "Race", rows),
        ),
        frames={"ratings": points},
    )
