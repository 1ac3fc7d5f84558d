"""What a result says to a person, apart from the medium: terminal, page and workbook all draw a `View`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from importlib import import_module
from typing import Any

import polars as pl

from railbird.api.result import AnyResult
from railbird.wording import current_wording


class Style(Enum):
    """How a value is written."""

    TEXT = auto()
    COUNT = auto()  # 1,204 or 6.5
    NUMBER = auto()  # 0.254
    SIGNED = auto()  # +0.254
    FINE = auto()  # +0.0025
    ODDS = auto()  # 3.50
    MONEY = auto()  # 1,204.50
    PROFIT = auto()  # +1,204.50
    PERCENT = auto()  # 55.0%
    CHANCE = auto()  # 0.0125%
    RETURN = auto()  # +5.0%


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    style: Style = Style.TEXT
    # Where the width runs out, optional columns are dropped from the right.
    optional: bool = False


@dataclass(frozen=True)
class Tabular:
    """A table. A medium with too little room shows the first rows and says so."""

    title: str
    rows: pl.DataFrame
    columns: tuple[Column, ...]
    # A last row that stays in sight.
    total: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Facts:
    """Labelled values, already written out."""

    title: str
    items: tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class View:
    title: str
    # What the result means, in a plain sentence or two. Every medium opens with it.
    answer: str
    # What stands behind the answer, and cautions about it.
    sections: tuple[Tabular | Facts, ...]
    notes: tuple[str, ...] = ()
    # Further tables and notes, which a terminal shows only if it is asked to.
    details: tuple[Tabular | Facts, ...] = ()
    asides: tuple[str, ...] = ()
    # The settings and premises behind it, shown in reports.
    assumptions: tuple[str, ...] = ()


def view_of(result: AnyResult) -> View:
    """The view from `report.views.<kind>.view`, in the terms of the front end that is running."""
    view: View = import_module(f"railbird.report.views.{result.kind}").view(result)
    say = current_wording().say
    notes, asides = (tuple(map(say, each)) for each in (view.notes, view.asides))
    return replace(view, answer=say(view.answer), notes=notes, asides=asides)
