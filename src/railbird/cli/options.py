"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter
from cyclopts.validators import Number

from railbird.errors import InputError

# Paths stay text, so that "-" can stand for standard input.
File = Annotated[str, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group=Group("Output", sort_key=9))
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Literal["table", "json", "csv"] = "table"
    """Print a table for a person, or data."""
    output: Annotated[Path | None, Parameter(alias="-o")] = None
    """Write a .csv, .json, .parquet, .xlsx or .html file."""
    top: Annotated[int, Parameter(validator=Number(gte=1))] = 40
    """Rows to show of a long table. Data has them all."""


@Parameter(name="*", group=Group("Reading files", sort_key=8))
@dataclass(frozen=True, kw_only=True)
class Reading:
    column: list[str] | None = None
    """Name a column that was not recognised, as in odds=Price. May be repeated."""
    sheet: str | None = None
    """The sheet of a workbook."""
    odds_format: Literal["decimal", "fractional", "american", "cents"] | None = None
    """How prices are written, where that is ambiguous."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, where that is ambiguous."""
    decimal_mark: Literal[".", ","] | None = None
    """The decimal mark, where that is ambiguous."""

    def keywords(self) -> dict[str, Any]:
        """These options as the library's keyword arguments."""
        pairs = [named.partition("=") for named in self.column or []]
        for role, equals, _ in pairs:
            if not equals:
                raise InputError(f'--column "{role}" needs a role and a heading, as in --column odds=Price.')
        return given(**vars(self) | {"column": {role: heading for role, _, heading in pairs} or None})


DEFAULT_OUTPUT = Output()
DEFAULT_READING = Reading()


def given(**options: Any) -> dict[str, Any]:
    """The options that were typed. The rest are left to the library, which owns every default."""
    return {name: value for name, value in options.items() if value is not None}
