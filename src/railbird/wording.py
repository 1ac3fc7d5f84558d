"""Text that mentions options. The command line, the page and the library each spell those in their own way.

>>> fix = Phrase("Add one, or {}.", Advice("column", "HEADING", role="odds"))
>>> print(fix)
Add one, or pass column={"odds": "HEADING"}.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self


class OptionName(NamedTuple):
    option: str


class Advice:
    """To give an option one of these values. `role` says which column, where the option is `column`."""

    def __init__(self, option: str, *values: object, role: str = "") -> None:
        self.option, self.values, self.role = option, values, role


class Phrase(str):
    """A sentence in the library's terms, which keeps its parts so that it can be said in others.

    The template is always our own text. Users' text goes among the parts.
    """

    template: str
    parts: tuple[object, ...]

    def __new__(cls, template: str, *parts: object) -> Self:
        phrase = super().__new__(cls, Wording().fill(template, parts))
        phrase.template, phrase.parts = template, parts
        return phrase

    def __getnewargs__(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.template, *self.parts


def advice_in(text: object) -> list[Advice]:
    """Every piece of advice that a text gives."""
    if isinstance(text, Phrase):
        return [advice for part in text.parts for advice in advice_in(part)]
    return [text] if isinstance(text, Advice) else []


def plain_data(text: object) -> Any:
    """A text as JSON can hold it, parts and all."""
    match text:
        case Phrase():
            return {"template": text.template, "parts": list(map(plain_data, text.parts))}
        case Advice() | OptionName():
            return vars(text) if isinstance(text, Advice) else text._asdict()
    return text


def from_plain_data(data: Any) -> Any:
    match data:
        case {"template": template, "parts": parts}:
            return Phrase(template, *map(from_plain_data, parts))
        case {"option": option, "values": values, "role": role}:
            return Advice(option, *values, role=role)
    return OptionName(data["option"]) if isinstance(data, dict) else data


class Wording:
    """The library's terms, in which an option is a keyword argument."""

    more_rows = ".table has them all."

    def name(self, option: str) -> str:
        return option

    def advice(self, advice: Advice) -> str:
        """An instruction that starts in lower case."""
        values = [f'"{each}"' if isinstance(each, str) else str(each) for each in advice.values]
        given = [f'{{"{advice.role}": {value}}}' if advice.role else value for value in values]
        return "pass " + (" or ".join(f"{advice.option}={value}" for value in given) or advice.option)

    def say(self, text: object) -> str:
        match text:
            case Phrase():
                return self.fill(text.template, text.parts)
            case OptionName():
                return self.name(text.option)
            case Advice():
                return self.advice(text)
        return str(text)

    def fill(self, template: str, parts: tuple[object, ...]) -> str:
        said = [self.say(part) for part in parts]
        for at, gap in enumerate(re.finditer(r"(^|\. )?\{}", template)):
            if gap[1] is not None and isinstance(parts[at], Advice):
                said[at] = said[at][0].upper() + said[at][1:]
        return template.format(*said)


_current: ContextVar[Wording] = ContextVar("wording")


def current_wording() -> Wording:
    """The terms of the front end that is running, in which results are presented."""
    return _current.get(Wording())


@contextmanager
def worded_by(wording: Wording) -> Iterator[None]:
    token = _current.set(wording)
    try:
        yield
    finally:
        _current.reset(token)
