"""Results in a notebook."""

from textwrap import wrap
from typing import TYPE_CHECKING

from railbird.api.result import AnyResult
from railbird.errors import InputError
from railbird.report.charts.chart import Spec, charts_of
from railbird.report.charts.design import THEME
from railbird.report.html import templates
from railbird.report.view import view_of

if TYPE_CHECKING:
    import altair as alt

ROWS = 40
WIDTH = 600


def table(result: AnyResult) -> str:
    """The answer and the tables as HTML with no script."""
    template = templates.get_template("notebook.html")
    return template.render(view=view_of(result), most=ROWS, skipped=len(result.skipped))


def chart(result: AnyResult) -> "alt.VConcatChart":
    """The report's charts, one above another."""
    import altair as alt

    charts = charts_of(result)
    if not charts:
        raise InputError("This result has nothing to draw.", "Its figures are in .table and .summary.")
    panels: list[Spec] = [
        each.spec | {"width": WIDTH, "title": {"text": each.title, "subtitle": wrap(each.caption, 100)}}
        for each in charts
    ]
    # Vega-Lite takes menus only at the top, where charts that have the same one share it.
    menus = {menu["name"]: menu for panel in panels for menu in panel.pop("params", [])}
    apart = dict.fromkeys(("color", "shape", "strokeDash"), "independent")
    whole = {"vconcat": panels, "params": [*menus.values()], "resolve": {"scale": apart}, "spacing": 36}
    stacked = alt.VConcatChart.from_dict(whole | {"config": THEME}, validate=False)
    stacked.datasets = {name: rows for each in charts for name, rows in each.datasets().items()}
    return stacked
