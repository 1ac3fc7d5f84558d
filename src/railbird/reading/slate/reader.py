"""A day's bets, or the output of `card`."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from railbird.numerics.arrays import Floats, Ints
from railbird.reading import limits
from railbird.reading.formats.sources import Source
from railbird.reading.options import ReadOptions
from railbird.reading.price_lists import without_totals
from railbird.reading.skipped import Skipped
from railbird.reading.slate.chances import given_chances, read_chances
from railbird.reading.slate.columns import filled, first_rows, floats, refuse
from railbird.reading.slate.fields import CARD, FIELDS, LAYOUTS, is_derived
from railbird.reading.slate.listing import Listing, read_listing
from railbird.reading.slate.terms import read_money, read_place_fraction, read_prices
from railbird.reading.tables.roles import ColumnSample
from railbird.reading.tables.table import Table, read_table
from railbird.staking.bets import Bets
from railbird.staking.shrinkage import toward_prices

__all__ = ["FIELDS", "LAYOUTS", "Slate", "read_slate"]

MAX_BETS = 20_000
MAX_BETS_IN_MARKET = 500


@dataclass(frozen=True)
class Slate:
    """`bets` has an item for each row, then one for each of `extra_places`: the rows with `place_odds`."""

    listing: Listing
    numbers: dict[str, Floats]  # by column, with NaN for a blank
    bets: Bets
    extra_places: Ints
    has_proposal: bool
    unused: list[str]  # the headings of columns that play no part
    skipped: tuple[Skipped, ...]


def read_slate(source: Source, *, independent: bool | None = None, **options: Unpack[ReadOptions]) -> Slate:
    """`independent` says whether rows with no market are separate bets or rivals."""
    table = read_table(source, FIELDS, layouts=LAYOUTS, **options)
    if len(table) > MAX_BETS:
        raise limits.too_large("the slate", MAX_BETS, "bets", "Give one day at a time.", file=table.file)
    table, skipped = without_totals(table)
    listing, numbers = _rows(table, independent)
    (extra,) = (~np.isnan(numbers["place_odds"])).nonzero()
    bets = _bets(listing, numbers, extra)
    if "confidence" in table:
        trust = filled(floats(table, "confidence", Table.chance), 1)
        bets = toward_prices(bets, np.append(trust, trust[extra]))
        numbers |= {"confidence": trust, "shrunk_probability": bets.probability[: len(table)]}
    has_proposal = not np.isnan([numbers["proposed"], numbers["place_proposed"]]).all()
    return Slate(listing, numbers, bets, extra, has_proposal, _unused(table), skipped)


def _rows(table: Table, independent: bool | None) -> tuple[Listing, dict[str, Floats]]:
    is_card = table.header.layout is CARD
    if is_card:
        table.decisions.update({(role, "odds format"): "decimal" for role in ("odds", "place_odds")})
    money = read_money(table)
    closed = (money["max_stake"] == 0) | is_card
    odds = read_prices(table, "odds", closed=closed, staked=(money["held"] > 0) | (money["proposed"] > 0))
    place_odds = read_prices(table, "place_odds", closed=closed, staked=money["place_proposed"] > 0)
    given = given_chances(table)
    listing = read_listing(table, odds, given, independent)
    _check_listing(table, listing, money)

    problem = "differs from the odds of this place bet. Put its price under odds alone."
    refuse(table, (listing.bet == "place") & (place_odds > 0) & (place_odds != odds), "place_odds", problem)
    # Only a win back brings its place price with it as a second bet.
    place_odds[(listing.bet != "win") | (listing.side == "lay")] = np.nan
    on_place = (listing.bet != "win") | (place_odds > 0)
    return listing, {
        "odds": odds,
        **read_chances(table, listing, given, priced=odds > 0, on_place=on_place),
        "place_odds": place_odds,
        "place_fraction": read_place_fraction(table, listing.bet == "each_way"),
        **money,
    }


def _check_listing(table: Table, listing: Listing, money: dict[str, Floats]) -> None:
    # A row that only records money held at an earlier price may repeat a bet.
    record = (money["max_stake"] == 0) & (money["held"] > 0)
    keys = (listing.runner_code, listing.side, listing.bet, record)
    first = first_rows(zip(*(key.tolist() for key in keys), strict=True))
    refuse(
        table,
        (first < np.arange(len(table))) & ~record,
        None,
        lambda row: (
            f'"{listing.selection[row]:.60}" is listed twice as a {listing.bet[row]} {listing.side[row]} '
            f'in market "{listing.market[row]:.60}". Keep the better price.'
        ),
    )
    refuse(
        table,
        np.bincount(listing.market_code)[listing.market_code] > MAX_BETS_IN_MARKET,
        None,
        lambda row: (
            f'market "{listing.market[row]:.60}" is past the limit of {MAX_BETS_IN_MARKET} bets. '
            "Check the market column."
        ),
    )


def _bets(listing: Listing, numbers: dict[str, Floats], extra_places: Ints) -> Bets:
    count = len(listing.market)
    row = np.append(np.arange(count), extra_places)
    is_extra = np.arange(len(row)) >= count

    def column(name: str, blank: float = 0) -> Floats:
        return filled(numbers[name][row], blank)

    probability, bet = column("probability"), listing.bet[row]
    return Bets.of(
        listing.market_code[row],
        np.where(is_extra, column("place_odds", 1), column("odds", 1)),
        probability,
        selection=listing.runner_code[row],
        lay=listing.side[row] == "lay",
        place=(bet == "place") | is_extra,
        each_way=bet == "each_way",
        p_place=np.fmax(numbers["p_place"][row], probability),
        places=column("places", 1).astype(int),
        place_fraction=column("place_fraction"),
        max_stake=column("max_stake", np.inf),
        held=column("held") * ~is_extra,
        proposed=np.where(is_extra, column("place_proposed"), column("proposed")),
    )


def _unused(table: Table) -> list[str]:
    """A cap or a side under a strange heading would change the stakes, so it must not pass unseen."""
    header = table.header
    spare = (p for p, heading in enumerate(header.headings) if heading and p not in header.positions.values())
    columns = () if header.layout else (ColumnSample(header.headings[p], header.sample(p)) for p in spare)
    return [column.heading for column in columns if column.cells and not is_derived(column)]
