"""The prices of a slate's bets and the money on them."""

import numpy as np
import polars as pl

from railbird.numerics.arrays import Flags, Floats, filled
from railbird.reading.slate.columns import first_rows, floats, quoted, refuse
from railbird.reading.tables.table import Table
from railbird.staking.slate import MAX_ODDS, Listing

_AMOUNTS = {"max_stake": "max_stake", "held": "held", "stake": "proposed", "place_stake": "place_proposed"}


def read_money(table: Table) -> dict[str, Floats]:
    """`max_stake`, `held`, `proposed` and `place_proposed`."""
    amounts = {role: floats(table, role, Table.number) for role in _AMOUNTS}
    for role, amount in amounts.items():
        refuse(table, amount < 0, role, "must be an amount of money, 0 or more.")
    return {_AMOUNTS[role]: amount for role, amount in amounts.items()}


def read_prices(table: Table, role: str, *, closed: Flags, staked: Flags) -> Floats:
    """Decimal odds. Only a row that is `closed` to new stakes may have a tote's 1.0."""
    odds = floats(table, role, quoted)
    refuse(table, (odds == 1) & ~closed, role, "must be above 1.", "Correct the price, or leave it empty.")
    refuse(table, odds > MAX_ODDS, role, f"is past the limit of {MAX_ODDS:,.0f}.")
    refuse(
        table, staked & ~(odds > 1), role, "must be above 1 for a bet with money on it.", "Give the price."
    )
    return odds


def read_place_fraction(table: Table, each_way: Flags) -> Floats:
    role = "place_fraction"
    if not each_way.any():
        return np.full(len(table), np.nan)
    table.require(role)
    divisor = table.text(role).str.extract(r"(?i)^1\s*/\s*([1-9][0-9]?)(?:th)?(?: (?:the )?odds)?$")
    fraction = table.chance(role, strict=False).fill_null(1 / divisor.cast(pl.Float64)).to_numpy()
    problem = "must be the share of the odds paid for a place, like 0.2 or 1/5."
    refuse(table, each_way & (filled(fraction, 0) == 0), role, problem)
    return fraction


def read_pools(table: Table, listing: Listing) -> dict[str, Floats]:
    """`pool_size` and `place_pool_size`, each of which need stand only once in its race."""
    pools = {
        role: floats(table, role, Table.number) for role in ("pool_size", "place_pool_size") if role in table
    }
    for role, size in pools.items():
        refuse(table, size <= 0, role, "must be an amount of money above 0.")
        # Bookmakers at fixed odds may stand beside the tote.
        pool = first_rows(
            zip(
                listing.market_code.tolist(),
                listing.bet.tolist(),
                listing.bookmaker or listing.market,
                strict=True,
            )
        )
        largest = np.full(len(size), np.nan)
        np.fmax.at(largest, pool, size)
        refuse(
            table,
            size < 0.9 * largest[pool],
            role,
            "differs within its race.",
            "Give the whole pool, and not each runner's share.",
        )
        pools[role] = largest[pool]
    if "place_pool_size" in pools:
        pools["pool_size"] = np.where(
            listing.bet == "place",
            filled(pools["place_pool_size"], pools.get("pool_size", np.nan)),
            pools.get("pool_size", np.nan),
        )
    if pools:
        pooled = np.isin(listing.market_code, listing.market_code[pools["pool_size"] > 0])
        refuse(
            table,
            pooled & (listing.side == "lay"),
            None,
            "a lay cannot be sized in a race with a pool.",
            "Leave out one or the other.",
        )
        refuse(
            table,
            (pools["pool_size"] > 0) & (listing.bet == "each_way"),
            None,
            "an each-way bet goes into two pools.",
            "Give its win and its place a row each.",
        )
    return pools
