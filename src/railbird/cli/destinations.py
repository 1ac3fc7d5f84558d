"""Checks on the files that a command will write, made before any work is done."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from railbird.cli.deliver import Output
from railbird.errors import InputError


def check_destinations(out: Output, inputs: Iterable[str | list[str] | None]) -> None:
    """Refuse to write over an input, to write one file twice, or to write where it cannot be done."""
    destinations = [Path(file) for file in out.files() if file is not None]
    if not destinations:
        return

    from railbird.reading.formats.sources import paths_of
    from railbird.report.exports import check_destination

    taken: set[Path] = set()
    for name in (name for each in inputs for name in ([each] if isinstance(each, str) else each or [])):
        # Text that cannot be a path is refused when it is read.
        with suppress(OSError, ValueError):
            taken.update(path.resolve() for path in paths_of(name))
    for path in destinations:
        check_destination(path)
        if path.resolve() in taken:
            raise InputError(
                f'"{path}" is already an input or an output of this command.', "Choose another name."
            )
        taken.add(path.resolve())
