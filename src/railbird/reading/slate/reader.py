"""A day's bets, or the output of `card`."""

import numpy as np

from railbird.betting.payoffs import BET_TYPES
from railbird.numerics.arrays import Floats, filled
from railbird.options.groups import SlateReading
from railbird.reading import limits
from railbird.reading.formats.sources import Source
from railbird.reading.price_lists import without_totals
from railbird.reading.skipped import Skipped
from railbird.reading.slate.bookmakers import a_row_for_each_price, read_offers, with_bookmakers
from railbird.reading.slate.chances import given_chances, read_chances
from railbird.reading.slate.columns import first_rows, floats, refuse
from railbird.reading.slate.fields import CARD, FIELDS, LAYOUTS, is_derived
from railbird.reading.slate.listing import read_listing
from railbird.reading.slate.terms import read_money, read_place_fraction, read_pools, read_prices
from railbird.reading.tables.table import Table, read_header, table_of
from railbird.staking.slate import MAX_BETS, Listing, Slate

MAX_BETS_IN_MARKET = 500


def read_slate(source: Source, options: SlateReading) -> tuple[Slate, tuple[Skipped, ...]]:
    header, bookmakers = with_bookmakers(
        read_header(source, FIELDS, LAYOUTS, options), options.bookmakers, options
    )
    table = table_of(header, FIELDS, options)
    if len(table) > MAX_BETS:
        raise limits.too_large("the slate", MAX_BETS, "bets", "Give one day at a time.", file=table.file)
    table, skipped = without_totals(table)
    offers = read_offers(table, bookmakers) if bookmakers else None
    listing, numbers = _rows(table, options.independent, np.fmax.reduce(offers[0], 1) if offers else None)
    numbers |= read_pools(table, listing)
    if "confidence" in table:
        numbers["confidence"] = filled(floats(table, "confidence", Table.chance), 1)
    if offers:
        listing, numbers = a_row_for_each_price(listing, numbers, bookmakers, *offers)
    return Slate(listing, numbers, _unused(table)), skipped


def _rows(table: Table, independent: bool | None, odds: Floats | None) -> tuple[Listing, dict[str, Floats]]:
    is_card = table.header.layout is CARD
    if is_card:
        for role in ("odds", "place_odds"):
            table.settle(role, "odds_format", ["decimal"])
    money = read_money(table)
    closed = (money["max_stake"] == 0) | is_card
    if odds is None:
        odds = read_prices(table, "odds", closed=closed, staked=(money["held"] > 0) | (money["proposed"] > 0))
    place_odds = read_prices(table, "place_odds", closed=closed, staked=money["place_proposed"] > 0)
    given = given_chances(table)
    listing = read_listing(table, odds, given, independent)
    _check_listing(table, listing, odds, money)

    problem = "differs from the odds of this place bet.", "Put its price under odds alone."
    refuse(table, (listing.bet == "place") & (place_odds > 0) & (place_odds != odds), "place_odds", *problem)
    # Only a win back brings its place price with it as a second bet.
    place_odds[(listing.bet != "win") | (listing.side == "lay")] = np.nan
    types = [BET_TYPES[name] for name in listing.bet.tolist()]
    on_place = np.array([each.on_place > 0 for each in types]) | (place_odds > 0)
    return listing, {
        "odds": odds,
        **read_chances(table, listing, given, priced=odds > 0, on_place=on_place),
        "place_odds": place_odds,
        "place_fraction": read_place_fraction(table, np.array([each.has_terms for each in types])),
        **money,
    }


def _check_listing(table: Table, listing: Listing, odds: Floats, money: dict[str, Floats]) -> None:
    # A row that only records money held at an earlier price may repeat a bet.
    record = (money["max_stake"] == 0) & (money["held"] > 0)
    keys = [key.tolist() for key in (listing.runner_code, listing.side, listing.bet, record)]
    distinct = first_rows(zip(*keys, strict=True)) == np.arange(len(table))
    # An exchange offers so much at each of several prices.
    ladder = np.where(money["max_stake"] > 0, odds, 0).tolist()
    first = first_rows(zip(*keys, ladder, listing.bookmaker or ladder, strict=True))
    refuse(
        table,
        (first < np.arange(len(table))) & ~record,
        None,
        lambda row: (
            f'"{listing.selection[row]:.60}" is listed twice as a {listing.bet[row]} {listing.side[row]} '
            f'in market "{listing.market[row]:.60}".'
        ),
        "Keep the better price, or add a column headed bookmaker.",
    )
    refuse(
        table,
        np.bincount(listing.market_code, distinct)[listing.market_code] > MAX_BETS_IN_MARKET,
        None,
        lambda row: f'market "{listing.market[row]:.60}" is past the limit of {MAX_BETS_IN_MARKET} bets.',
        "Check the market column.",
    )


def _unused(table: Table) -> list[str]:
    """A cap or a side under a strange heading would change the stakes, so it must not pass unseen."""
    return [each.heading for each in table.header.unused() if not (table.header.layout or is_derived(each))]
