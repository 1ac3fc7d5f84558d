"""Exotic tickets as people write them: straight, boxed, wheeled or with bankers."""

import re
from collections.abc import Sequence
from itertools import combinations, permutations, product
from math import prod

import polars as pl

from railbird.errors import InputError, bad_option
from railbird.odds.exotics import POOLS, Pool
from railbird.options.groups import Reading
from railbird.reading.data import listed, load
from railbird.reading.formats.sources import Source
from railbird.reading.racing.prices import prices
from railbird.reading.racing.remarks import Remarks
from railbird.reading.tables.roles import Role, plain
from railbird.reading.tables.table import read_table

MOST_COMBINATIONS = 500_000
_NAMES: dict[str, str] = {
    plain(name): pool
    for pool, names in load("race_headings")["pools"].items()
    for name in (pool, *listed(names))
}
FIELDS = (
    Role(
        "ticket",
        [],
        ["ticket", "combination", "combo", "numbers", "selection", "selections", "組番", "組合"],
        required=True,
    ),
    Role("race", [], ["race", "race id", "race no", "race number"]),
    Role(
        "pool",
        [],
        ["pool", "bet type", "bet", "type", "式別", "彩池"],
        fits=lambda cells: not all(cell[:1].isdigit() and plain(cell) not in _NAMES for cell in cells),
    ),
    Role("odds", [], ["odds", "price", "will pay", "probable", "approximate"]),
    Role("pool_size", [], ["pool size", "pool total", "total pool", "pool"]),
    Role("max_stake"),
    Role("held"),
)
_BETWEEN_PLACES = re.compile(r"\s*(?:[-/>→–]|\bwith\b|\bw\b|\bover\b)+\s*")
_EVERYONE = frozenset({"all", "field", "f", "x", "*"})
_WORDS = re.compile(r"box(?:ed)?|bx|bankers?|key|wheel|roving|multi(?:ple)?|[()\[\]:#]")


def pool_named(name: str) -> str:
    if plain(name) not in _NAMES:
        raise bad_option("pool", name, f"must be one of: {', '.join(POOLS)}.")
    return _NAMES[plain(name)]


def read_tickets(source: Source, pool: str, options: Reading, remarks: Remarks) -> tuple[pl.DataFrame, str]:
    """A row for each ticket, which is in this pool unless it says otherwise; and the file's name."""
    table = read_table(source, FIELDS, options=options)
    names = table.text("pool").forward_fill().fill_null(pool)
    pools = names.replace_strict(
        {name: _NAMES.get(plain(name)) for name in names.unique()}, return_dtype=pl.String
    )
    table.refuse(pools.is_null(), "pool", f"must be one of: {', '.join(POOLS)}.")
    table.refuse(table.blank("ticket"), "ticket", "is empty.", "Write it like 3-11-10.")
    money = {role: table.number(role) for role in ("pool_size", "max_stake", "held")}
    for role, amount in money.items():
        table.refuse(amount <= 0 if role == "pool_size" else amount < 0, role, "must be an amount of money.")
    # An exotic that pays 150 is no moneyline.
    table.settle("odds", "odds_format", ["decimal"])
    remarks.skipped += table.skipped
    remarks.unused |= {column.heading: None for column in table.header.unused()}
    rows = pl.select(
        race=table.serial("race").forward_fill(),
        pool=pools,
        ticket=table.text("ticket"),
        odds=prices(table, "odds", remarks),
        line=table.lines,
    )
    return rows.with_columns(**money), table.file


def interest_of(number: str) -> str:
    """Coupled entries, such as 1 and 1A, are one betting interest.

    >>> interest_of("01a"), interest_of("12.0")
    ('1', '12')
    """
    found = re.fullmatch(r"0*(\d+)(?:\.0|[a-dx])?", number.strip().lower())
    return found[1] if found else number.strip().lower()


def combinations_in(ticket: str, pool: Pool, field: Sequence[str]) -> list[tuple[str, ...]]:
    """The single tickets that one stands for. They may name runners that are not in the field.

    >>> combinations_in("1 with 2,3", POOLS["trifecta"], "1234")
    [('1', '2', '3'), ('1', '3', '2')]
    """
    text = ticket.lower()
    boxed, roving = "b" in text and bool(re.search(r"box|bx", text)), bool(re.search("roving|multi", text))
    parts = (
        re.split(r"[\s,+&]+", part.strip()) for part in _BETWEEN_PLACES.split(_WORDS.sub(" ", text).strip())
    )
    groups = [
        [each for word in part if word for each in (field if word in _EVERYONE else [interest_of(word)])]
        for part in parts
    ]
    named, size = list(dict.fromkeys(each for group in groups for each in group)), pool.runners
    if not all(groups) or not all(each.isdigit() for each in named):
        raise InputError("is not a ticket.", 'Write it like 3-11-10, "box 1-4-7" or "1 with 4,7,9".')
    if prod(range(len(named) - size + 1, len(named) + 1)) > MOST_COMBINATIONS:
        raise InputError(f"has runners for over {MOST_COMBINATIONS:,} orders, the limit.", "Name fewer.")
    if boxed or (
        len(named) > size and (len(groups) == 1 or (len(groups) == len(named) and not pool.ordered))
    ):
        found = list((permutations if pool.ordered else combinations)(named, size))
    elif len(groups) == 1:
        found = [tuple(groups[0])]
    elif len(groups) == 2 and len(groups[0]) < size and (roving or ">" in text or "banker" in text):
        found = [(*groups[0], *legs) for legs in permutations(groups[1], size - len(groups[0]))]
        found = [each for ticket in found for each in permutations(ticket)] if roving else found
    else:
        # The last group fills whatever places are left.
        found = list(product(*groups, *groups[-1:] * (size - len(groups))))
    valid = dict.fromkeys(
        each if pool.ordered else tuple(sorted(each)) for each in found if len({*each}) == len(each) == size
    )
    if not valid:
        raise InputError(
            f"does not name {size} different runners.", 'For every order of more, write "box" first.'
        )
    return list(valid)
