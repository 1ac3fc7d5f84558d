"""`railbird inspect`."""

from typing import Literal

import railbird
from railbird.cli.deliver import deliver
from railbird.cli.options import DEFAULT_OUTPUT, DEFAULT_READING, File, Output, Reading, given


def inspect(
    file: File,
    /,
    *,
    kind: Literal["bets", "card", "results", "slate"] | None = None,
    reading: Reading = DEFAULT_READING,
    out: Output = DEFAULT_OUTPUT,
) -> None:
    """Show how a file is understood, and which rows are left out.

    Example: railbird inspect bets.csv --column odds=Price

    Parameters
    ----------
    file
        The file to look at, or - for standard input.
    kind
        What the file holds. The default is bets.
    """
    deliver(railbird.inspect_file(file, **given(kind=kind), **reading.keywords()), out)
