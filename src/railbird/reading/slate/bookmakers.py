"""Slates with a column of prices for each bookmaker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from railbird.numerics.arrays import Floats, filled
from railbird.options.groups import Reading
from railbird.reading.bets.words import are_figures
from railbird.reading.formats.containers import corrected
from railbird.reading.slate.chances import given_chances
from railbird.reading.slate.columns import floats
from railbird.reading.slate.fields import FIELDS, NOT_OFFERED, is_derived
from railbird.reading.slate.terms import read_prices
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import keys_of, locate_column, plain, words_of
from railbird.reading.tables.table import Table, table_of
from railbird.staking.slate import Listing

_PRICE = ("odds", "price", "dec", "decimal")
_LIMIT = ("max", "limit", "max stake", "available", "liquidity")
# Most of a bookmaker's prices are within this factor of the bettor's own fair odds.
_NEAR = 1.6


def with_bookmakers(header: Header, names: Sequence[str], options: Reading) -> tuple[Header, list[str]]:
    """The bookmakers, and the header with a role for each one's prices and any limits."""
    if names:
        for name in names:
            if locate_column(header.headings, name) is None:
                raise header.unheaded(name)
        places = sorted({locate_column(header.headings, name) or 0 for name in names})
    elif len(places := _price_columns(header, options)) < 2:
        return header, []
    roles, found = {"odds": places[0]}, []
    for at in places:
        words = header.headings[at].split()
        found.append(name := " ".join(word for word in words if plain(word) not in _PRICE) or " ".join(words))
        roles[f"{name} odds"] = at
        limits = (locate_column(header.headings, f"{name} {word}") for word in _LIMIT)
        roles |= {f"{name} limit": limit for limit in limits if limit is not None}
    others = {role: at for role, at in header.positions.items() if at not in roles.values()}
    rivals = {role: each for role, each in header.rivals.items() if role != "odds"}
    return replace(header, positions=others | roles, rivals=rivals), found


def _price_columns(header: Header, options: Reading) -> list[int]:
    """Where no column is plainly the odds, those whose figures are prices for the bettor's chances."""
    role = next(each for each in FIELDS if each.role == "odds")
    taken = {at for name, at in header.positions.items() if name != "odds"}
    usual = {plain(name) for name in ("odds", *role.names, *role.fallbacks)}
    spare = {
        at: each for at, each in enumerate(header.columns) if at not in taken and each.heading and each.cells
    }
    if "odds" in corrected(options, header.grid).column or any(
        usual.intersection(keys_of(each.heading)) for each in spare.values()
    ):
        return []
    ruled_out = f"{NOT_OFFERED}|lay|open|opening|early|previous|last|avg|average|mean|{'|'.join(_LIMIT)}"
    roles = {
        words_of(each.heading): at
        for at, each in spare.items()
        if are_figures(each.cells) and not (each.mentions(ruled_out) or is_derived(each))
    }
    if len(roles) < 2:
        return []
    table = table_of(replace(header, positions={**header.positions, **roles}), (), options)
    chance, found = given_chances(table), []
    for name, at in roles.items():
        figures = table.number(name, strict=False)
        # Bare figures of 100 and up would be in doubt, and are more likely money.
        if figures.count() and (figures >= 100).all() and not table.says(r"^\+", name).any():
            continue
        value = floats(table, name, lambda table, role: table.odds(role, strict=False)) * chance
        if 2 * ((value > 1 / _NEAR) & (value < _NEAR)).sum() > np.isfinite(value).sum():
            found.append(at)
    return found


def read_offers(table: Table, names: list[str]) -> tuple[Floats, Floats]:
    """Each row's price and limit at each bookmaker."""
    nothing = np.zeros(len(table), bool)
    prices = [read_prices(table, f"{name} odds", closed=nothing, staked=nothing) for name in names]
    limits = [filled(floats(table, f"{name} limit", Table.number), np.inf).clip(0) for name in names]
    return np.transpose(prices), np.transpose(limits)


def a_row_for_each_price(
    listing: Listing, numbers: dict[str, Floats], names: list[str], prices: Floats, limits: Floats
) -> tuple[Listing, dict[str, Floats]]:
    """Each bet's prices from the best down, as far as limits make them needed. The best has its money."""
    order = filled(prices * np.where(listing.side == "lay", 1, -1)[:, None], np.inf).argsort(kind="stable")
    prices, limits = (np.take_along_axis(each, order, 1) for each in (prices, limits))
    # The row's own cap is for all its prices together.
    wanted, before = (
        filled(numbers["max_stake"], np.inf)[:, None],
        np.pad(limits.cumsum(1), ((0, 0), (1, 0)))[:, :-1],
    )
    row, place = (((before < wanted) & np.isfinite(prices)) | (np.arange(len(names)) == 0)).nonzero()
    most = np.minimum(limits[row, place], wanted[row, 0] - before[row, place])
    numbers = {name: values[row] for name, values in numbers.items()}
    for name in ("held", "proposed", "place_proposed", "place_odds"):
        numbers[name][place > 0] = np.nan
    numbers |= {"odds": prices[row, place], "max_stake": np.where(np.isinf(most), np.nan, most)}
    return replace(listing[row], bookmaker=[names[at] for at in order[row, place]]), numbers
