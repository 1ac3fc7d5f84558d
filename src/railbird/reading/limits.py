"""How much input is taken. Each limit is far above real use, and is refused as soon as it is passed."""

from railbird.errors import InputError

MEGABYTE = 2**20
GIGABYTE = 2**30

COLUMNS = 2_000
CELL_LENGTH = 100_000
# The header is looked for, and columns are told apart, in this many rows.
HEAD_ROWS = 200
# CSV and Parquet are read in batches. Workbooks, JSON and UTF-16 text must be held whole.
STREAMED_BYTES = 256 * GIGABYTE
WHOLE_BYTES = GIGABYTE
JSON_BYTES = 256 * MEGABYTE
WORKBOOK_CELLS = 100_000_000
# Tables compress 5 to 30 times. Past the allowance, a higher ratio marks a file that is not one.
UNPACKED_RATIO = 200
UNPACKED_ALLOWANCE = 256 * MEGABYTE
# Cards, slates and results are held whole. Bet histories have no limit on rows.
TABLE_ROWS = 50_000_000
# Further rows that are left out are counted, but not listed.
LISTED_ROWS = 100_000


def too_large(
    what: str, limit: int, unit: str, fix: str, *, file: str, line: int | None = None
) -> InputError:
    """The refusal for input past a limit.

    >>> print(too_large("the table", 2000, "columns", "Remove some.", file="wide.csv"))
    wide.csv: the table is past the limit of 2,000 columns. Remove some.
    """
    return InputError(f"{what} is past the limit of {limit:,} {unit}.", fix, file=file, line=line)
