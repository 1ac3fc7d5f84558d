"""The answers to every question that a bet history leaves open. A layout's `reading` has the same keys."""

from dataclasses import dataclass
from typing import Literal, get_args, get_type_hints


@dataclass(frozen=True, kw_only=True)
class Conventions:
    # How rows become bets, where they do not give odds, a stake and a result.
    structure: Literal["", "statement", "settlements", "holdings", "positions", "wallet", "fills"] = ""
    # A contract's prices, and its money, are in dollars (1) or in cents (100). The price may always be Yes's.
    per_dollar: float = 1
    money_per_dollar: float = 1
    priced_as_yes: bool = False
    # The role that gives each result or count of wins, and any role of the pick that a result is set against.
    result: str = ""
    counted: bool = False
    versus: str = ""
    # Which bets are lays: those that a column of sides marks, all, those with a layer's liability, or none.
    lays: Literal["marked", "all", "liable", "none"] = "marked"
    # Whether picks such as "Lay Kite" and "Kite EW" mean it. Only the money can show that.
    picks_marked: bool = False
    lay_stake: Literal["backer", "liability"] = "backer"
    lay_result: Literal["bet", "selection"] = "bet"
    # What a stake of 1 is worth in the money of the profits. At 0 the stakes are not given.
    unit: float = 1
    each_way_stake: Literal["whole", "half"] = "whole"
    # The role that says what came of the stake, what it holds, and how it shows a loss.
    amount: str = ""
    money: Literal["net", "gross", "running"] = "net"
    losses: Literal["negative", "zero", "positive"] = "negative"
    fees_taken: bool = False
    # Returns on stakes that are not given only tell a win from a loss.
    profits_known: bool = True
    # Whether each row's money is checked, and whether it may show a boost or a deduction.
    checked: bool = True
    adjusted: bool = True
    # Whether a parlay's rows have their own prices, and where legs stand that have no type.
    leg_prices: bool = False
    bare_legs: Literal["", "above", "below"] = ""
    # Whether a row with no name is the file's owner's.
    own_bets: bool = False
    # Whether dates can be read, or only told apart as text.
    dated: bool = True

    def check(self) -> None:
        for name, kind in get_type_hints(Conventions).items():
            value, choices = getattr(self, name), get_args(kind)
            if not (
                value in choices if choices else isinstance(value, int | float if kind is float else kind)
            ):
                raise ValueError(f"{name} cannot be {value!r}")
