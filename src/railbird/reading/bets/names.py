"""Names that differ only in case or spacing are one bettor, who has one code in every batch."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from railbird.numerics.arrays import Ints
from railbird.numerics.numbering import Numbering
from railbird.reading.cells.distinct import Cells, where

# Rows are counted this many at a time until every spelling has turned up, which shows the commonest.
_ROWS_COUNTED = 500_000


def name_key(name: pl.Expr) -> pl.Expr:
    """What two spellings of one name have in common.

    >>> pl.DataFrame({"name": ["Ann  Weiß", "ANN WEISS"]}).select(name_key(pl.col("name")))["name"].to_list()
    ['annweiss', 'annweiss']
    """
    lower = name.cast(pl.String).str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_all(r"[\s\x00\u200b\ufeff]", "").str.replace_all("ß", "ss", literal=True)


def name_keys(names: pl.Series) -> pl.Series:
    """The same, with the costly steps kept for the names that are not in plain letters."""
    if not names.str.contains("[^0-9a-z]").any():
        return names
    plain = names.str.to_lowercase().str.replace_all(" ", "", literal=True)
    foreign = names.str.contains("[^ -~]")
    return where(foreign, names, lambda some: some.to_frame().select(name_key(pl.first())).to_series(), plain)


@dataclass
class Roster:
    _spellings: Numbering = field(default_factory=Numbering)
    _keys: Numbering = field(default_factory=Numbering)
    # Each spelling with its code, and the rows counted with it.
    _texts: list[pl.Series] = field(default_factory=lambda: [pl.Series(dtype=pl.String)])
    _codes: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    _rows: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    # For each value of the latest edition of cells: the place of its spelling, or -1, and its code.
    _edition: object = None
    _by_value: NDArray[np.int32] = field(default_factory=lambda: np.zeros((2, 0), np.int32))

    def __len__(self) -> int:
        return len(self._keys)

    def codes(self, cells: Cells) -> pl.Series:
        """Each row's bettor, from coded cells of which none is blank."""
        assert cells.codes is not None
        counts = np.zeros(len(cells.values), np.int64)
        for start in range(0, len(cells.codes), _ROWS_COUNTED):
            np.add.at(counts, cells.codes.slice(start, _ROWS_COUNTED).to_numpy(), 1)
            if counts.all():
                break
        known = self._by_value if cells.edition and cells.edition is self._edition else self._by_value[:, :0]
        if known.shape[1] < len(counts):
            known = np.pad(known, ((0, 0), (0, len(counts) - known.shape[1])), constant_values=-1)
        self._edition, self._by_value, used = cells.edition, known, np.flatnonzero(counts)
        places, codes = known
        if len(new := used[places[used] < 0]):
            places[new] = self._places(cells.values if len(new) == len(counts) else cells.values.gather(new))
            codes[new] = self._codes[places[new]]
        np.add.at(self._rows, places[used], counts[used])
        if np.array_equal(codes[used], used):
            return cells.codes
        return pl.Series(codes.view(np.uint32).take(cells.codes.to_numpy()))

    def _places(self, spellings: pl.Series) -> Ints:
        """Each spelling's place, after making places for those that are new."""
        places, rows = self._spellings.add(spellings.hash().to_numpy())
        if len(rows):
            self._texts.append(new := spellings.gather(rows))
            codes, _ = self._keys.add(name_keys(new).hash().to_numpy())
            self._codes, self._rows = np.append(self._codes, codes), np.pad(self._rows, (0, len(new)))
        return places.astype(np.intp)

    def tally(self) -> pl.DataFrame:
        return pl.DataFrame({"spelling": pl.concat(self._texts), "code": self._codes, "rows": self._rows})


def commonest(tally: pl.DataFrame) -> pl.Series:
    """Each code's commonest spelling. A tie goes to one in mixed case."""
    spelling = pl.col("spelling")
    if tally["code"].n_unique() < tally.height:
        one_case = (spelling == spelling.str.to_lowercase()) | (spelling == spelling.str.to_uppercase())
        tally = tally.sort(-pl.col("rows"), one_case, spelling.str.len_chars(), spelling).unique(
            "code", keep="first"
        )
    return tally.sort("code")["spelling"].alias("bettor")
