"""Checks on the files that a command will write, made before any work is done."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from pathlib import Path

from railbird.errors import InputError


def check_destinations(arguments: Iterable[object]) -> None:
    """Refuse to write over an input, to write one file twice, or to write where it cannot be done.

    Commands take the files that they write as `Path` and those that they read as text.
    """
    values = list(_flattened(arguments))
    destinations = [value for value in values if isinstance(value, Path)]
    if not destinations:
        return
    from railbird.report.exports import check_destination

    taken = {Path(value).resolve() for value in values if isinstance(value, str)}
    for path in destinations:
        check_destination(path)
        if path.resolve() in taken:
            raise InputError(
                f'"{path}" is already an input or an output of this command. Choose another name.'
            )
        taken.add(path.resolve())


def _flattened(values: Iterable[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from _flattened(value)
        elif is_dataclass(value):
            yield from _flattened(vars(value).values())
        else:
            yield value
