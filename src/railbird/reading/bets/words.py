"""What people and platforms write for a bet's result, side and kind."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache

import polars as pl

from railbird.reading.data import load


class Status(IntEnum):
    """What became of a row. Those up to `FEE` are tickets, whose money counts."""

    LOST = 0
    WON = 1
    HALF_LOST = auto()
    HALF_WON = auto()
    DEAD_HEAT = auto()
    CASHED_OUT = auto()
    EACH_WAY = auto()
    SYSTEM_BET = auto()
    FEE = auto()
    # Words that the rest of the row must explain.
    PLACED = auto()
    SETTLED = auto()
    UNKNOWN = auto()
    # Rows that are no evidence.
    VOID = auto()
    OPEN = auto()
    LEG = auto()
    DUPLICATE = auto()
    NOT_A_BET = auto()
    UNKNOWN_RETURN = auto()
    UNREADABLE = auto()


RESULTS = {
    word: int(Status[name.upper()]) for name, said in load("result_words").items() for word in said.split()
}
_CASHED_OUT = "^(?:partial|early|won|win|lost|loss)?cash(?:ed)?out(?:partial|early|won|win|lost|loss)?$"
NUMBERED_RESULTS = {1.0: int(Status.WON), 0.0: int(Status.LOST), -1.0: int(Status.LOST)}

# Where a column has both letters of a pair and no L, they are its win and its loss.
INITIALS = (("g", "p"), ("g", "r"), ("v", "p"), ("v", "d"))
# Results that name what happened, to be set against a pick from the same set.
HAPPENINGS = ("yes no", "1 x 2", "1 n 2", "h d a", "h u b", "home draw away", "over under")
# An amount or a score after the word, as in "Won (+15)" and "L 2-1".
_FIGURES_AFTER = r"(\p{L})[\s:]+\(?[-+−\p{Sc}]*[0-9][-0-9.,:\s\p{Sc}]*u?\)?$"

# Patterns for cells in lower case.
_KIND = "(?:bet|win|place|single)"
_AGAINST = "lay|laid|layed|against|(?:en )?contr[ae]|banca|[gt]egen|emot|imod"
LAY = rf"^(?:{_KIND}[ _/-]+\(?)?(?:{_AGAINST})\)?(?:[ _/-]+{_KIND})?$"
BACK = r"^(?:back|backed|for|a favor|punta|pour|pro|f[üö]r|voor|buy|b)(?:\b|_)"
EACH_WAY = r"\b(?:e(?:ach)?[\s_-]?way|e\s?[/.-]\s?w|ew|win ?(?:[/&+]|and) ?place)\b|[0-9]e/?w\b"
# In free text. No horse's name has the first, but one may be called Lay Low or Each Way.
SURELY_EACH_WAY = r"\be/w\b|\((?:each[ -]way|ew)\)|-each way \|"
MAYBE_EACH_WAY = r"\b(?:each[ -]way|ew)$"
MAYBE_LAY = r"^lay\b|\(lay\)$"
FREE_BET = r"\b(?:free[ _-]?(?:bet|play)|bonus[ _-]?bet)\b|\((?:free|bonus)\)"
# What follows the figure in stakes such as "2pts win", "3%", "2/10" and "5.00 (bonus)".
AFTER_STAKE = rf"\s*(?:win|%|/10|e/?w|each[ -]?way|\(?(?:{FREE_BET})\)?)$"
QUARTER_LINE = r"[0-9][.,][27]5\b"
PLACE = r"\b(?:place|placed|show|top ?[0-9]+|tbp)\b"
WIN = r"^(?:win|winner|win only|to win|single|straight)$"
PARLAY = r"parlay|\bacca|accumulator|[ck]omb[io]|m[uú]lti|\bdouble$|treble|fold\b|teaser|builder|\bsgp\b"
SYSTEM_BET = (
    r"^(?:patent|trixie|(?:super )?(?:yankee|heinz)|canadian|goliath|lucky ?[0-9]+)$|^system\b|round.?robin"
)
LEG = r"\blegs?\b(?: ?#?[0-9]+)?$"
NOT_A_BET = r"^(?:d[eé]p[oóô](?:sito?|t)|withdraw\w*|transfer|adjustment|retrait|saque|(?:ein|aus)zahlung)\b"


_FEW_WORDS = 512


def squeeze(text: pl.Expr) -> pl.Expr:
    """Lower-case text without accents, spaces and punctuation. A cell of symbols alone keeps its first.

    >>> [pl.select(squeeze(pl.lit(word))).item() for word in ["settled_win", "half-won ✅", "gagné", "✔️"]]
    ['win', 'halfwon', 'gagne', '✔']
    """
    letters = (
        text.str.normalize("NFKD")
        .str.replace_all(r"[^\p{L}0-9]", "")
        .str.replace("^(?:settled|bet)(...)", "${1}")
    )
    return pl.when(letters != "").then(letters).otherwise(text.str.head(1))


def outcomes_of(words: pl.Series) -> pl.Series:
    """The outcome that each lower-case word stands for. No word at all is an open bet."""
    return _outcomes_of_few(tuple(words.to_list())).clone() if len(words) <= _FEW_WORDS else _outcomes(words)


@lru_cache(16)
def _outcomes_of_few(words: tuple[str | None, ...]) -> pl.Series:
    """Every trial and batch of a file has the same few."""
    return _outcomes(pl.Series(words, dtype=pl.String))


def _outcomes(words: pl.Series) -> pl.Series:
    word = pl.first()
    number = word.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    letters = squeeze(word.str.replace(_FIGURES_AFTER, "${1}"))
    outcome = (
        pl.when(word.is_null())
        .then(int(Status.OPEN))
        .when(number.is_not_null())
        .then(number.replace_strict(NUMBERED_RESULTS, default=int(Status.UNKNOWN)))
        .when(word.str.contains(r"\w\s*\?"))
        .then(int(Status.UNKNOWN))
        .when(word.str.contains(r"^void(?:ed)?(?: ?\(| - |:)"), ~word.str.contains("leg|half|w[io]n|los[st]"))
        .then(int(Status.VOID))
        .when(letters.str.contains(_CASHED_OUT))
        .then(int(Status.CASHED_OUT))
        .otherwise(letters.replace_strict(RESULTS, default=int(Status.UNKNOWN)))
    )
    return words.to_frame().select(outcome.cast(pl.UInt8)).to_series()


def _lower(cells: Sequence[str]) -> pl.Series:
    return pl.Series(sorted({cell.lower() for cell in cells}), dtype=pl.String)


def are_results(cells: Sequence[str]) -> bool:
    """Whether these cells mostly name results, and some of them a win or a loss."""
    outcomes = outcomes_of(_lower(cells))
    return not _mostly_unknown(outcomes) and (outcomes <= Status.CASHED_OUT).any()


def are_unknown(cells: Sequence[str]) -> bool:
    """Whether these cells are mostly not results, but scores, say, or the winning teams."""
    return _mostly_unknown(outcomes_of(_lower(cells)))


def _mostly_unknown(outcomes: pl.Series) -> bool:
    return 2 * (outcomes == Status.UNKNOWN).sum() > len(outcomes)


def are_spelt_out(cells: Sequence[str]) -> bool:
    """Whether these cells say won and lost in so many words, where a 1 or a yes could mean anything."""
    said = {cell.lower() for cell in cells}
    return bool(said & {"w", "win", "won"} and said & {"l", "loss", "lose", "lost"})


def are_positions(cells: Sequence[str]) -> bool:
    """Whether these cells are finishing positions in figures."""
    places = {int(cell) for cell in cells if cell.isdecimal() and len(cell) < 3}
    return (
        1 in places
        and len(places - {0, 1}) > 1
        and not any("." in cell or "-" in cell[:-1] for cell in cells)
    )


def are_moneylines(cells: Sequence[str]) -> bool:
    lines = sum(bool(re.fullmatch(r"[-+−]?[1-9][0-9]{2,}(?:\.0)?", cell)) for cell in cells)
    return lines > 0.8 * len(cells) and any(cell[0] in "-+−" for cell in cells)


def are_sides(cells: Sequence[str]) -> bool:
    return _lower(cells).str.contains(f"{LAY}|{BACK}|^(?:yes|no)$").any()


def are_backs_and_lays(cells: Sequence[str]) -> bool:
    """Whether these cells name sides so plainly that their heading does not matter."""
    said = {cell.lower() for cell in cells}
    lays = {cell for cell in said if re.fullmatch(LAY, cell)}
    return bool(lays) and ("back" in said or all(re.fullmatch(BACK, cell) for cell in said - lays))


def are_terms(cells: Sequence[str]) -> bool:
    """Whether some of these cells mark each-way bets, and are not just remarks or initials."""
    said = {cell.lower() for cell in cells}
    others = {cell for cell in said if not re.search(EACH_WAY, cell)}
    among_kinds = others != said and all(re.search(rf"{WIN}|{PLACE}|^w$|\bwin$", cell) for cell in others)
    return among_kinds or bool(said & {"each way", "each-way", "e/w"})


def are_amounts(cells: Sequence[str]) -> bool:
    """Whether these cells are figures, and not the zeros of a column that is not in use."""
    return are_figures(cells) and any(re.search("[1-9]", cell) for cell in cells)


def are_figures(cells: Sequence[str]) -> bool:
    """Whether these cells are mostly amounts or prices, and not names."""
    figures = sum(any(map(str.isdigit, cell)) and sum(map(str.isalpha, cell)) < 6 for cell in cells)
    return 2 * figures >= len(cells) > 0


def are_dates(cells: Sequence[str]) -> bool:
    return (
        2 * sum(sum(map(str.isdigit, cell)) >= 3 and ":" not in cell[:3] for cell in cells) >= len(cells) > 0
    )
