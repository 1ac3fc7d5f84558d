"""The files that a command names, checked before any work is done."""

import glob
import os
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from railbird.cli.deliver import Output
from railbird.errors import InputError


def expanded(names: list[str]) -> list[str]:
    """Patterns as other systems' shells pass them on, since Windows leaves *.csv to the program."""
    if sys.platform != "win32":
        return names
    return [each for name in names for each in sorted(glob.glob(name)) or [name]]  # noqa: PTH207


def check_destinations(out: Output, inputs: Iterable[str | list[str] | None]) -> None:
    """Refuse to write over an input, to write one file twice, or to write where it cannot be done."""
    destinations = [Path(file) for file in out.files() if file is not None]
    if not destinations and not (printed := _identity(1)):
        return

    from railbird.report.exports import check_destination

    taken = set(_read(name for each in inputs for name in ([each] if isinstance(each, str) else each or [])))
    if not destinations and printed in taken:
        raise InputError("the output is redirected to an input.", "Choose another name.")
    for path in destinations:
        check_destination(path)
        # Some file systems ignore letter case.
        if (identity := _identity(path) or str(path.resolve()).casefold()) in taken:
            raise InputError(
                f'"{path}" is already an input or an output of this command.', "Choose another name."
            )
        taken.add(identity)


def _read(names: Iterable[str]) -> Iterator[Hashable]:
    from railbird.reading.formats.sources import paths_of

    for name in names:
        # Text that cannot be a path is refused when it is read.
        with suppress(OSError, ValueError):
            yield from [_identity(0)] if name == "-" else map(_identity, paths_of(name))


def _identity(file: Path | int) -> Hashable:
    """What makes a file on disk the same file, by whatever name, link or descriptor it is reached."""
    with suppress(OSError):
        if stat.S_ISREG((found := os.stat(file)).st_mode):  # noqa: PTH116
            return found.st_dev, found.st_ino
    return None
