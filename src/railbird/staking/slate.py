"""A day's bets as they were listed, and the same as the solver takes them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from railbird.numerics.arrays import Floats, Ints, filled
from railbird.odds.exotics import WIN_TAKEOUT
from railbird.options.groups import Tote
from railbird.staking.bets import Bets, ToteTerms, without_worse_prices
from railbird.staking.shrinkage import toward_prices

MAX_BETS = 20_000
MAX_ODDS = 1e9


@dataclass(frozen=True, kw_only=True)
class Listing:
    """What each row is a bet on. Names are only shown: codes say which rows share a market or runner."""

    event: list[str]
    market: list[str]
    selection: list[str]
    event_code: Ints
    market_code: Ints
    runner_code: Ints
    side: NDArray[np.str_]
    bet: NDArray[np.str_]
    bookmaker: list[str] | None = None
    # Whether all rows were taken as separate bets, or each market's as rivals, as was asked or was plain.
    independent: bool | None = None

    @classmethod
    def of_backs(cls, market: list[str], selection: list[str]) -> "Listing":
        """A win back of each row's own runner."""
        count, codes = len(market), np.unique(market, return_inverse=True)[1]
        side, bet = np.full(count, "back"), np.full(count, "win")
        return cls(
            event=market,
            market=market,
            selection=selection,
            event_code=codes,
            market_code=codes,
            runner_code=np.arange(count),
            side=side,
            bet=bet,
        )

    def __getitem__(self, rows: Ints) -> "Listing":
        lists = {name: each for name, each in vars(self).items() if isinstance(each, list)}
        arrays = {name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        taken: dict[str, Any] = {name: [each[row] for row in rows] for name, each in lists.items()}
        taken.update(arrays)
        return replace(self, **taken)


@dataclass(frozen=True)
class Slate:
    listing: Listing
    # Any of the columns that docs/slate.md lists, with NaN for a blank. A `stake` is called `proposed`.
    numbers: dict[str, Floats]
    # The headings of columns that played no part.
    unused: list[str] = field(default_factory=list)
    tote: Tote = field(default_factory=Tote)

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
            event=listing.event_code[row],
            selection=listing.runner_code[row],
            bookmaker=np.unique(listing.bookmaker, return_inverse=True)[1][row] if listing.bookmaker else 0,
            lay=listing.side[row] == "lay",
            bet=np.where(is_extra, "place", listing.bet[row]),
            p_place=np.maximum(column("p_place"), column("probability")),
            places=column("places", 1).astype(int),
            place_fraction=column("place_fraction"),
            max_stake=column("max_stake", np.inf),
            held=column("held") * ~is_extra,
            proposed=np.where(is_extra, column("place_proposed"), column("proposed")),
        )
        size = np.where(
            is_extra,
            filled(column("place_pool_size", np.nan), column("pool_size", np.inf)),
            column("pool_size", np.inf),
        )
        if self.tote.rebate or np.isfinite(size).any():
            kept = 1 - (WIN_TAKEOUT if self.tote.takeout is None else self.tote.takeout)
            on_place = bets.on_place > 0
            terms = ToteTerms(
                pool=1 * on_place,
                size=size,
                kept=kept / np.where(on_place, bets.places, 1),
                breakage=self.tote.breakage,
                rebate=self.tote.rebate,
            )
            bets = replace(bets, tote=terms)
        bets = without_worse_prices(bets) if listing.bookmaker else bets
        return toward_prices(bets, column("confidence", 1)) if "confidence" in self.numbers else bets
