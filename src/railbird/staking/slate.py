"""A day's bets as they were listed, and the same as the solver takes them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from railbird.numerics.arrays import Floats, Ints, filled
from railbird.staking.bets import Bets
from railbird.staking.shrinkage import toward_prices

MAX_BETS = 20_000
MAX_ODDS = 1e9


@dataclass(frozen=True, kw_only=True)
class Listing:
    """What each row is a bet on. Names are only shown: codes say which rows share a market or runner."""

    market: list[str]
    selection: list[str]
    market_code: Ints
    runner_code: Ints
    side: NDArray[np.str_]
    bet: NDArray[np.str_]
    # The match or race, where it is named apart from the market.
    event: list[str] | None = None
    # Whether the rows were taken as separate bets, where no market is named.
    independent: bool | None = None

    @classmethod
    def of_backs(cls, market: list[str], selection: list[str]) -> "Listing":
        """A win back of each row's own runner."""
        count, codes = len(market), np.unique(market, return_inverse=True)[1]
        side, bet = np.full(count, "back"), np.full(count, "win")
        return cls(
            market=market,
            selection=selection,
            market_code=codes,
            runner_code=np.arange(count),
            side=side,
            bet=bet,
        )


@dataclass(frozen=True)
class Slate:
    listing: Listing
    # Any of the columns that docs/slate.md lists, with NaN for a blank. A `stake` is called `proposed`.
    numbers: dict[str, Floats]
    # The headings of columns that played no part.
    unused: list[str] = field(default_factory=list)

    def column(self, name: str, blank: float = np.nan) -> Floats:
        return (
            filled(self.numbers[name], blank)
            if name in self.numbers
            else np.full(len(self.listing.bet), blank)
        )

    @cached_property
    def extra_places(self) -> Ints:
        """The rows that bring a second bet, at their `place_odds`."""
        return np.flatnonzero(self.column("place_odds") > 0)

    @property
    def has_proposal(self) -> bool:
        return not np.isnan([self.column("proposed"), self.column("place_proposed")]).all()

    @cached_property
    def bets(self) -> Bets:
        """An item for each row, and then one for each of the `extra_places`."""
        listing, count = self.listing, len(self.listing.bet)
        row = np.append(np.arange(count), self.extra_places)
        is_extra = np.arange(len(row)) >= count

        def column(name: str, blank: float = 0) -> Floats:
            return self.column(name, blank).take(row)

        bets = Bets.of(
            listing.market_code[row],
            np.where(is_extra, column("place_odds", 1), column("odds", 1)),
            column("probability"),
            selection=listing.runner_code[row],
            lay=listing.side[row] == "lay",
            bet=np.where(is_extra, "place", listing.bet[row]),
            p_place=np.maximum(column("p_place"), column("probability")),
            places=column("places", 1).astype(int),
            place_fraction=column("place_fraction"),
            max_stake=column("max_stake", np.inf),
            held=column("held") * ~is_extra,
            proposed=np.where(is_extra, column("place_proposed"), column("proposed")),
        )
        return toward_prices(bets, column("confidence", 1)) if "confidence" in self.numbers else bets
