"""Which column plays each role, from the headings and the first cells under them."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from railbird.reading.data import listed

CURRENCIES = r"r\$|usdc?|eur|gbp|aud|cad|nzd|brl|nok|sek|dkk|chf|pln|kr|dollars|euros|pounds"
_UNITS = re.compile(rf"\(.*?\)|\[.*?\]|\b(?:in )?(?:{CURRENCIES})(?!\w)")
# Signs that carry a heading's meaning, which is lost with the rest of its punctuation.
_SIGNS = {"+/-": " plus minus ", "¢": " cents ", "bet #": "bet no", "parlay #": "parlay no"}
_LONGEST_HEADING = 200


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Text with nothing but its letters and digits, in lower case and without accents.

    >>> plain("Cotações "), plain("Profit/Loss"), plain("#"), plain("Units +/-")
    ('cotacoes', 'profitloss', '#', 'unitsplusminus')
    """
    letters = unicodedata.normalize("NFKD", _spelt_out(text))
    # Japanese voicing marks are no accents: they make another word.
    return re.sub(r"[^\w\u3099\u309a]|_", "", letters) or letters.strip()


def _spelt_out(text: str) -> str:
    text = text.casefold()
    for sign, words in _SIGNS.items():
        text = text.replace(sign, words)
    return text


@lru_cache(maxsize=4096)
def keys_of(heading: str) -> tuple[str, str]:
    """A heading in full, and without its unit.

    >>> keys_of("stake_usd")
    ('stakeusd', 'stake')
    """
    short = heading[:_LONGEST_HEADING].casefold().replace("_", " ")
    return plain(short), plain(_UNITS.sub("", short))


@lru_cache(maxsize=4096)
def words_of(heading: str) -> str:
    """A heading as words in lower case.

    >>> words_of("bestOdds_2"), words_of("P/L (%)")
    ('best odds 2', 'p l %')
    """
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading[:_LONGEST_HEADING])
    return " ".join(re.findall(r"[^\W_]+|%", _spelt_out(spaced)))


@dataclass(frozen=True)
class ColumnSample:
    heading: str
    # The first cells that are not empty.
    cells: Sequence[str]

    def mentions(self, words: str) -> bool:
        """Whether the heading has any of these words, given as a pattern."""
        return bool(re.search(rf"(?:^| )(?:{words})(?: |$)", words_of(self.heading)))


@dataclass(frozen=True)
class Role:
    """A role that a column can play, and the headings that announce it.

    Headings match in any case, with or without accents, spaces, punctuation and a unit.
    """

    role: str
    # Equally good headings, so that two of them in one file are rivals. The role's own name always matches.
    names: Sequence[str] = ()
    # Weaker headings, in order of preference, for a file that has none of the names.
    fallbacks: Sequence[str] = ()
    required: bool = False
    # Judges a column by its first cells. It settles rivals, and a fallback must pass it.
    fits: Callable[[Sequence[str]], bool] | None = None
    # Recognises a heading that is on neither list, such as "best_odds".
    resembles: Callable[[ColumnSample], bool] | None = None
    # Settles rivals that say one thing in two ways, such as a profit in money and in units.
    prefers: Sequence[Callable[[ColumnSample], bool]] = ()
    # Words that rule a heading out, as a pattern.
    unless: str | None = None

    @cached_property
    def keys(self) -> frozenset[str]:
        """Of its own name and its equally good ones."""
        return frozenset(map(plain, (self.role, *self.names))).difference(self.weaker_keys)

    @cached_property
    def weaker_keys(self) -> list[str]:
        return [*map(plain, self.fallbacks)]

    def suits(self, column: ColumnSample) -> bool:
        return self.fits is None or self.fits(column.cells)

    def among(self, columns: Mapping[int, ColumnSample]) -> Mapping[int, ColumnSample]:
        if not self.unless:
            return columns
        return {at: column for at, column in columns.items() if not column.mentions(self.unless)}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A platform's export, known by headings that no other file has together."""

    name: str
    # Headings with commas between them. Anywhere in a layout, "A|B" stands for either heading.
    signature: str
    # Headings that rule the layout out.
    unless: str = ""
    # Roles to headings. An empty heading leaves the role without a column. Other roles are found as usual.
    columns: Mapping[str, str] = field(default_factory=dict)

    def matches(self, keys: set[str]) -> bool:
        return all(
            not keys.isdisjoint(map(plain, either.split("|"))) for either in listed(self.signature)
        ) and keys.isdisjoint(map(plain, listed(self.unless)))


Columns = Mapping[int, ColumnSample]


def candidates(columns: Columns, fields: Sequence[Role]) -> dict[str, list[int]]:
    """The columns that could play each role. Every role's own names come before any role's weaker ones."""
    free, found = dict(columns), dict[str, list[int]]()
    for search in (_by_name, _by_likeness):
        for each in fields:
            if free and each.role not in found and (positions := search(each, each.among(free))):
                found[each.role] = positions
                free = {position: column for position, column in free.items() if position not in positions}
    return found


def _by_name(wanted: Role, free: Columns) -> list[int]:
    found = [
        position for position, column in free.items() if not wanted.keys.isdisjoint(keys_of(column.heading))
    ]
    if len(found) == 1 and not wanted.suits(free[found[0]]):
        return _by_likeness(wanted, free) or found
    return _best(wanted, free, found)


def _by_likeness(wanted: Role, free: Columns) -> list[int]:
    keys = {position: keys_of(column.heading) for position, column in free.items()}
    for name in wanted.weaker_keys:
        for position, column in free.items():
            if name in keys[position] and wanted.suits(column):
                return [position]
    alike = [p for p, column in free.items() if wanted.resembles and wanted.resembles(column)]
    found = _best(wanted, free, [position for position in alike if wanted.suits(free[position])])
    return found if len(found) == 1 or wanted.required else []


def _best(wanted: Role, free: Columns, found: list[int]) -> list[int]:
    found = [position for position in found if free[position].cells] or found[:1]
    for test in (wanted.suits, *wanted.prefers):
        if len(found) > 1:
            found = [position for position in found if test(free[position])] or found
    return found


def locate_column(headings: Sequence[str], name: str) -> int | None:
    """The column with this heading: exactly, or else loosely."""
    exact = (position for position, heading in enumerate(headings) if heading == name.strip())
    loose = (
        p for unit in (0, 1) for p, heading in enumerate(headings) if keys_of(heading)[unit] == plain(name)
    )
    return next(exact, next(loose, None)) if name.strip() else None
