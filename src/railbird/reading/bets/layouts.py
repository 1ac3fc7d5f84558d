"""The exports of platforms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from railbird.reading.data import load
from railbird.reading.tables.roles import Layout
from railbird.reading.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class Platform(Layout):
    # Result words, in lower case, that have a meaning of their own here.
    words: Mapping[str, str] = field(default_factory=dict)
    # What holds for lays unless the profits show otherwise.
    reading: Mapping[str, bool] = field(default_factory=dict)
    # One of the `STRUCTURES`, where the export does not give a bet as odds, a stake and a result.
    structure: str = ""
    per_dollar: int = 1
    # Why the export cannot be ranked at all, and what to do.
    refusal: Sequence[str] = ()


LAYOUTS = tuple(Platform(**layout) for layout in load("layouts")["layout"])
GENERIC = Platform(name="", signature="")


def platform_of(table: Table) -> Platform:
    layout = table.header.layout
    return layout if isinstance(layout, Platform) else GENERIC
