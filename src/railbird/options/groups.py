"""Options that several commands share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from railbird.errors import bad_option
from railbird.options.declaring import Option, Options
from railbird.options.values import MONEY, Choice, Encoding, Files, Headings, Names, Number, Share, Switch
from railbird.wording import Advice, OptionName, Phrase

if TYPE_CHECKING:
    from railbird.numerics.arrays import Floats
    from railbird.reading.formats.sources import Source, Sources

OddsFormat = Literal["decimal", "fractional", "american", "cents", "hong_kong", "malay", "indonesian"]
DateOrder = Literal["dmy", "mdy", "ymd"]

# The integral behind the loss limit needs nodes in proportion to the square root of its exponent.
MAX_AVERSION = 5_000
# The loss limit takes the chances as right. In case they are not, a day risks at most this share.
USUAL_CAP = 0.25
BANKROLL = Number(lambda money: 1e-6 <= money <= 1e15, "an amount of money above 0 and below a quadrillion")
KELLY = Number(lambda multiple: 0 < multiple <= 2, "above 0 and at most 2, as in 0.5 for half Kelly")
_CHARGE = Share(lambda share: 0 <= share < 1, "from 0 to below 100%, like 5%")
_RISK = Share(lambda share: 0 < share < 1, "above 0 and below 100%, like 0.1 or 10%")


# fmt: off
@dataclass(kw_only=True, eq=False)
class Reading(Options):
    """What a caller may say about a file where the file cannot speak for itself."""

    TITLE = "Reading files"

    column: Option[Mapping[str, str]] = Option(
        "The heading of each role that was not recognised, as in odds=Price. An empty one means none.",
        Headings(), {}, otherwise="found by name",
    )
    sheet: Option[str | None] = Option("The sheet of a workbook, or of two as in Card,history.Results.")
    odds_format: Option[OddsFormat | None] = Option(
        "How prices are written, where that is ambiguous.", Choice(get_args(OddsFormat))
    )
    date_order: Option[DateOrder | None] = Option(
        "The order of day, month and year, where that is ambiguous.", Choice(get_args(DateOrder))
    )
    decimal_mark: Option[str | None] = Option("The decimal mark, where that is ambiguous.", Choice(".,"))
    encoding: Option[str | None] = Option("The encoding of text that is not UTF-8, as in cp932.", Encoding())


@dataclass(kw_only=True, eq=False)
class BetReading(Reading):
    TITLE = "Reading files"

    resolutions: Option["Sources | None"] = Option(
        "For a prediction market's fills: each market's winning outcome.",
        Files("resolutions", many=True), label="Resolutions",
    )
    sheets: Option[str | None] = Option(
        "Read all of a workbook's sheets: as one history, or each as a person.", Choice(["pool", "people"])
    )
    layout: Option["Source | None"] = Option("A layout, as inspect saves it, to read by.", Files("layout"))


AS_FOUND = BetReading()


@dataclass(kw_only=True, eq=False)
class Judging(BetReading):
    closing_margin: Option[float | None] = Option(
        "The margin that is left in the closing prices, as in 2.5%, and 0 for fair ones.",
        Share(lambda share: 0 <= share <= 0.5, "from 0 to 50%, like 2.5%"),
        label="Closing margin", otherwise="unknown",
    )


@dataclass(kw_only=True, eq=False)
class Following(Judging):
    TITLE = "Following a tipster"

    tipster: Option[str | None] = Option("Take the chances from this bettor's record in the history.")
    history: Option["Sources | None"] = Option("Bets that include the tipster's.", Files("bets", many=True))


@dataclass(kw_only=True, eq=False)
class Commission(Options):
    commission: Option[float] = Option(
        "The exchange's share of each market's net win, as in 2%.",
        _CHARGE, 0.0, label="Commission",
    )


@dataclass(kw_only=True, eq=False)
class Limits(Commission):
    """How boldly to stake."""

    TITLE = "Stakes"

    max_loss: Option[float] = Option(
        "The share of the starting bankroll that you could bear to lose.",
        _RISK, 0.5, label="Loss limit", stops="5% 10% 20% 30% 40% _ 60% 70% 80% 90%",
    )
    max_loss_chance: Option[float] = Option(
        "The chance that you accept of ever losing that much.",
        _RISK, 0.1, label="Risk of reaching it", stops="0.1% 1% 2% 5% _ 15% 20% 30% 50%",
    )
    kelly: Option[float | None] = Option(
        "A multiple of the growth-optimal stakes, as in 0.25, to follow in place of the loss limit.", KELLY
    )
    max_total: Option[float | None] = Option(
        "The most money to tie up in a day, including bets already placed.",
        MONEY, label="Most to stake", otherwise="a quarter of the bankroll, or all of it under Kelly",
    )

    def __post_init__(self) -> None:
        if (self.aversion or 0) > MAX_AVERSION:
            problem = Phrase(
                "with {} {} leaves next to nothing to stake.",
                OptionName("max_loss_chance"),
                self.max_loss_chance,
            )
            raise bad_option("max_loss", self.max_loss, problem, "Raise either.")

    @property
    def aversion(self) -> float | None:
        """The λ for which E[W^-λ] ≤ 1 keeps the loss limit (Busseti, Ryu and Boyd), if it applies.

        >>> round(Limits().aversion, 4)
        3.3219
        """
        return None if self.kelly else math.log(self.max_loss_chance) / math.log1p(-self.max_loss)

    def most_of(self, bankroll: "Floats | float") -> "Floats | float":
        """The share of the bankroll that may be tied up, which may be over 1."""
        if self.max_total is None:
            return 1.0 if self.kelly else USUAL_CAP
        return self.max_total / bankroll


@dataclass(kw_only=True, eq=False)
class Policy(Limits):
    """All the rules under which stakes are chosen."""

    TITLE = "Stakes"

    min_stake: Option[float] = Option("The smallest stake that is taken.", MONEY, 0.0, label="Smallest stake")
    round_to: Option[float] = Option(
        "Round stakes down to a multiple of this.",
        Number(lambda unit: unit >= 1e-9, "an amount of money above 0, as in 0.01"), 0.01, label="Stake unit",
    )

    def check_bankroll(self, bankroll: float | None) -> None:
        if bankroll is None and (limits := list(vars(Policy.of(self)))):
            advice = Phrase("{} too.", Advice("bankroll"))
            raise bad_option(limits[0], None, "sizes stakes, so it needs a bankroll.", advice)


@dataclass(kw_only=True, eq=False)
class Tote(Options):
    """The terms of bets that have a pool_size."""

    TITLE = "Tote pools"

    takeout: Option[float | None] = Option(
        "The share of a pool that the tote keeps.", _CHARGE, label="Takeout", otherwise="Hong Kong's"
    )
    breakage: Option[float] = Option(
        "The unit that dividends are rounded down to, for a stake of 1.",
        Number(lambda unit: 0 <= unit <= 1, "from 0 to 1, like 0.1 or 0.05"), 0.0, label="Breakage",
    )
    rebate: Option[float] = Option(
        "The share of every stake that comes back, win or lose.", _CHARGE, 0.0, label="Rebate"
    )


def refuse_commission_in_pools(commission: float) -> None:
    if commission:
        advice = Phrase("{} instead.", Advice("takeout"))
        raise bad_option("commission", None, "is an exchange's, and these bets go into pools.", advice)


@dataclass(kw_only=True, eq=False)
class PriceReading(Reading):
    TITLE = "Reading files"

    bookmakers: Option[Sequence[str]] = Option(
        "The bookmakers whose columns of prices to use, as in Alpha,Beta.",
        Names(), (), label="Bookmakers", otherwise="found by their prices",
    )


@dataclass(kw_only=True, eq=False)
class Modelling(Options):
    """What a card's or a backtest's chances come from."""

    TITLE = "Your own model"

    forecasts: Option["Sources | None"] = Option(
        "Your own win chances, by race and horse, in place of Railbird's.",
        Files("forecasts", many=True), label="Your forecasts",
    )
    combine: Option[bool] = Option(
        "Combine your forecasts with the prices before staking.", Switch(), False, label="Combine with prices"
    )
    factor: Option[Sequence[str]] = Option(
        "Columns for the model to learn from, which are known before the race.",
        Names(), (), label="Factors", otherwise="none",
    )
    past_factor: Option[Sequence[str]] = Option(
        "Columns that are known only afterwards, to be used from earlier runs alone.",
        Names(), (), label="Past factors", otherwise="none",
    )

    def check(self) -> None:
        if self.forecasts is None and self.combine:
            fix = Phrase("{} too.", Advice("forecasts"))
            raise bad_option("combine", None, "blends your own forecasts with the prices.", fix)
        for name in ("factor", "past_factor") if self.forecasts is not None else ():
            if getattr(self, name):
                raise bad_option(name, None, "is for a model that your forecasts replace.", "Give one.")
        for both in {*self.factor} & {*self.past_factor}:
            raise bad_option("factor", both, "cannot be known only afterwards too.", "Give it once.")


@dataclass(kw_only=True, eq=False)
class SlateReading(PriceReading):
    independent: Option[bool | None] = Option(
        "Take bets on one event as independent, or all of a market's rows as rivals of which one can win.",
        Switch("--one-market", ("Rivals in one", "Separate bets")),
        label="Markets", otherwise="as in the file",
    )
