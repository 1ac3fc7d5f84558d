"""Checks on the files that a command will write, made before any work is done."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from railbird.cli.options import Output
from railbird.errors import InputError


def check_destinations(arguments: Iterable[object]) -> None:
    """Refuse to write over an input, to write one file twice, or to write where it cannot be done.

    Commands take the files that they write as `Path` and those that they read as text.
    """
    values = list(_flattened(arguments))
    destinations = [value for value in values if isinstance(value, Path)]
    if not destinations:
        return
    from railbird.reading.formats.sources import paths_of
    from railbird.report.exports import check_destination

    taken: set[Path] = set()
    for value in values:
        # Text that cannot be a path is some other option, or is refused when it is read.
        with suppress(OSError, ValueError):
            taken.update(path.resolve() for path in (paths_of(value) if isinstance(value, str) else ()))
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
        elif isinstance(value, Output):
            yield value.output
        else:
            yield value
