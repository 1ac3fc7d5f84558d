"""What every function of the library returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from railbird.reading.skipped import Skipped

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """A table of rows, a summary of the whole, and the input rows that were left out."""

    # Names the modules of `report.views` and `report.charts` that present this kind of result.
    kind: ClassVar[str]

    table: pl.DataFrame
    summary: Mapping[str, Any]
    skipped: tuple[Skipped, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "summary", MappingProxyType(dict(self.summary)))

    def chart(self) -> "alt.VConcatChart":
        """The charts of the HTML report, for a notebook."""
        from railbird.report.notebook import chart

        return chart(self)

    def _repr_html_(self) -> str:
        from railbird.report.notebook import table

        return table(self)

    def __repr__(self) -> str:
        from railbird.report.terminal import render

        return render(self)
