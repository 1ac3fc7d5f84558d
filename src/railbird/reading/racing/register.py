"""Which rows, in which files, are the same horse."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

import polars as pl

from railbird.reading.tables.roles import plain

# The most names that honest ids give to several horses, and the most ids whose horses change their names.
NAMESAKES, RENAMED = 0.1, 0.3
# One name is two horses if they were born this many years apart, or if it did not run for this long.
BORN_APART, RETIRED = 3, timedelta(days=5 * 365)
_NAME = re.compile(r"(?:\d{1,2}\.\s+)?(.+?)\s*(?:[(\[]([A-Za-z]{2,3}|[A-Z]{1,2}\d{3})[)\]])?", re.S)


@lru_cache(1 << 16)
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

    def copy(self) -> "Register":
        return Register(
            dict(self._by_id), {name: dict(each) for name, each in self._by_name.items()}, self._count
        )

    def identify(self, rows: pl.DataFrame) -> pl.Series:
        """A number for the horse of each row of one file, from its `given_id` and `horse`."""
        keys = ["given_id", "horse"]
        horses = rows.group_by(keys).agg(pl.min("date")).sort("date", *keys, nulls_last=True).select(keys)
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


def ids_mislead(rows: pl.DataFrame) -> bool:
    """Whether many horses have several ids, as in Australia, or many of a file's ids have several horses."""
    named = rows.filter(pl.col("given_id") != pl.col("horse"))
    horses = named["horse"].unique()
    named = named.select(
        "given_id",
        "file",
        name=pl.col("horse").replace_strict(
            horses, ["".join(name_parts(name)) for name in horses], return_dtype=pl.String
        ),
    )
    for key, other, most in ((["name"], "given_id", NAMESAKES), (["file", "given_id"], "name", RENAMED)):
        several = (
            named.group_by(key).agg(pl.len(), pl.col(other).n_unique() > 1).filter(pl.col("len") > 1)[other]
        )
        if several.sum() > max(most * len(several), 2):
            return True
    return False


def namesakes_apart(rows: pl.DataFrame) -> pl.Series:
    """The identities, split where horses with no ids were born years apart, or ran years or codes apart."""
    born, horse = pl.col("born"), pl.col("identity")
    rows = rows.select(
        "identity", "date", "code", "given_id", born=pl.col("date").dt.year() - pl.col("age")
    ).with_row_index()
    span = pl.col("date").max() - pl.col("date").min()
    doubt = (
        (born.max() - born.min() >= BORN_APART)
        | (span > RETIRED)
        | (pl.col("code").drop_nulls().n_unique() > 1)
    )
    doubtful = rows.group_by(horse).agg(doubt=doubt & (pl.col("given_id").count() == 0)).filter("doubt")
    if doubtful.is_empty():
        return rows["identity"]
    known = pl.col("born", "code").forward_fill().backward_fill().over(horse)
    split = (
        rows.join(doubtful, "identity", "semi")
        .sort("identity", "date")
        .with_columns(known)
        .sort("identity", "code", "born", "date")
    )
    breaks = (
        (born.diff() >= BORN_APART)
        | (pl.col("date").diff() > RETIRED)
        | pl.col("code").ne_missing(pl.col("code").shift())
    )
    split = split.with_columns(
        new=horse + 2**32 * breaks.fill_null(False).cum_sum().over(horse).cast(pl.Int64)
    )
    return rows["identity"].clone().scatter(split["index"], split["new"])


def among_namesakes(card: pl.DataFrame, runs: pl.DataFrame) -> pl.Series:
    """A card's identities: each is the latest horse of its name in the history that it could be, or new."""
    born = pl.col("date").dt.year() - pl.col("age")
    named = runs.join(card, left_on="by_name", right_on="identity", how="semi")
    known = named.group_by("by_name", "identity").agg(
        last=pl.max("date"),
        its_birth=born.median(),
        its_code=pl.col("code").drop_nulls().first(),
        sure=pl.col("given_id").count() > 0,
    )
    apart = (
        ((born - pl.col("its_birth")).abs() >= BORN_APART)
        | (pl.col("date") - pl.col("last") > RETIRED)
        | (pl.col("code") != pl.col("its_code"))
    )
    pairs = card.select("date", "age", "code", by_name="identity").with_row_index().join(known, "by_name")
    found = pairs.filter(pl.col("sure") | ~apart.fill_null(False)).sort("last").unique("index", keep="last")
    return (card["identity"] + 2**45).scatter(found["index"], found["identity"])
