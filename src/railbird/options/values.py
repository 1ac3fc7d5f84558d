"""The kinds of value that an option can take, each read from itself or from text."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar

from railbird.errors import bad_option

_DAY = 86_400
_SECONDS = {
    "s sec secs second seconds": 1,
    "min mins minute minutes": 60,
    "h hr hrs hour hours": 3_600,
    "d day days": _DAY,
    "w wk wks week weeks": 7 * _DAY,
    "mo month months": 365.25 / 12 * _DAY,
    "y yr yrs year years": 365.25 * _DAY,
}
_UNITS = {unit: seconds for units, seconds in _SECONDS.items() for unit in units.split()}


class Parser:
    """Takes any value, for the command to read."""

    # What stands for the value in a command's help.
    placeholder: ClassVar[str | None] = None

    def parse(self, value: Any, option: str) -> Any:
        return value

    def write(self, value: Any) -> str:
        return f"{value:,.15g}" if isinstance(value, int | float) else str(value)


@dataclass(frozen=True)
class Files(Parser):
    """Input: a path, or in Python a table. `holds` says what is in it, as `inspect` knows it."""

    placeholder = "FILE"
    holds: str
    many: bool = False


@dataclass(frozen=True)
class Number(Parser):
    placeholder = "NUMBER"
    holds: Callable[[Any], Any]
    rule: str

    def parse(self, value: Any, option: str) -> Any:
        try:
            number = self.read(value)
        except (TypeError, ValueError):
            number = math.nan
        if not (math.isfinite(number) and self.holds(number)):
            raise bad_option(option, value, f"must be {self.rule}.")
        return number

    def read(self, value: Any) -> float:
        return float(value)


class Share(Number):
    """A share, written as such or as a percentage.

    >>> ANY_SHARE.parse("55%", "probability"), ANY_SHARE.parse("0,55", "probability")
    (0.55, 0.55)
    """

    def read(self, value: Any) -> float:
        text = str(value).strip()
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)

    def write(self, value: Any) -> str:
        return f"{100 * value:g}%"


class Whole(Number):
    def __init__(self, least: int, most: int) -> None:
        super().__init__(
            lambda n: least <= n <= most and n % 1 == 0, f"a whole number from {least:,} to {most:,}"
        )

    def parse(self, value: Any, option: str) -> int:
        return int(super().parse(value, option))


class Choice(Parser):
    def __init__(self, choices: Iterable[str]) -> None:
        self.choices = {str(choice): choice for choice in choices}

    def parse(self, value: Any, option: str) -> Any:
        if (word := re.sub("[ -]", "_", str(value).lower())) not in self.choices:
            listed = ", ".join(each if each[0].isalpha() else f'"{each}"' for each in self.choices)
            raise bad_option(option, value, f"must be one of: {listed}.")
        return self.choices[word]


@dataclass(frozen=True)
class Switch(Parser):
    """Yes or no. It may have a flag for no, and on the page words for no and for yes."""

    opposite: str = ""
    words: tuple[str, str] = ("No", "Yes")

    def write(self, value: Any) -> str:
        return ""


class Names(Parser):
    """A list of names, which text sets apart with commas."""

    gap: ClassVar[str] = ","

    def parse(self, value: Any, option: str) -> tuple[str, ...]:
        given = [value] if isinstance(value, str) or not isinstance(value, Iterable) else value
        names = (
            name
            for each in given
            for name in (each.split(self.gap) if isinstance(each, str) else [str(each)])
        )
        return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


class Texts(Names):
    """The same, where semicolons set them apart."""

    gap = ";"


class Duration(Parser):
    """A positive length of time, which must carry its unit.

    >>> Duration().parse("1.5 hours", "half_life")
    datetime.timedelta(seconds=5400)
    """

    def parse(self, value: Any, option: str) -> timedelta:
        found = re.fullmatch(r"(\d{1,12}(?:[.,]\d+)?|\.\d+)\s*([a-z]+)", str(value).strip().lower())
        duration = value
        if found and found[2] in _UNITS:
            seconds = float(found[1].replace(",", ".")) * _UNITS[found[2]]
            duration = timedelta(seconds=min(seconds, timedelta.max.days * _DAY))
        if not isinstance(duration, timedelta) or duration <= timedelta(0):
            rule = "must be above 0 and carry a unit (s, min, h, d, w, mo or y), like 7d."
            raise bad_option(option, value, rule)
        return duration


class Encoding(Parser):
    def parse(self, value: Any, option: str) -> str:
        try:
            "".encode(value)
        except (LookupError, TypeError, ValueError):
            raise bad_option(
                option, value, "is not known.", "Give one such as cp932, big5 or cp1251."
            ) from None
        return codecs.lookup(value).name


class Headings(Parser):
    """Roles to headings, as a mapping or as a list such as ["odds=Price"]."""

    def parse(self, value: Any, option: str) -> Mapping[str, str]:
        if isinstance(value, Mapping):
            return value
        if not isinstance(value, list) or not all("=" in str(each) for each in value):
            raise bad_option(option, value, "must give a role and a heading, such as odds and Price.")
        return dict(each.split("=", 1) for each in value)


ANY_SHARE = Share(lambda share: 0 <= share <= 1, "from 0 to 1, like 0.55, or written like 55%")
MONEY = Number(lambda money: money >= 0, "an amount of money, 0 or more")
