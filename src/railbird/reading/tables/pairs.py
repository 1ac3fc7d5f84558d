"""One set of reading options for several kinds of file, such as a card and its history."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.tables.roles import Role
from railbird.wording import Phrase, advice_in


class SharedSheet(str):
    """A sheet that was named for the first file. Another uses it only if it has a fitting one so named."""


def split_options(
    options: Reading, first: Sequence[Role], others: Mapping[str, Sequence[Role]]
) -> list[Reading]:
    """The options of the first kind of file, and then of each other.

    A `column` is the first's, unless only another has its role, or it begins with that one's name, as in
    "history.date". Sheets are named likewise, as in "Card,history.Results".
    """
    shared, names, ours = Reading.of(options), "|".join(others), {field.role for field in first}
    given = re.split(rf"(?:^|,)\s*({names})\.", "" if options.sheet is None else str(options.sheet))
    sheet, sheets = given[0] or None, dict(zip(given[1::2], given[2::2], strict=True))
    columns, split = dict(options.column), []
    for name, fields in others.items():
        own = {field.role for field in fields} - ours
        roles = [role for role in columns if role in own or role.startswith(f"{name}.")]
        column = {role.removeprefix(f"{name}."): columns.pop(role) for role in roles}
        split.append(replace(shared, column=column, sheet=sheets.get(name) or (sheet and SharedSheet(sheet))))
    return [replace(shared, column=columns, sheet=sheet), *split]


@contextmanager
def naming_columns_of(name: str) -> Iterator[None]:
    """Make advice fit another file than the first, which options reach by a prefix."""
    try:
        yield
    except InputError as error:
        for advice in advice_in(error.fix):
            advice.role = advice.role and f"{name}.{advice.role}"
            if advice.option == "sheet":
                advice.values = tuple(f"{name}.{value}" for value in advice.values)
            error.fix = Phrase("{}", error.fix)
        raise
