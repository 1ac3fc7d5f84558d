"""What each row of a slate is a bet on: its market, selection, side and kind."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from railbird.betting.payoffs import BET_TYPES
from railbird.errors import InputError
from railbird.numerics.arrays import Floats
from railbird.reading.price_lists import carried_down
from railbird.reading.slate.columns import first_rows, refuse
from railbird.reading.slate.fields import CARD, TERMS, are_terms
from railbird.reading.tables.table import Table
from railbird.staking.shrinkage import WHOLE_FIELD
from railbird.staking.slate import Listing
from railbird.wording import Advice, OptionName, Phrase

# Chances that sum past this are no miscounted field, but separate bets.
SEPARATE = 1.1
Words = NDArray[np.str_]


def read_listing(table: Table, odds: Floats, chance: Floats, independent: bool | None) -> Listing:
    roles = ("date", "course", "off", "event", "market")
    names = {role: text for role in roles if role in table and (text := carried_down(table, role)).count()}
    # Beside a race, a column headed Market often says only win or place.
    terms = ["side", "bet"]
    if "market" in names and {"off", "event"} & {*names} and are_terms(table.header.column("market").cells):
        terms.append("market")
        del names["market"]
    selection, (side, bet) = _selections(table), _terms(table, terms)

    if not {"off", "event", "market"} & {*names}:
        if independent is None and len(table) > 1:
            independent = _are_separate(table, selection, odds, chance)
        codes = np.unique(first_rows(map(str.lower, selection)), return_inverse=True)[1]
        market = [str(code + 1) for code in codes * bool(independent)]
        return _listing(market, selection, side, bet, independent=independent)
    if independent is not None:
        problem = "is for a table with no market column, and this one has one."
        raise InputError(problem, "Leave it out.", subject=OptionName("independent"), file=table.file)
    *_, last = names
    if names[last].has_nulls():
        table.refuse(names[last].is_null(), last, "is empty.", "Name the race or market.")
    parts = list(zip(*(text.to_list() for text in names.values()), strict=True))
    market = [" ".join(filter(None, row)) for row in parts]
    event = [" ".join(filter(None, row[:-1])) for row in parts] if {"event", "market"} <= {*names} else None
    return _listing(market, selection, side, bet, event=event)


def _listing(market: list[str], selection: list[str], side: Words, bet: Words, **more: Any) -> Listing:
    markets = first_rows(map(str.lower, market))
    runners = first_rows(zip(markets.tolist(), map(str.lower, selection), strict=True))
    return Listing(
        market=market,
        selection=selection,
        market_code=markets,
        runner_code=runners,
        side=side,
        bet=bet,
        **more,
    )


def _selections(table: Table) -> list[str]:
    names = table.text("selection")
    if not names.count():
        return [f"line {line}" for line in table.lines]
    if names.has_nulls():
        table.refuse(names.is_null(), "selection", "is empty.", "Name it.")
    return names.to_list()


def _terms(table: Table, roles: list[str]) -> tuple[Words, Words]:
    """Each row's side and kind, from whichever columns speak of them. The default is a win back."""
    said = [table.words(role, TERMS).to_list() for role in roles if role in table]
    said += [[role * bool(on) for on in table.flag(role)] for role in ("lay", "each_way") if role in table]
    if not said:
        words = np.full(len(table), "")
    else:
        words = np.array([f" {' '.join(filter(None, row))} " for row in zip(*said, strict=True)])
    back, lay, *types = (np.strings.find(words, f" {word} ") >= 0 for word in ("back", "lay", *BET_TYPES))
    refuse(table, back & lay, None, "the row is marked both back and lay.", "Keep one.")
    place = types[list(BET_TYPES).index("place")]
    refuse(
        table,
        place & (np.sum(types, axis=0) > 1),
        None,
        "the row is marked as two kinds of bet.",
        "Keep one.",
    )
    price = table.header.column("odds")
    if price.mentions("lay") and not price.mentions("back"):
        lay = ~back
    return np.where(lay, "lay", "back"), np.select(types[::-1], list(BET_TYPES)[::-1], "win")


def _are_separate(table: Table, selection: list[str], odds: Floats, chance: Floats) -> bool:
    """Whether rows with no market are separate bets, where their chances leave no doubt."""
    once = np.unique(first_rows(map(str.lower, selection)))
    total, book = np.nansum(chance[once]), np.nansum(1 / odds[once])
    are_runners = table.header.column("selection").mentions("horse|runner|dog")
    if total > SEPARATE and not are_runners:
        return True
    # Two separate bets at 50% sum to 1 too, and as rivals they would pass for a sure win.
    is_field = abs(total - 1) < 1 - WHOLE_FIELD and (are_runners or book > 1)
    if is_field or len(once) == 1 or table.header.layout is CARD:
        return False
    raise InputError(
        "there is no market column, so these could be rivals in one race or separate bets.",
        Phrase("{}, or add a column headed market.", Advice("independent", False, True)),
        file=table.file,
    )
