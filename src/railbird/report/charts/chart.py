"""A picture of a result: a Vega-Lite specification, and the frames that it draws.

Specifications are plain dicts, which cost nothing to build, and the tests hold them to Vega-Lite's schema.
They only name their frames, so the page can redraw a chart without compiling it again. No user's text
is ever part of an expression.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import polars as pl
import polars.selectors as cs

from railbird.api.result import AnyResult

Spec = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Chart:
    title: str
    # How to read the picture, and what it leaves out.
    caption: str
    spec: Spec
    # Keyed by the names that the specification uses, which are unique within a report.
    frames: Mapping[str, pl.DataFrame]

    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """The frames as numbered JSON-able rows: dates as milliseconds, and null for what is not finite."""
        floats = pl.when(cs.float().is_finite()).then(cs.float().round_sig_figs(10))
        return {
            name: frame.with_columns(floats, cs.temporal().dt.epoch("ms")).with_row_index("row").to_dicts()
            for name, frame in self.frames.items()
        }


def charts_of(result: AnyResult) -> list[Chart]:
    """The charts from `report.charts.<kind>.charts`, without those that have nothing to draw."""
    module = f"railbird.report.charts.{result.kind}"
    charts: list[Chart] = import_module(module).charts(result) if find_spec(module) else []
    return [chart for chart in charts if any(frame.height for frame in chart.frames.values())]
