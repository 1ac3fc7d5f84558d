"""The rows that were left out, grouped by reason."""

import re
from collections import defaultdict
from collections.abc import Sequence

from railbird.reading.skipped import Skipped

# So many reasons are given, and of each so many lines are named.
REASONS, NAMED = 4, 3
# What tells apart rows that have one reason: a cell, a date, or the runner that the reason starts with.
_PARTICULARS = re.compile(
    r'"[^"]*"|\d{4}-\d\d-\d\d|^.+?(?= (?:is a non-runner|is already listed|has a place))'
)


def by_reason(skipped: Sequence[Skipped]) -> list[str]:
    """A line for each of the commonest reasons, with the first row's own words, and one for the rest.

    >>> rows = [Skipped(file="a.csv", line=n, reason=f'odds "{n}x" is no price.') for n in range(2, 7)]
    >>> by_reason(rows)
    ['a.csv, line 2: odds "2x" is no price. Likewise line 3, line 4 and 2 more.']
    """
    groups = defaultdict[str, list[Skipped]](list)
    for row in skipped:
        groups[_PARTICULARS.sub("", row["reason"])].append(row)
    ordered = sorted(groups.values(), key=len, reverse=True)
    rest = sum(map(len, ordered[REASONS:]))
    return [*map(_described, ordered[:REASONS]), *[f"And {rest:,} more, for other reasons."] * bool(rest)]


def _described(rows: Sequence[Skipped]) -> str:
    first = rows[0]
    said = f"{first['file']}, line {first['line']}: {first['reason']}"
    others = [
        f"{row['file']} " * (row["file"] != first["file"]) + f"line {row['line']}" for row in rows[1:NAMED]
    ]
    others += [f"{len(rows) - NAMED:,} more"] * (len(rows) > NAMED)
    listed = " and ".join(filter(None, [", ".join(others[:-1]), *others[-1:]]))
    return f"{said.removesuffix('.')}. Likewise {listed}." if others else said
