"""What each row of a slate is a bet on: its market, selection, side and kind."""

from collections.abc import Hashable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from railbird.betting.payoffs import BET_TYPES
from railbird.numerics.arrays import Floats, Ints, filled
from railbird.reading.price_lists import carried_down
from railbird.reading.slate.columns import first_rows, refuse
from railbird.reading.slate.fields import CARD, TERMS, are_terms
from railbird.reading.slate.rivals import Group, fixture_in, is_a_line, is_kind_of_market
from railbird.reading.tables.table import Table
from railbird.staking.shrinkage import WHOLE_FIELD
from railbird.staking.slate import Listing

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
    picks, racing = [name.lower() for name in selection], _is_racing(table)
    on_place = (bet != "win") | ("place_odds" in table)

    if {"off", "event", "market"} & {*names}:
        market, events, kinds = _names(table, names)
    else:
        if independent is None and len(table) > 1:
            is_card = table.header.layout is CARD
            independent = False if is_card else _are_separate(picks, odds, chance, racing=bool(racing))
        codes = np.unique(first_rows(picks), return_inverse=True)[1]
        market, events = [str(code + 1) for code in codes * bool(independent)], [""] * len(table)
        # Horses with no race may be one from each of several.
        kinds, racing, on_place = events, False, on_place & False

    groups = first_rows(map(str.lower, market))
    runners = first_rows(zip(groups.tolist(), picks, strict=True))
    # Places are paid in a field, which has one winner.
    keys, fields = dict[int, Hashable](), set(groups[on_place].tolist())
    for rows in _selections_by_group(groups, runners):
        if independent is not False and (first := rows[0]) not in fields:
            figures = filled(chance[rows], 0).tolist(), float(filled(1 / odds[rows], 0).sum())
            group = Group(events[first], kinds[first], [picks[row] for row in rows], *figures, racing)
            keys |= zip(rows, group.rivals(), strict=True)
    markets = first_rows(zip(groups.tolist(), map(keys.get, runners.tolist()), strict=True))
    together = _events(events, kinds, groups)
    return Listing(
        event=[market[row][: len(events[row])] or market[row] for row in together.tolist()],
        market=market,
        selection=selection,
        event_code=markets if independent else together,
        market_code=markets,
        runner_code=runners,
        side=side,
        bet=bet,
        bookmaker=table.text("bookmaker").fill_null("").to_list() if "bookmaker" in table else None,
        independent=independent,
    )


def _is_racing(table: Table) -> bool | None:
    column = table.header.column
    if column("event").mentions("match|game|fixture|matchup"):
        return False
    of_a_race = column("event").mentions("race") or column("course").mentions("course|track")
    return of_a_race or column("selection").mentions("horse|dog") or None


def _names(table: Table, names: dict[str, pl.Series]) -> tuple[list[str], list[str], list[str]]:
    """Each row's whole name; and in lower case the parts that name its event, and its market in that."""
    *_, last = names
    if names[last].has_nulls():
        table.refuse(names[last].is_null(), last, "is empty.", "Name the race or market.")
    parts = {role: [name or "" for name in text.to_list()] for role, text in names.items()}
    whole = [" ".join(filter(None, row)) for row in zip(*parts.values(), strict=True)]
    kinds = [name.lower() for name in parts.pop("market", [""] * len(table))]
    events = ["|".join(filter(None, row[1:])).lower() for row in zip(kinds, *parts.values(), strict=True)]
    if parts and not {"off", "event"} & {*names}:
        # A day or a course is no event, unless the markets are of kinds that need one.
        events = [event * is_kind_of_market(kind) for event, kind in zip(events, kinds, strict=True)]
    return whole, events, kinds


def _selections_by_group(groups: Ints, runners: Ints) -> list[list[int]]:
    """The first row of each selection, in the groups that have several."""
    rows: dict[int, list[int]] = {}
    for row in sorted({*runners.tolist()}):
        rows.setdefault(groups[row], []).append(row)
    return [each for each in rows.values() if len(each) > 1]


def _events(events: list[str], kinds: list[str], groups: Ints) -> Ints:
    """Markets share an event by name, or by a match that they name. Kinds of market with neither may too."""

    def key(row: int) -> Hashable:
        event, kind = events[row], kinds[row]
        return (
            fixture_in(event)
            or event
            or fixture_in(kind, whole=False)
            or ("" if is_kind_of_market(kind) else row)
        )

    keys = {row: key(row) for row in {*groups.tolist()}}
    return first_rows(keys[row] for row in groups.tolist())


def _selections(table: Table) -> list[str]:
    """Each row's selection, with any player and line that columns of their own give."""
    names = table.text("selection")
    if not names.count():
        return [f"line {line}" for line in table.lines]
    if names.has_nulls():
        table.refuse(names.is_null(), "selection", "is empty.", "Name it.")
    parts = [table.text(role).to_list() for role in ("player", "selection", "line") if role in table]
    return [" ".join(filter(None, row)) for row in zip(*parts, strict=True)]


def _terms(table: Table, roles: list[str]) -> tuple[Words, Words]:
    """Each row's side and kind, from whichever columns speak of them. The default is a win back."""
    said = [table.words(role, TERMS).to_list() for role in roles if role in table]
    said += [[role * bool(on) for on in table.flag(role)] for role in ("lay", "each_way") if role in table]
    words = [" ".join(filter(None, row)).split() for row in zip([""] * len(table), *said, strict=True)]
    back, lay, *types = np.array([[word in row for row in words] for word in ("back", "lay", *BET_TYPES)])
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
    kind = (np.arange(len(types))[:, None] * types).max(axis=0)
    return np.where(lay, "lay", "back"), np.array([*BET_TYPES])[kind]


def _are_separate(picks: list[str], odds: Floats, chance: Floats, *, racing: bool) -> bool | None:
    """Whether rows with no market are separate bets or rivals, where they leave no doubt."""
    once = np.unique(first_rows(picks))
    total, book = np.nansum(chance[once]), np.nansum(1 / odds[once])
    plain = not any(map(is_a_line, picks))
    # Two separate bets at 50% sum to 1 too, and as rivals they would pass for a sure win.
    if abs(total - 1) < 1 - WHOLE_FIELD and (racing or (plain and book > 1)):
        return False
    return True if total > SEPARATE and plain and not racing else None
