"""The prices of a slate's bets and the money on them."""

import numpy as np
import polars as pl

from railbird.numerics.arrays import Flags, Floats, filled
from railbird.reading.slate.columns import floats, quoted, refuse
from railbird.reading.tables.table import Table
from railbird.staking.slate import MAX_ODDS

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
