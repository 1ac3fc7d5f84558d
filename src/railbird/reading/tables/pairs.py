"""One set of reading options for two kinds of file, such as a card and its history."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.tables.roles import Role
from railbird.wording import Phrase, advice_in


def split_options(
    options: Reading, first: Sequence[Role], second: Sequence[Role], name: str
) -> tuple[Reading, Reading]:
    """The options of each file.

    `sheet` is the first's. So is each `column`, unless only the second has its role, or it begins with the
    second's `name`, as in "history.date".
    """
    named, prefix, shared = options.column, f"{name}.", Reading.of(options)
    own = {field.role for field in second} - {field.role for field in first}
    firsts = {role: each for role, each in named.items() if role not in own and not role.startswith(prefix)}
    seconds = {role.removeprefix(prefix): each for role, each in named.items() if role not in firsts}
    return replace(shared, column=firsts), replace(shared, column=seconds, sheet=None)


@contextmanager
def naming_columns_of(name: str) -> Iterator[None]:
    """Make advice fit the second file, which `column` reaches by a prefix and `sheet` does not reach."""
    try:
        yield
    except InputError as error:
        for advice in advice_in(error.fix):
            advice.role = advice.role and f"{name}.{advice.role}"
            alone = "Save the one that you mean as a file of its own."
            error.fix = alone if advice.option == "sheet" else Phrase("{}", error.fix)
        raise
