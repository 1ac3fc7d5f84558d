"""What a caller may say about a file where the file cannot speak for itself."""

from collections.abc import Mapping
from typing import Literal, TypedDict, get_args

from railbird.errors import InputError
from railbird.odds.spellings import OddsFormat

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]


class ReadOptions(TypedDict, total=False):
    # Roles to headings, as in {"odds": "Price"}. An empty heading leaves the role without a column.
    column: Mapping[str, str] | None
    sheet: str | None
    odds_format: OddsFormat | None
    date_order: DateOrder | None
    decimal_mark: DecimalMark | None


_CHOICES = {"odds_format": OddsFormat, "date_order": DateOrder, "decimal_mark": DecimalMark}


def check_options(options: ReadOptions) -> None:
    """Refuse a misspelt option, which `**reading` would otherwise swallow."""
    for name, value in options.items():
        if name not in ReadOptions.__annotations__:
            raise InputError(f'there is no option "{name}". Check its spelling.')
        if name in _CHOICES and value not in (None, *get_args(_CHOICES[name])):
            choices = " or ".join(f'"{choice}"' for choice in get_args(_CHOICES[name]))
            raise InputError(f'{name} "{value}" must be {choices}.')
    if not isinstance(options.get("column") or {}, Mapping):
        raise InputError('column must map roles to headings, as in column={"odds": "Price"}.')
