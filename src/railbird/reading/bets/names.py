"""Names that differ only in case or spacing are one bettor, who has one code in every batch."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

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
    return names.to_frame().select(name_key(pl.first())).to_series()


def _numbered(texts: pl.Series, known: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each text's place among the known ones, and the new ones that join them in order of appearance."""
    places = _places_in(texts, known, 0)
    unknown = places.is_null()
    new = texts.filter(unknown)
    if new.hash().n_unique() < len(new):
        new = new.unique(maintain_order=True)
    if len(new) == len(texts):
        return pl.int_range(len(known), len(known) + len(new), dtype=pl.UInt32, eager=True), new
    return where(unknown, texts, lambda rest: _places_in(rest, new, len(known)), places), new


def _places_in(texts: pl.Series, listed: pl.Series, first: int) -> pl.Series:
    places = listed.to_frame("text").with_row_index("place", first)
    return texts.to_frame("text").join(places, on="text", how="left", maintain_order="left")["place"]


def _nobody() -> pl.DataFrame:
    return pl.DataFrame(schema={"spelling": pl.String, "code": pl.UInt32})


@dataclass
class Roster:
    spellings: pl.DataFrame = field(default_factory=_nobody)
    # The rows counted with each spelling.
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    # The `name_key` of each code.
    keys: pl.Series = field(default_factory=lambda: pl.Series(dtype=pl.String))

    def codes(self, cells: Cells) -> pl.Series:
        """Each row's bettor, from coded cells of which none is blank."""
        assert cells.codes is not None
        counts = np.zeros(len(cells.values), np.int64)
        for start in range(0, len(cells.codes), _ROWS_COUNTED):
            np.add.at(counts, cells.codes.slice(start, _ROWS_COUNTED).to_numpy(), 1)
            if counts.all():
                break
        used = (
            pl.DataFrame({"spelling": cells.values, "rows": counts})
            .with_row_index("value")
            .filter(counts > 0)
        )
        places = self._places(used["spelling"])
        self.rows = np.pad(self.rows, (0, self.spellings.height - len(self.rows)))
        np.add.at(self.rows, places.to_numpy(), used["rows"].to_numpy())
        codes = self.spellings["code"].gather(places)
        if codes.equals(used["value"]):
            return cells.codes
        return cells.spread(pl.zeros(len(counts), pl.UInt32, eager=True).scatter(used["value"], codes))

    def _places(self, spellings: pl.Series) -> pl.Series:
        """Each spelling's row, after adding rows for those that are new."""
        places, new = _numbered(spellings, self.spellings["spelling"])
        if not new.is_empty():
            codes, keys = _numbered(where(new.str.contains("[^0-9a-z]"), new, name_keys, new), self.keys)
            self.keys = pl.concat([self.keys, keys])
            self.spellings = pl.concat([self.spellings, pl.DataFrame({"spelling": new, "code": codes})])
        return places

    def tally(self) -> pl.DataFrame:
        return self.spellings.with_columns(rows=self.rows)


def commonest(tally: pl.DataFrame) -> pl.Series:
    """Each code's commonest spelling. A tie goes to one in mixed case."""
    spelling = pl.col("spelling")
    if tally["code"].n_unique() < tally.height:
        one_case = (spelling == spelling.str.to_lowercase()) | (spelling == spelling.str.to_uppercase())
        tally = tally.sort(-pl.col("rows"), one_case, spelling.str.len_chars(), spelling).unique(
            "code", keep="first"
        )
    return tally.sort("code")["spelling"].alias("bettor")
