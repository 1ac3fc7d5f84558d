"""The chances of a slate, which describe the runner and the race whatever the bet."""

import numpy as np

from railbird.numerics.arrays import Flags, Floats, Ints, filled
from railbird.reading.slate.columns import floats, quoted, refuse
from railbird.reading.tables.table import Table
from railbird.staking.slate import Listing

MAX_PLACES = 20
# How far rounding may take a market's chances past their total.
ROUNDING = 0.0025


def given_chances(table: Table) -> Floats:
    """Each row's chance of winning, which a file may give as its own fair odds."""
    if "probability" in table:
        return floats(table, "probability", Table.chance)
    if "fair_odds" not in table and "p_place" not in table:
        table.require("probability")
    return 1 / floats(table, "fair_odds", quoted)


def read_chances(
    table: Table, listing: Listing, given: Floats, *, priced: Flags, on_place: Flags
) -> dict[str, Floats]:
    """`probability`, `p_place` and `places`, the same on every row of a runner."""
    win = _shared(table, listing, "probability", given, listing.runner_code)
    p_place = places = np.full(len(table), np.nan)
    if on_place.any():
        p_place, places = _places(table, listing, on_place)
        # With nothing said of the win, a placed runner is as likely to be first as in any other place.
        on_win = np.isin(listing.runner_code, listing.runner_code[listing.bet != "place"])
        win = filled(win, np.where(on_win, np.nan, p_place / places))
        _check_minor_places(table, listing, np.where(on_place, p_place - win, np.nan), places)
    if (missing := np.isnan(win) & priced).any():
        role = "fair_odds" if "fair_odds" in table and "probability" not in table else "probability"
        table.require(role)
        refuse(table, missing, role, "is empty.", "Give the chance that the selection wins.")
    total = _market_totals(listing, win)
    refuse(
        table,
        total > 1 + ROUNDING,
        None,
        lambda row: (
            f'the chances in market "{listing.market[row]:.60}" sum to {total[row]:.4g}, but only one '
            "selection can win."
        ),
        "Lower them, or give separate markets separate names.",
    )
    return {"probability": win / np.maximum(total, 1), "p_place": p_place, "places": places}


def _places(table: Table, listing: Listing, on_place: Flags) -> tuple[Floats, Floats]:
    if "p_place" not in table:
        problem = "a place or each-way bet needs the columns p_place (its chance of a place) and places."
        refuse(table, on_place, None, problem, "Add them: probability is always the chance of winning.")
    table.require("places")
    places = np.where(on_place, floats(table, "places", Table.count), np.nan)
    refuse(table, (places < 1) | (places > MAX_PLACES), "places", f"must be from 1 to {MAX_PLACES}.")
    places = _shared(table, listing, "places", places, listing.market_code)
    p_place = _shared(table, listing, "p_place", floats(table, "p_place", Table.chance), listing.runner_code)
    for role, values in (("p_place", p_place), ("places", places)):
        refuse(table, on_place & np.isnan(values), role, "is empty, but a place bet needs it.", "Fill it in.")
    return p_place, places


def _check_minor_places(table: Table, listing: Listing, minor: Floats, places: Floats) -> None:
    problem = "is below the chance of winning, which it includes."
    refuse(table, minor < -ROUNDING, "p_place", problem)
    total = _market_totals(listing, _firsts(minor, listing.runner_code))
    refuse(
        table,
        total > places * (1 + ROUNDING) - 1,
        None,
        lambda row: (
            f'in market "{listing.market[row]:.60}" the chances of a place without a win sum to '
            f"{total[row]:.4g}, which is more than {places[row]:g} places allow."
        ),
        "Lower p_place.",
    )


def _market_totals(listing: Listing, values: Floats) -> Floats:
    """For each row, the sum over its market's runners."""
    once = listing.runner_code == np.arange(len(values))
    return np.bincount(listing.market_code, filled(values, 0) * once)[listing.market_code].astype(float)


def _firsts(values: Floats, group: Ints) -> Floats:
    """For each row, the first value that its group gives."""
    (given,) = (~np.isnan(values)).nonzero()
    first = np.full(len(values), len(values))
    np.minimum.at(first, group[given], given)
    return np.append(values, np.nan).take(first[group])


def _shared(table: Table, listing: Listing, role: str, values: Floats, group: Ints) -> Floats:
    """Fill the blanks of a column whose value must be the same throughout a runner or a market."""
    first = _firsts(values, group)
    refuse(
        table,
        np.abs(values - first) > 1e-6,
        None,
        lambda row: (
            f'{role} {values[row]:g} of "{listing.selection[row]:.60}" differs from the {first[row]:g} '
            f'above it in market "{listing.market[row]:.60}".'
        ),
        "Make them agree: they describe the runner and the race, whatever the bet.",
    )
    return first
