"""One set of reading options for two kinds of file, such as a card and its history."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from railbird.errors import InputError
from railbird.reading.options import ReadOptions, check_options
from railbird.reading.tables.table import Role


def split_options(
    options: ReadOptions, first: Sequence[Role], second: Sequence[Role], name: str
) -> tuple[ReadOptions, ReadOptions]:
    """The options of each file.

    `sheet` is the first's. So is each `column`, unless only the second has its role, or it begins with the
    second's `name`, as in "history.date".
    """
    check_options(options)
    named, prefix = options.get("column") or {}, f"{name}."
    own = {field.role for field in second} - {field.role for field in first}
    firsts = {role: each for role, each in named.items() if role not in own and not role.startswith(prefix)}
    seconds = {role.removeprefix(prefix): each for role, each in named.items() if role not in firsts}
    return options | {"column": firsts}, options | {"column": seconds, "sheet": None}


@contextmanager
def naming_columns_of(name: str) -> Iterator[None]:
    """Make advice fit the second file, which --column reaches by a prefix and --sheet does not reach."""
    try:
        yield
    except InputError as error:
        advice = re.sub(r"--column (?=\w+=)", f"--column {name}.", str(error))
        error.args = (
            advice.replace("Choose one with --sheet", "Save the one that you mean as a file of its own"),
        )
        raise
