"""Prices in every format, their fair chances, and chances of a place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, cast

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from railbird.api.result import Result
from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import Floats, checked
from railbird.odds.finishing import BENTER, HARVILLE, place_chances, usual_law
from railbird.odds.margins import remove_margin
from railbird.odds.spellings import as_american, as_asian, as_fraction
from railbird.options.commands import PLACES, USUAL_MARGIN_METHOD, MarginMethod, OddsOptions
from railbird.options.declaring import takes
from railbird.options.groups import OddsFormat, Reading
from railbird.options.values import Choice
from railbird.reading.cells.prices import LONGEST_ODDS
from railbird.reading.cells.typed import typed_odds
from railbird.reading.price_lists import read_markets, read_markets_across
from railbird.reading.skipped import Skipped
from railbird.wording import OptionName, Phrase

MAX_FIELD = 1000
# A book past this is more likely several markets, or one with several winners, than a margin.
HIGHEST_BOOK = 1.75
# Win chances may miss 1 by this much, as rounded figures do.
ROUNDING = 0.02


class OddsSummary(TypedDict):
    method: MarginMethod
    winners: int
    places: int | None
    markets: int
    incomplete_markets: int
    markets_under_100: int
    markets_far_over_100: int
    book: float | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OddsResult(Result[OddsSummary]):
    """A row for each selection. A market with a price missing, or no loser, has no fair chances."""

    kind = "odds"


@takes(OddsOptions)
def convert_odds(options: OddsOptions) -> OddsResult:
    """Write prices in every format and remove their margin, for one market's prices or a table of markets.

    The methods are those of R's package `implied`, and places follow Harville (1973) and Benter (1994).

    >>> convert_odds(["-110", "10/11"]).table["probability"].round(3).to_list()
    [0.5, 0.5]
    """
    method, winners, places = options.method, options.winners, options.places
    if places is not None and winners > 1:
        fix = Phrase("Leave out {} or {}.", OptionName("winners"), OptionName("places"))
        raise InputError("place chances come from a market with one winner.", fix)
    table, skipped = _read(options.prices, options.across, options)
    odds, distinct = pl.col("odds"), table["odds"].filter(table["odds"] > 1).unique()
    table = table.with_columns(
        fractional=odds.replace_strict(
            distinct, [as_fraction(o) for o in distinct], default=None, return_dtype=pl.String
        ),
        american=odds.replace_strict(
            distinct, [as_american(o) for o in distinct], default=None, return_dtype=pl.String
        ),
        implied=1 / odds,
        book=pl.when(odds.is_not_null().all() & (pl.len() > winners))
        .then((1 / odds).sum() / winners)
        .over("market"),
    )
    whole = table["book"].is_not_null()
    market = table["market"].filter(whole).rank("dense").to_numpy().astype(np.int64) - 1
    fair = remove_margin(table["odds"].filter(whole).to_numpy(), market, method=method, winners=winners)
    chances = {"probability": fair}
    if places is not None:
        _check_field(np.bincount(market).max(initial=0))
        for name, law in {
            "p_place": BENTER,
            "p_place_plain": HARVILLE,
            "p_place_fitted": usual_law(),
        }.items():
            chances[name] = place_chances(fair, market, places, law)
    blank = pl.repeat(None, len(table), dtype=pl.Float64, eager=True)
    table = table.with_columns(**{k: blank.clone().scatter(whole.arg_true(), v) for k, v in chances.items()})

    books = table.unique("market")["book"]
    summary: OddsSummary = {
        "method": method,
        "winners": winners,
        "places": places,
        "markets": len(books),
        "incomplete_markets": books.null_count(),
        "markets_under_100": int((books < 1 - 1e-9).sum()),
        "markets_far_over_100": int((books > HIGHEST_BOOK).sum()),
        "book": cast(float | None, books.median()),
    }
    fair_odds = pl.when(pl.col("probability") > 0).then(1 / pl.col("probability"))
    return OddsResult(
        table=table.with_columns(fair_odds=fair_odds, **as_asian(odds)), summary=summary, skipped=skipped
    )


def fair_probabilities(
    odds: Sequence[str | float] | Floats,
    method: MarginMethod | str = USUAL_MARGIN_METHOD,
    *,
    winners: int = 1,
) -> Floats:
    """One market's chances with the margin removed, which sum to the number of winners.

    Parameters
    ----------
    odds
        Every price of the market. Numbers are decimal, and text may be in any format.
    method
        proportional, additive, power, odds_ratio or shin, as in R's package `implied`.
    winners
        How many selections win, as 3 in a place market.

    >>> fair_probabilities([4.2, 3.7, 1.95], "proportional").round(4)
    array([0.2332, 0.2647, 0.5022])
    """
    decimal, winners = _decimal(odds), PLACES.parse(winners, "winners")
    if len(decimal) <= winners:
        raise InputError(f"a market needs more selections than its {winners} to win.", "Give every price.")
    return remove_margin(
        decimal,
        np.zeros(len(decimal), int),
        method=Choice(MarginMethod).parse(method, "method"),
        winners=winners,
    )


def place_probabilities(probabilities: ArrayLike, places: int = 3, *, discounted: bool = True) -> Floats:
    """Each runner's chance of a place, from a whole field's win chances, by Harville's (1973) formula.

    Parameters
    ----------
    probabilities, places
        The win chances, which sum to 1, and the number of places paid.
    discounted
        Whether to use Benter's (1994) discounts. The plain formula overrates favourites.

    >>> place_probabilities([0.4, 0.25, 0.2, 0.1, 0.05]).round(3)
    array([0.848, 0.735, 0.671, 0.457, 0.289])
    """
    win = checked("probability", probabilities, lambda p: (p >= 0) & (p <= 1), "from 0 to 1")
    if win.ndim != 1 or abs(win.sum() - 1) > ROUNDING:
        raise InputError(f"the win chances sum to {win.sum():.4g}, not 1.", "Give one race's whole field.")
    _check_field(len(win))
    race, law = np.zeros(len(win), int), BENTER if discounted else HARVILLE
    return place_chances(win / win.sum(), race, PLACES.parse(places, "places"), law)


def _read(
    prices: Any, across: str | Sequence[str] | None, reading: Reading
) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """`market`, `selection` and `odds`, from one price, a list of them, or a table."""
    if isinstance(prices, list) and len(prices) == 1 and isinstance(prices[0], str):
        prices = prices[0]
    if isinstance(prices, int | float) or (isinstance(prices, str) and not _names_a_file(prices)):
        prices = [prices]
    if isinstance(prices, pl.Series) or getattr(prices, "ndim", None) == 1:
        prices = list(prices)
    if isinstance(prices, list | tuple | np.ndarray) and not any(isinstance(row, Mapping) for row in prices):
        if across:
            raise bad_option("across", None, "names the columns of a table.", "Give one, or leave it out.")
        odds = pl.DataFrame({"odds": _decimal(prices, reading.odds_format)}).with_row_index("selection", 1)
        return odds.select(pl.lit("1").alias("market"), pl.col("selection").cast(pl.String), "odds"), ()
    if across:
        headings = across.split(",") if isinstance(across, str) else across
        return read_markets_across(prices, list(dict.fromkeys(map(str.strip, headings))), reading)
    return read_markets(prices, reading)


def _names_a_file(text: str) -> bool:
    return text == "-" or bool(re.search(r"\.[A-Za-z]+$|^/", text))


def _decimal(prices: Sequence[str | float] | Floats, odds_format: OddsFormat | None = None) -> Floats:
    items = np.asarray(prices, dtype=object)
    if items.ndim != 1 or not len(items):
        raise InputError("give a list of one market's prices, as in 4.20 3.70 1.95.")
    texts = [price for price in items if isinstance(price, str)]
    if not texts and not odds_format:
        return checked("odds", prices, lambda o: (o > 1) & (o < LONGEST_ODDS), 'above 1, or text like "-110"')
    # Beside a price such as 1.5, a price of 101 is no moneyline.
    if any(re.fullmatch(r"\d\d?([.,]\d+)?", text) for text in texts) and not any(
        text.startswith(("+", "-")) for text in texts
    ):
        odds_format = odds_format or "decimal"
    return np.array([typed_odds(price, odds_format=odds_format) for price in items])


def _check_field(runners: int) -> None:
    if runners > MAX_FIELD:
        raise InputError(
            f"a field of {runners:,} is past the limit of {MAX_FIELD:,}.", "Name each row's market."
        )
