"""The rows from which a file's plan is made. Neither their order nor the batches decide which they are."""

from dataclasses import dataclass, field, replace

import polars as pl

from railbird.numerics.numbering import row_hashes
from railbird.reading.formats.grid import LINE
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import ColumnSample

ROWS = 10_000
# Up to this many times as many rows are sooner read whole, and once, than sampled and then read.
SHORT = 4
# A column's role is judged by about this many of its cells.
CELLS = 200
_DECIDING = ("odds", "result", "wins", "stake", "profit", "returns", "side", "bet_type", "date")
_HASH, _COPIES, _TOP = "hash", "copies", 2**64 - 1


@dataclass(frozen=True)
class Sample:
    """A short file whole. Of a long one, the rows whose hashes are lowest, and how often each occurs."""

    # The first rows, in order, for what only neighbours can show.
    opening: pl.DataFrame = field(default_factory=pl.DataFrame)
    lowest: pl.DataFrame | None = None

    def with_rows(self, rows: pl.DataFrame, header: Header) -> "Sample":
        both = pl.concat([self.opening, rows]) if self.lowest is None and self.opening.width else rows
        if self.lowest is None and len(both) <= SHORT * ROWS:
            return Sample(both)
        opening = both.head(ROWS) if self.lowest is None else self.opening
        # Names play no part, so what a horse is called cannot change the sample.
        keys = [str(header.positions[role]) for role in _DECIDING if role in header.positions] or ["0"]
        hashed = pl.DataFrame({_HASH: row_hashes([both[key] for key in keys])}).with_row_index("row")
        most = _TOP if self.lowest is None or len(self.lowest) < ROWS else self.lowest[_HASH].sort()[-1]
        # Few rows are grouped, unless that leaves too few that are distinct.
        for bound in (min(2 * ROWS * _TOP // max(len(both), 1), most), most):
            low = hashed.filter(pl.col(_HASH) <= bound).group_by(_HASH).agg(pl.min("row"), copies=pl.len())
            if len(low) >= ROWS or bound == most:
                break
        low = low.bottom_k(ROWS, by=_HASH)
        new = Sample(opening, both[low["row"]].hstack(low.drop("row")))
        return new if self.lowest is None else self.joined(new, header)

    def joined(self, other: "Sample", header: Header) -> "Sample":
        """The sample of both parts of a file."""
        if other.lowest is None:
            return self.with_rows(other.opening, header) if other.opening.width else self
        if self.lowest is None:
            return other.joined(self, header)
        both = pl.concat([self.lowest, other.lowest]).with_columns(pl.sum(_COPIES).over(_HASH))
        return replace(self, lowest=both.filter(pl.col(_HASH).is_first_distinct()).bottom_k(ROWS, by=_HASH))

    def rows(self) -> pl.DataFrame:
        """Each distinct row at least once, and otherwise in proportion."""
        if self.lowest is None:
            return self.opening
        rows = self.lowest.sort(LINE)
        times = (pl.col(_COPIES) * (ROWS / pl.sum(_COPIES)).clip(upper_bound=1)).ceil().cast(pl.UInt32)
        places = rows.select(pl.int_range(pl.len()).repeat_by(times).explode()).to_series()
        return rows.drop(_HASH, _COPIES)[places]


def resampled(header: Header, rows: pl.DataFrame) -> Header:
    """The header with cells from all of these rows, the commonest first."""
    if len(rows) < len(header.grid.head):
        return header

    plain = [
        name
        for name, kind in rows.schema.items()
        if name.isdigit() and not (kind.is_nested() or kind in (pl.Object, pl.Binary))
    ]
    counts = [
        rows.lazy()
        .group_by(cell=pl.col(name).cast(pl.String))
        .len()
        .drop_nulls()
        .top_k(CELLS, by=["len", "cell"])
        .sort("len", "cell", descending=True)
        for name in plain
    ]
    commonest = dict(zip(plain, pl.collect_all(counts, engine="in-memory"), strict=True))

    def column(at: int, heading: str) -> ColumnSample:
        if str(at) not in commonest:
            return header.columns[at]
        filled = [
            (cell.strip(), count)
            for cell, count in commonest[str(at)].rows()
            if cell.strip() not in ("", heading)
        ]
        total = sum(count for _, count in filled)
        return ColumnSample(
            heading, [cell for cell, count in filled for _ in range(min(count, count * CELLS // total + 1))]
        )

    return replace(header, columns=tuple(column(at, heading) for at, heading in enumerate(header.headings)))
