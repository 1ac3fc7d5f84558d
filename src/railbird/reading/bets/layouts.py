"""The layouts of platforms' exports, and of a user's own sheet."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from railbird.errors import InputError, bad_option
from railbird.options.groups import Reading
from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.words import Status
from railbird.reading.data import load
from railbird.reading.formats.delimited import utf8
from railbird.reading.formats.sources import File, Source, parts_of
from railbird.reading.tables.roles import Layout


@dataclass(frozen=True, kw_only=True)
class Platform(Layout):
    # Result words, in lower case, with a meaning of their own here. Then `Conventions`, and each role's
    # formats.
    words: Mapping[str, str] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    formats: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Whether all the lists of one answer are one history.
    pooled: bool = False
    # Why the export cannot be ranked at all, and what to do.
    refusal: Sequence[str] = ()


LAYOUTS = tuple(Platform(**layout) for layout in load("layouts")["layout"])
GENERIC = Platform(name="", signature="")


def read_layout(source: Source) -> Platform:
    """A layout that `inspect` saved, or that was written like one. It serves whatever the headings."""
    file = parts_of(source)[0]
    if not isinstance(file, File):
        raise bad_option("layout", None, "must be the path of a file.")
    try:
        given: dict[str, Any] = {
            "name": file.name,
            "signature": "",
            **tomllib.loads(utf8(file.whole(), file).decode()),
        }
        if given.pop("only_these_columns", False):
            given["columns"] = {each.role: "" for each in FIELDS} | given["columns"]
        layout = Platform(**given)
        Conventions(**layout.reading).check()
        for formats in layout.formats.values():
            Reading(**formats)
        if not all(name.upper() in Status.__members__ for name in layout.words.values()):
            raise ValueError(f"a word must mean one of: {', '.join(Status.__members__).lower()}")
        return replace(layout, columns={role: heading.strip() for role, heading in layout.columns.items()})
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        raise InputError(
            f"this is not a layout ({error}).", "Save one with inspect.", file=file.name
        ) from None
