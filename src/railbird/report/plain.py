"""Users' text, made safe to print."""

import re

# Control characters move the cursor or recolour the screen, and direction marks reorder a row.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""The text with every character that a terminal would obey spelled out instead.

    >>> print(printable("Bjørn\x1b[2J"))
    Bjørn\x1b[2J
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
