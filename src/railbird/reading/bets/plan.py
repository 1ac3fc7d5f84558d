"""How one file is read. The plan is made once, and then holds for every batch and every Spark bucket."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import polars as pl

from railbird.options.groups import AS_FOUND
from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.words import Status
from railbird.reading.cells.distinct import Lexicon
from railbird.reading.tables.headings import Header
from railbird.reading.tables.table import Table

FORMATS = ("odds_format", "date_order", "decimal_mark")


@dataclass(frozen=True, kw_only=True)
class ReadPlan:
    """Two plans are equal if they read a file alike."""

    header: Header = field(compare=False)
    positions: Mapping[str, int]
    formats: Mapping[str, Mapping[str, str]]
    # Results, in lower case, that have a meaning of their own in this file.
    words: Mapping[str, Status]
    conventions: Conventions
    # For a file of fills: each market's `winner`, or what its `first` outcome paid as `value`.
    resolutions: pl.DataFrame | None = field(default=None, compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    # Whether the file leaves a doubt under which no verdict can be given.
    doubtful: bool = False

    def table(self, rows: pl.DataFrame, lexicons: Mapping[str, Lexicon] | None = None) -> Table:
        formats = defaultdict(dict, {role: dict(each) for role, each in self.formats.items()})
        return Table(
            header=self.header,
            fields=FIELDS,
            options=AS_FOUND,
            rows=rows,
            formats=formats,
            lexicons=lexicons or {},
        ).holding(rows)

    def __str__(self) -> str:
        """The plan as a layout, in TOML."""
        headings = {role: self.header.headings[at] for role, at in self.positions.items() if role[0] != "+"}
        formats = {
            role: {key: each[key] for key in FORMATS if key in each} for role, each in self.formats.items()
        }
        usual = asdict(Conventions(dated=self.conventions.dated))
        tables: dict[str, Mapping[str, object]] = {
            "columns": headings,
            "words": {word: status.name.lower() for word, status in self.words.items()},
            "reading": {key: value for key, value in asdict(self.conventions).items() if value != usual[key]},
            **{f"formats.{role}": each for role, each in formats.items() if each and role[0] != "+"},
        }
        sections = ("\n".join(_lines(name, table)) for name, table in tables.items())
        return "\n\n".join(["only_these_columns = true", *sections]) + "\n"


def _lines(name: str, table: Mapping[str, object]) -> Iterator[str]:
    yield f"[{name}]"
    for key, value in table.items():
        spelt = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
        yield f"{spelt} = {json.dumps(value, ensure_ascii=False)}"


class Batch(NamedTuple):
    """Rows as a plan reads them."""

    entries: pl.DataFrame
    plan: ReadPlan
    table: Table
