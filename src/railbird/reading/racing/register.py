"""Which rows, in which files, are the same horse."""

import re
from dataclasses import dataclass, field

import polars as pl

from railbird.reading.tables.roles import plain

_NAME = re.compile(r"(?:\d{1,2}\.\s+)?(.+?)\s*(?:[(\[]([A-Za-z]{2,3}|[A-Z]\d{3})[)\]])?", re.S)


def name_parts(name: str) -> tuple[str, str]:
    """A name without its saddlecloth number, case or punctuation, and the country of birth if it is given.

    >>> name_parts("Azamaara (IRE)"), name_parts("3. O'Reilly’s Boy")
    (('azamaara', 'ire'), ('oreillysboy', ''))
    """
    found = _NAME.fullmatch(name)
    return (plain(found[1]), (found[2] or "").lower()) if found else (name, "")


@dataclass
class Register:
    """The horses met so far. Ids decide where files share a system of them, and names decide otherwise."""

    _by_id: dict[str, tuple[int, str]] = field(default_factory=dict)
    # Each name's horses, by country.
    _by_name: dict[str, dict[str, int]] = field(default_factory=dict)
    _count: int = 0

    def identify(self, rows: pl.DataFrame) -> pl.Series:
        """A number for the horse of each row of one file, from its `given_id` and `horse`."""
        keys = ["given_id", "horse"]
        horses = rows.sort("date", *keys, nulls_last=True).select(keys).unique(maintain_order=True)
        entries = [(given, *name_parts(name)) for given, name in horses.iter_rows()]
        same_system = any(self._agrees(given, name) for given, name, _ in entries if given in self._by_id)
        ids, earlier = (self._by_id if same_system else {}), self._count
        numbers = []
        for given, name, country in entries:
            number = ids[given][0] if given in ids else self._named(name, country, earlier)
            # Two horses of one name are told apart by a system of ids that knows them both.
            namesake = given and given not in ids and number and (same_system or number > earlier)
            if not number or namesake:
                number = self._count = self._count + 1
            if given:
                ids[given] = number, name
            self._enter(name, country, number)
            numbers.append(number)
        if not same_system:
            self._by_id |= ids
        numbered = horses.with_columns(identity=pl.Series(numbers, dtype=pl.Int64))
        return rows.join(numbered, on=keys, nulls_equal=True, maintain_order="left")["identity"]

    def _agrees(self, given: str, name: str) -> bool:
        """Whether an id has the same name as before, or else stands alone in one of the two files."""
        return len({name, self._by_id[given][1]} - {name_parts(given)[0]}) < 2

    def _named(self, name: str, country: str, earlier: int) -> int | None:
        """A name with no country is its latest bearer, in an earlier file if there is one."""
        countries = self._by_name.get(name, {})
        if country or "" in countries:
            return countries.get(country) or countries.get("")
        return max(countries.values(), key=lambda number: (number <= earlier, number), default=None)

    def _enter(self, name: str, country: str, number: int) -> None:
        countries = self._by_name.setdefault(name, {})
        if countries.get("") == number and country:
            del countries[""]
        if country or number not in countries.values():
            countries[country] = number
