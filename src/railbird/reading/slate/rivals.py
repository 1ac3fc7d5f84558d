"""Which of a slate's rows are rivals, of which one at most can win.

Rivals hedge each other, so taking other bets for rivals stakes far too much. Taking rivals for bets that may
lose together only stakes a little too little. Rows are therefore rivals only where that is known.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from railbird.reading.data import listed, load
from railbird.staking.shrinkage import WHOLE_FIELD

_SAYS = {
    kind: re.compile(rf"(?<!\w)(?:{'|'.join(listed(words))})(?!\w)")
    for kind, words in load("market_words").items()
}
_HOME, _AWAY = r"(?:^|[-–:|/] ?)((?:(?! - )[^–:|/])+?)", r"([^–:|/,(]+?)(?= - |[–:|/,(]|$)"
_FIXTURE = re.compile(rf"{_HOME} (?:v|vs|versus|x|(?<!\d )(?:@|at))\.? {_AWAY}")
_DASHED = re.compile(r"(.+?) [-–] (.+)")
_RACE = re.compile(r"\b\d\d?:\d\d|\b[1-9]\d?\.(?!25|75)[0-5]\d\b|\br(?:ace)? ?\d")
_LINE = re.compile(r"(?:\b(?P<way>over|under|o|u) ?|(?<![\w.])(?P<sign>[-+]))(?P<line>\d+(?:[.,]\d+)?)")
_ANSWER = re.compile(r"\b(?P<way>yes|no|over|under)$")
_AT_LEAST = re.compile(r"\d\+|\bor\b|\bto \w|\bbtts\b|\bany ?time\b|\btop[ -]?\d")
_RESULTS = frozenset({"home", "away", "draw", "the draw", "tie", "1", "x", "2"})
# A name such as R1, 7 or 1.2345 says nothing, so the heading Market is taken at its word.
_CODE = re.compile(r"(?:[a-z]{1,2}|(?:[a-z]{0,4}|market|line)[ _-]?\d[\w.-]*)")
_OPPOSITE = ({"over", "under"}, {"o", "u"}, {"yes", "no"}, {"+", "-"})


def fixture_in(name: str, *, whole: bool = True) -> Hashable | None:
    """What the names of one match share. Where more words may follow, only the second side's first counts.

    >>> fixture_in("leeds v hull city") == fixture_in("hull city @ leeds"), fixture_in("race 2 at fernley")
    (True, None)
    >>> fixture_in("leeds v hull over/under 2.5", whole=False), fixture_in("1x2 - leeds vs hull", whole=False)
    (('leeds', 'hull'), ('leeds', 'hull'))
    """
    if not (found := _FIXTURE.search(name)):
        return None
    home, away = map(str.strip, found.groups())
    return frozenset((home, away)) if whole else (home, away.partition(" ")[0])


def is_kind_of_market(name: str) -> bool:
    """Whether this is a name such as Moneyline, which any event could have."""
    named = _SAYS["contest"].search(name) or fixture_in(name)
    return not named and any(_SAYS[kind].search(name) for kind in ("several", "two_way", "one_winner"))


def is_a_line(selection: str) -> bool:
    return bool(_LINE.search(selection) or _ANSWER.search(selection) or _AT_LEAST.search(selection))


@dataclass(frozen=True)
class Group:
    """The distinct selections under one name. All text is in lower case."""

    event: str
    market: str
    selections: Sequence[str]
    chances: Sequence[float]
    # The sum of 1 / odds.
    book: float
    # Whether the headings are those of a race, or None if they could be those of any event.
    racing: bool | None

    def rivals(self) -> list[Hashable]:
        """A key for each selection, which rivals share."""
        market = _FIXTURE.sub("", self.market) if self._is_only_a_fixture() else self.market
        several, two_way = (bool(_SAYS[kind].search(market)) for kind in ("several", "two_way"))
        plain = [name for name in self.selections if not is_a_line(name)]
        racing = self.racing or (self.racing is None and self._is_named_like_a_race(plain))
        if racing and not several and (self.event or not is_kind_of_market(market)):
            return [""] * len(self.selections)
        whole = self._is_whole(plain)
        if several or two_way:
            known = two_way and not several and whole and len(plain) == 2
        else:
            named = _SAYS["contest"].search(market) or (
                _CODE.fullmatch(market) and not is_kind_of_market(market)
            )
            known = bool(named or (_SAYS["one_winner"].search(market) and self._event_is_named()))
            known |= whole and self.book > 1 and len(plain) == len(self.selections)
        results = set() if several or two_way else _RESULTS | self._sides()
        pairs = self._pairs()
        return [
            "" if name in (plain if known else results) else pairs.get(name, name) for name in self.selections
        ]

    def _is_named_like_a_race(self, plain: list[str]) -> bool:
        """A match may have a time too, but its bets are on lines or on its sides."""
        name = f"{self.event}|{self.market}"
        matchlike = (
            fixture_in(name) or len(plain) < len(self.selections) or {*plain} & (self._sides() | {"draw"})
        )
        return bool(_RACE.search(name)) and not matchlike

    def _event_is_named(self) -> bool:
        """An outright needs no other name, but Moneyline may head a list of picks from many games."""
        return bool(self.event or fixture_in(self.market) or re.search("winner|outright", self.market))

    def _is_only_a_fixture(self) -> bool:
        return not any(_SAYS[kind].search(self.market) for kind in ("several", "two_way", "one_winner"))

    def _sides(self) -> set[str]:
        found = _FIXTURE.search(f"{self.event}|{self.market}") or _DASHED.search(
            self.event.rpartition("|")[2] or self.market
        )
        return {side.strip() for side in found.groups()} if found else set()

    def _is_whole(self, names: Sequence[str]) -> bool:
        total = sum(
            chance for name, chance in zip(self.selections, self.chances, strict=True) if name in names
        )
        return abs(total - 1) < 1 - WHOLE_FIELD

    def _pairs(self) -> dict[str, Hashable]:
        """The two sides of one line or question, where their chances show that they are."""
        sides: dict[Hashable, dict[str, str]] = {}
        for name in self.selections:
            if found := _LINE.search(name) or _ANSWER.search(name):
                way = found["way"] or found["sign"]
                subject = "" if way in "+-" else name.replace(found[0], "")
                sides.setdefault((subject, found.groupdict().get("line")), {})[name] = way
        return {
            name: key
            for key, ways in sides.items()
            if len(ways) == 2 and set(ways.values()) in _OPPOSITE and self._is_whole([*ways])
            for name in ways
        }
