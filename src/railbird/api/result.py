"""What every function of the library returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

import polars as pl

from railbird.reading.skipped import Skipped

if TYPE_CHECKING:
    import altair as alt

T = TypeVar("T")
Summary = TypeVar("Summary", bound=Mapping[str, object], covariant=True)


class Later(NamedTuple):
    """A figure of a summary that takes as long as the answer itself, and is worked out when it is read."""

    work: Callable[[], object]


def later(work: Callable[[], T]) -> T:
    return cast(T, Later(work))


class ReadOnly(Mapping[str, Any]):
    """A mapping that cannot be changed, and that pickles."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Any:
        if isinstance(item := self._items[key], Later):
            item = self._items[key] = item.work()
        return item

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(Generic[Summary]):
    """A table of rows, a summary of the whole, and the input rows that were left out."""

    # Names the modules of `report.views` and `report.charts` that present this kind of result.
    kind: ClassVar[str]

    table: pl.DataFrame
    summary: Summary
    skipped: tuple[Skipped, ...] = ()
    # The files and settings behind it, by their labels, which a front end adds for its reports.
    settings: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "summary", ReadOnly(self.summary))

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


AnyResult = Result[Mapping[str, object]]
