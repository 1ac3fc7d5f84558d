"""A column as its distinct values, so that each is parsed once however often it occurs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from railbird.numerics.numbering import Numbering
from railbird.wording import Advice

# What people and programs write for "nothing here". A name is blank only if it is empty.
_NOTHING = ["", "-", "--", "---", "–", "—", "n/a", "na", "#n/a", "nan", "<na>", "nat", "null", "none", "\\n"]
# A few rows are read as they are, and it takes many to repay a search for small whole numbers.
_FEW, _MANY = 400, 1_000
# So many rows show whether a column repeats itself.
_PROBE = 20_000
_ONE = {
    each: pl.Series("", [each], pl.Float64 if each is None else pl.Boolean) for each in (True, False, None)
}
_MOST_NAMES, _MOST_VALUES = 5_000_000, 30_000


class DoubtError(Exception):
    """A column can be read in two ways. The table turns this into a refusal at the first doubtful cell."""

    def __init__(self, doubtful: pl.Series, problem: str, advice: Advice) -> None:
        self.doubtful, self.problem, self.advice = doubtful, problem, advice


def repeated(value: bool | None, rows: int) -> pl.Series:
    """A column of one flag, or of no numbers, at a tenth of the fixed cost of `pl.repeat`."""
    return _ONE[value].new_from_index(0, rows)


def extremes(numbers: pl.Series) -> tuple[Any, ...] | None:
    """The least and the greatest, or None if there are no numbers."""
    return (numbers.min(), numbers.max()) if numbers.count() else None


def tidy_text(text: pl.Series) -> pl.Series:
    """Text without padding or the marks that keep a spreadsheet from evaluating it, and null if empty.

    >>> tidy_text(pl.Series([" Zoë ", "'=1+1", '="007"', "'Tis True", " "])).to_list()
    ['Zoë', '=1+1', '007', "'Tis True", None]
    """
    return where(text.str.contains("[^ -~]|^[ '=]| $|^$"), text, _tidy, text)


def _tidy(text: pl.Series) -> pl.Series:
    bare = pl.first().str.strip_chars(" \t\r\n\xa0\u202f\u2009\u3000\u200b\u200e\u200f\ufeff")
    bare = bare.str.replace(r"""(?s)^(?:'([=+@\t\r-].*)|="(.*)")$""", "${1}${2}")
    return text.to_frame().select(bare.str.normalize("NFC").replace("", None)).to_series()


def where(
    mask: pl.Series, values: pl.Series, parse: Callable[[pl.Series], pl.Series], into: pl.Series
) -> pl.Series:
    """`into`, with the values under the mask parsed, so that costly spellings are tried only there."""
    return into.clone().scatter(mask.arg_true(), parse(values.filter(mask))) if mask.any() else into


def _digits(numbers: pl.Series, highest: int) -> float:
    """How many digits these whole numbers have in all."""
    return numbers.count() + sum((numbers >= 10**power).sum() for power in range(1, len(str(highest))))


def _seldom_repeats(text: pl.Series) -> bool:
    return len(text) < _FEW or text.hash().n_unique() > 0.75 * len(text)


@dataclass(frozen=True)
class Cells:
    values: pl.Series
    # Each row's place among the values. Without codes there is a value for each row.
    codes: pl.Series | None = None
    # Cells of one `edition` have the same values in the same places, and perhaps more at the end.
    edition: object = None
    _matches: dict[str, pl.Series | None] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, column: pl.Series, lexicon: "Lexicon | None" = None) -> "Cells":
        """Text is tidied, and coded unless it seldom repeats. Numbers and dates stay as they are."""
        if column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Boolean:
            return cls(column)
        if (
            column.dtype == pl.String
            and not (lexicon and lexicon.in_use)
            and _seldom_repeats(column.head(_PROBE))
        ):
            return cls(tidy_text(column))
        return cls._hashed(column, lexicon)

    @classmethod
    def coded(cls, column: pl.Series, lexicon: "Lexicon | None" = None) -> "Cells":
        """Any column as codes into text. Some of the values may belong to no row."""
        if column.dtype == pl.Boolean:
            return cls(pl.Series(["false", "true"]), column.cast(pl.UInt8))
        return cls._numbered(column, lexicon) or cls._hashed(column, lexicon)

    @classmethod
    def _hashed(cls, column: pl.Series, lexicon: "Lexicon | None" = None) -> "Cells":
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            column = pl.Series(
                [None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String
            )
        elif column.dtype.is_float():
            column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        elif column.dtype.is_temporal():
            column = column.dt.to_string()
        if len(column) < _FEW:
            return cls(tidy_text(column.cast(pl.String)), pl.Series(np.arange(len(column), dtype=np.uint32)))
        return (lexicon or Lexicon()).cells(column.cast(pl.String))

    @classmethod
    def _numbered(cls, column: pl.Series, lexicon: "Lexicon | None") -> "Cells | None":
        """Small whole numbers, such as ids and flags, serve as their own codes and need no hashing."""
        is_text = column.dtype == pl.String
        if len(column) < _MANY or not (is_text or column.dtype.is_integer()):
            return None
        if column.head(_MANY).drop_nulls().cast(pl.UInt32, strict=False).has_nulls():
            return None
        codes = column if column.dtype == pl.Int64 else column.cast(pl.UInt32, strict=False)
        lowest, highest = extremes(codes) or (0, 0)
        if codes.null_count() > column.null_count() or lowest < 0 or highest > 4 * len(column):
            return None
        # 007 and +7 are other text than 7, and longer.
        if is_text and column.str.len_bytes().sum() != _digits(codes, highest):
            return None
        return cls((lexicon or Lexicon()).numbers(highest), codes, edition=int)

    @cached_property
    def filled(self) -> pl.Series:
        """The values, in lower case if they are text, and null where they stand for nothing."""
        if self.values.dtype == pl.String:
            lower = self.values.str.to_lowercase()
            nothing = lower.is_in(_NOTHING)
            return lower.set(nothing.fill_null(False), None) if nothing.any() else lower
        has_nan = self.values.dtype.is_float() and math.isnan(self.values.sum())
        return self.values.fill_nan(None) if has_nan else self.values

    def spread(self, parsed: pl.Series) -> pl.Series:
        """What was made of each value, for each row."""
        return parsed if self.codes is None else parsed.gather(self.codes)

    def rows_where(self, holds: pl.Series) -> pl.Series:
        """The rows whose value meets a condition, at no cost if none does."""
        if self.codes is not None and not holds.any():
            return repeated(False, len(self.codes))
        rows = self.spread(holds)
        return rows.fill_null(False) if rows.has_nulls() else rows

    def matching(self, pattern: str) -> pl.Series | None:
        """The rows whose text matches in lower case, or None if no value does."""
        if pattern not in self._matches:
            found = self.values.dtype == pl.String and (holds := self.filled.str.contains(pattern)).any()
            self._matches[pattern] = self.rows_where(holds) if found else None
        return self._matches[pattern]

    @cached_property
    def fingerprints(self) -> pl.Series:
        """A number for each row's text, whatever type the file gave it."""
        hashes = self.spread(self.values.cast(pl.String).fill_null("").hash())
        return hashes.fill_null(pl.Series([""]).hash()[0])

    @cached_property
    def blank(self) -> pl.Series:
        if self.codes is None and not self.filled.has_nulls():
            return repeated(False, len(self.values))
        blank = self.rows_where(self.filled.is_null())
        return blank if self.codes is None else blank | self.codes.is_null()


class Lexicon:
    """The texts that a column has held so far, so that each batch tidies only those that are new."""

    def __init__(self, *, of_names: bool = False) -> None:
        """Names are only looked up. Other values are parsed for each batch, so few of those are kept."""
        self._numbering, self._lock = Numbering(), Lock()
        self._of_names, self._most = of_names, _MOST_NAMES if of_names else _MOST_VALUES
        self._values = self._numbers = pl.Series(dtype=pl.String)

    @property
    def in_use(self) -> bool:
        """Whether the column is known to repeat itself."""
        return self._of_names or 0 < len(self._values) <= self._most

    def numbers(self, highest: int) -> pl.Series:
        """The whole numbers from 0 to this or further, as text."""
        with self._lock:
            if highest >= len(self._numbers):
                self._numbers = pl.int_range(highest + 1, eager=True).cast(pl.String)
            return self._numbers

    def cells(self, text: pl.Series) -> Cells:
        """Some of the values may belong to no row of this batch."""
        with self._lock:
            if len(self._values) > self._most:
                self._numbering, self._values = Numbering(), self._values.clear()
            codes, rows = self._numbering.add(text.hash().to_numpy())
            if len(rows):
                self._values = pl.concat([self._values, tidy_text(text.gather(rows))], rechunk=True)
            return Cells(self._values, pl.Series(codes), edition=self._numbering)
