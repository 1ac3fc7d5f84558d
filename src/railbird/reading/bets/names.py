"""Bettors' names. Spellings that differ only in case or spacing are one person, with one code in every batch."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from railbird.reading.cells import Cells


def name_key(name: pl.Expr) -> pl.Expr:
    """What two spellings of one name have in common.

    >>> pl.DataFrame({"name": ["Ann  Weiß", "ANN WEISS"]}).select(name_key(pl.col("name")))["name"].to_list()
    ['annweiss', 'annweiss']
    """
    lower = name.cast(pl.String).str.normalize("NFKC").str.to_lowercase()
    return lower.str.replace_all(r"[\s\u200b\ufeff]", "").str.replace_all("ß", "ss", literal=True)


def _nobody() -> pl.DataFrame:
    return pl.DataFrame(schema={"spelling": pl.String, "key": pl.String, "code": pl.UInt32})


@dataclass
class Roster:
    spellings: pl.DataFrame = field(default_factory=_nobody)
    # The rows seen with each spelling.
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    size: int = 0

    def codes(self, cells: Cells) -> pl.Series:
        """Each row's bettor, from coded cells of which none is blank."""
        assert cells.codes is not None
        counts = np.zeros(len(cells.values), np.int64)
        np.add.at(counts, cells.codes.to_numpy(), 1)
        used = (
            pl.DataFrame({"spelling": cells.values, "rows": counts})
            .with_row_index("value")
            .filter(counts > 0)
        )
        self._admit(used.join(self.spellings, on="spelling", how="anti")["spelling"].unique())
        used = used.join(self.spellings.with_row_index("place"), on="spelling")
        self.rows = np.pad(self.rows, (0, self.spellings.height - len(self.rows)))
        np.add.at(self.rows, used["place"].to_numpy(), used["rows"].to_numpy())
        if used["value"].equals(used["code"]):
            return cells.codes
        return cells.spread(pl.zeros(len(counts), pl.UInt32, eager=True).scatter(used["value"], used["code"]))

    def _admit(self, spellings: pl.Series) -> None:
        if spellings.is_empty():
            return
        new = spellings.to_frame().with_columns(key=name_key(pl.col("spelling")))
        known = self.spellings.select("key", "code").unique("key")
        # Shorter first, so that ids keep their numerical order.
        keys = (
            new.select("key")
            .unique()
            .join(known, on="key", how="anti")
            .sort(pl.col("key").str.len_bytes(), "key")
        )
        codes = pl.concat([known, keys.with_row_index("code", self.size).select("key", "code")])
        self.spellings = pl.concat([self.spellings, new.join(codes, on="key")])
        self.size += keys.height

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
