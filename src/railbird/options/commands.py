"""Each command's own options. A class's docstring is the command's help."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING

from railbird.options.declaring import Option
from railbird.options.groups import (
    BANKROLL,
    KELLY,
    BetReading,
    Commission,
    Following,
    Judging,
    Limits,
    Modelling,
    Policy,
    PriceReading,
    Reading,
    SlateReading,
    Tote,
)
from railbird.options.values import ANY_SHARE, MONEY, Choice, Duration, Files, Number, Switch, Texts, Whole

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike

    from railbird.reading.formats.sources import Source, Sources

USUAL_BANKROLL = 1000.0
# The biggest real fields have about 40 runners. A bigger one is several races run together.
MOST_RUNNERS = 200
PLACES = Whole(1, 50)
COUNT = Number(lambda count: (count >= 0) & (count <= 1e12), "0 or more and below a trillion, like 3")
# Past this, 1 / (1 + loss multiple) is too near 0 or 1 to mean anything.
MULTIPLE = Number(
    lambda multiple: (multiple >= 1e-12) & (multiple <= 1e12), "above 0 and below a trillion, like 5"
)


class RatingMethod(StrEnum):
    DEFAULT = "default"
    PUBLISHED = "published"


class MarginMethod(StrEnum):
    PROPORTIONAL = "proportional"
    ADDITIVE = "additive"
    POWER = "power"
    ODDS_RATIO = "odds_ratio"
    SHIN = "shin"


# Chosen by log loss on real prices: see benchmarks/margins.py.
USUAL_MARGIN_METHOD = MarginMethod.ODDS_RATIO


# fmt: off
@dataclass(eq=False)
class BettorsOptions(Commission, Judging):
    """Rank bettors by skill, and say which records could be luck.

    Example: railbird bettors bets.csv --commission 5%
    """

    bets: Option[Sources] = Option(
        "Bet histories, with each bet's odds and result, and who made it.",
        Files("bets", many=True), label="Bets", flag="FILE", required=True,
    )
    prior_sd: Option[float | None] = Option(
        "How widely skill is taken to vary. The published method uses 0.7071, and believes short lucky runs.",
        Number(lambda sd: 1e-9 <= sd <= 10, "above 0 and at most 10, like 0.1"),
        label="Prior", stops="_ 0.02 0.05 0.1 0.15 0.2 0.3 0.5 0.707 1", otherwise="learned",
    )
    _: KW_ONLY
    by: Option[str | None] = Option(
        "Slice by a column such as sport, by day, week, month, year or odds.",
        label="Slice by", otherwise="none",
    )
    since: Option[date | None] = Option("The first day whose bets count, like 2025-03-14.")
    as_of: Option[date | None] = Option("The last day whose bets count.")
    half_life: Option[timedelta | None] = Option(
        "For current form: the age at which a bet counts for half, like 90d.",
        Duration(), label="Half-life", stops="7d 14d 30d 60d 90d 180d 365d 730d _", otherwise="none",
    )
    bettor: Option[str | None] = Option(
        "Show one person in detail, beside their near rivals.", label="One bettor", otherwise="everyone"
    )


@dataclass(eq=False)
class CardInputs(Modelling, PriceReading):
    """All that the slow part of rating a card depends on."""

    card: Option[Source] = Option(
        "A race card: each horse, its record or form, and its odds if you have them.",
        Files("card"), label="Card", flag="FILE", required=True,
    )
    history: Option[Sources | None] = Option(
        "Results of earlier races, to learn form from.", Files("results", many=True), label="Past results"
    )
    _: KW_ONLY
    places: Option[int | None] = Option(
        "The places paid. Usually that is 3 from eight runners and 2 from five.",
        Whole(1, MOST_RUNNERS), label="Places paid", otherwise="by field size",
    )
    early: Option[bool] = Option(
        "The card's prices are like the history's early ones.", Switch(), False, label="Early prices"
    )
    cache: Option[bool] = Option(
        "Keep the study of the history, so that the next card is quick.", Switch("--no-cache"), True
    )
    form_order: Option[str | None] = Option(
        "Which end of a form string is the latest run.",
        Choice(["latest_last", "latest_first"]), label="Order of form", otherwise="by its style",
    )
    as_of: Option[date | None] = Option(
        "The day of the races, like 2026-08-20. Only earlier results count.",
        label="Race day", otherwise="the card's",
    )


@dataclass(kw_only=True, eq=False)
class CardOptions(CardInputs, Policy, Tote):
    """Rate and price the runners of a race card.

    Example: railbird card today.csv --history results.csv --bankroll 1000
    """

    method: Option[RatingMethod] = Option(
        'How to rate: "published" is the article\'s rating.', Choice(RatingMethod), RatingMethod.DEFAULT
    )
    half_life: Option[timedelta | None] = Option(
        "The age at which a run counts for half in the rating, like 60d. The published one is 7d.",
        Duration(), label="Half-life", stops="_ 7d 14d 30d 60d 90d 180d 365d 730d", otherwise="learned",
    )
    loss_multiple: Option[float] = Option(
        "How many times worse it is to overrate a horse than to underrate it.",
        MULTIPLE, 5.0, label="Loss multiple", stops="1 2 3 4 _ 7 10 15 20",
    )
    prior_runs: Option[float | None] = Option(
        "How many average runs each horse starts with. The published prior has 10.",
        COUNT, label="Prior", stops="0.5 1 2 _ 5 7 10 20", otherwise="3",
    )
    pseudo_placed: Option[float | None] = Option("The places in the published prior.", COUNT, otherwise="5")
    pseudo_unplaced: Option[float | None] = Option("Its unplaced runs.", COUNT, otherwise="5")
    bankroll: Option[float | None] = Option(
        "Your betting money. Give it to get stakes.", BANKROLL, label="Bankroll", otherwise="none"
    )


@dataclass(kw_only=True, eq=False)
class ExoticsOptions(CardInputs, Policy, Tote):
    """Price exactas, trifectas and other exotic bets, and stake them.

    Example: railbird exotics field.csv --pool trifecta --ticket "box 1-4-7"
    """

    pool: Option[str] = Option(
        "quinella, exacta, quinella_place, trio, trifecta, first_four or quartet, by any usual name.",
        default="trifecta", label="Pool",
    )
    tickets: Option[Source | None] = Option(
        "A table of race, pool and ticket, with odds and pool size if you have them.",
        Files("tickets"), label="Tickets", otherwise="every ticket",
    )
    ticket: Option[Sequence[str]] = Option(
        'A ticket such as 3-11-10, "box 1-4-7" or "1 with 4,7,9".', Texts(), (),
        label="Ticket", otherwise="none",
    )
    trust: Option[float | None] = Option(
        "The weight of our chances against the pool's prices, from 0 to 1.", ANY_SHARE,
        label="Trust", otherwise="half what Hong Kong shows",
    )
    bankroll: Option[float | None] = Option(
        "Your betting money. Give it to get stakes.", BANKROLL, label="Bankroll", otherwise="none"
    )


@dataclass(eq=False)
class BetOptions(Limits, Following):
    """Judge one bet, and recommend a stake.

    Example: railbird bet --odds 10/11 --probability 55% --fraction 1%
    """

    odds: Option[ArrayLike] = Option("The price, such as 3.5, 5/2 or +250.", label="Odds", required=True)
    probability: Option[ArrayLike | None] = Option(
        "Your chance that it wins, such as 33% or 0.33.", label="Chance of winning"
    )
    fraction: Option[ArrayLike | None] = Option(
        "Your stake as a share of the bankroll, such as 1% or 0.01.",
        label="Stake", otherwise="advised",
        stops="_ 0.25% 0.5% 1% 2% 3% 4% 5% 6% 8% 10% 12% 15% 20% 25% 30% 40% 50%",
    )
    bankroll: Option[ArrayLike] = Option(
        "The money that you have to bet with.", default=USUAL_BANKROLL, label="Bankroll"
    )
    markets: Option[ArrayLike] = Option("Show the bankroll after this many such bets.", default=1)


@dataclass(eq=False)
class SlateOptions(Policy, Tote, SlateReading):
    """Stake a whole day's bets within a loss limit.

    Example: railbird slate today.csv --bankroll 1000 --commission 2%
    """

    bets: Option[Source] = Option(
        "The bets: market, selection, odds and probability. A stake column is judged beside the best stakes.",
        Files("slate"), label="Bets", flag="FILE", required=True,
    )
    bankroll: Option[float] = Option(
        "The money that you have to bet with, including bets already placed.",
        BANKROLL, USUAL_BANKROLL, label="Bankroll", required=True,
    )


@dataclass(eq=False)
class SimulateOptions(Limits, Tote, SlateReading, Following):
    """Repeat a bet or a slate under flat, Kelly and limited staking.

    Example: railbird simulate --odds 2.0 --probability 55% --overconfidence 50%
    """

    bets: Option[Source | None] = Option("A slate of bets.", Files("slate"), flag="FILE")
    _: KW_ONLY
    odds: Option[float | None] = Option("The price of one bet, in place of a slate.")
    probability: Option[float | None] = Option("Your chance that the bet wins.", ANY_SHARE)
    fraction: Option[float | None] = Option("Your own stake on it, as a share of the bankroll.", ANY_SHARE)
    bankroll: Option[float] = Option("The starting bankroll.", BANKROLL, USUAL_BANKROLL)
    rounds: Option[int] = Option("How many rounds, or a tipster's bets in a year.", Whole(1, 100_000), 1000)
    paths: Option[int] = Option("How many bankrolls to simulate.", Whole(1, 1_000_000), 10_000)
    kelly: Option[float | None] = Option("The multiple of Kelly to compare.", KELLY, 0.5)
    overconfidence: Option[float] = Option(
        "The share of your edge that is not really there. At 100% the prices are right.", ANY_SHARE, 0.0
    )
    subscription: Option[float] = Option("What a tipster charges for a month.", MONEY, 0.0)
    worse_prices: Option[float] = Option(
        "The share of a tipster's winnings that you lose to later prices.",
        Commission.declared()["commission"].parser,
        0.0,
    )
    seed: Option[int] = Option("The seed of the random numbers.", Whole(0, 2**53), 0)


@dataclass(eq=False)
class OddsOptions(Reading):
    """Convert prices, remove the margin and give place chances.

    Example: railbird odds 4.20 27/10 -105
    """

    prices: Option[ArrayLike | Sequence[str | float] | Source] = Option(
        "Every price of one market, in any format. Or a table with the columns market, selection and odds.",
        Files("prices", many=True), flag="PRICE", required=True,
    )
    _: KW_ONLY
    method: Option[MarginMethod] = Option("How to remove margins.", Choice(MarginMethod), USUAL_MARGIN_METHOD)
    winners: Option[int] = Option("How many selections win, as 3 in a place market.", PLACES, 1)
    places: Option[int | None] = Option("Add each selection's chance of one of this many places.", PLACES)
    across: Option[Sequence[str] | None] = Option(
        "For a table with a market on each row, the headings of its prices, as in Home,Draw,Away."
    )


@dataclass(eq=False)
class BacktestOptions(Policy, Modelling, PriceReading):
    """Replay past races: score the forecasts, stake on them, and tell skill from luck.

    Example: railbird backtest results.csv --from 2025-01-01 --ledger bets.csv
    """

    results: Option[Sources] = Option(
        "Race results: date, race_id, horse, position (or won and placed), and win_odds to replay money.",
        Files("results", many=True), label="Results", flag="FILE", required=True,
    )
    start: Option[date | None] = Option(
        "The first day to forecast, like 2025-01-01.",
        label="First day", flag="--from", otherwise="halfway through, or your first forecast"
    )
    _: KW_ONLY
    bet: Option[str] = Option(
        "Which markets to bet in.", Choice(["win", "place", "both", "each_way"]), "win", label="Bet on"
    )
    place_fraction: Option[float | None] = Option(
        "The share of the odds that an each-way bet pays for a place.", ANY_SHARE, otherwise="1/4 or 1/5"
    )
    settle: Option[str] = Option(
        "Where there are early prices to choose at, which price pays.",
        Choice(["early", "final"]), "early", label="Paid at",
    )
    volume_share: Option[float] = Option(
        "The most of a runner's volume that a bet gets.", ANY_SHARE, 0.1, label="Share of volume"
    )
    bankroll: Option[float] = Option("The starting bankroll.", BANKROLL, USUAL_BANKROLL, label="Bankroll")
    flat: Option[float | None] = Option(
        "Follow level stakes of this share of the bankroll.", ANY_SHARE,
        label="Level stakes", otherwise="none",
    )
    max_stake: Option[float | None] = Option(
        "The most money on one bet.", MONEY,
        label="Largest bet", otherwise="a quarter of the bankroll, or by volume",
    )


@dataclass(eq=False)
class SettleOptions(Commission, Reading):
    """Settle a card's bets from the results, into a ledger.

    Example: railbird settle bets.csv --results results.csv --output ledger.csv
    """

    bets: Option[Sources] = Option(
        "Cards that were saved with their stakes.", Files("card", many=True), flag="FILE", required=True
    )
    results: Option[Sources] = Option("Their races' results.", Files("results", many=True), required=True)
    _: KW_ONLY
    settle: Option[str] = Option(
        "Whether the card's price pays, or the final one as in a tote.", Choice(["early", "final"]), "early"
    )
    bettor: Option[str] = Option("Whose bets they are.", default="you")


@dataclass(eq=False)
class InspectOptions(BetReading):
    """Show how a file is understood, and which rows are left out.

    Example: railbird inspect bets.csv --column odds=Price
    """

    source: Option[Source] = Option("The file to look at.", Files("anything"), flag="FILE", required=True)
    kind: Option[str] = Option("What it holds.", Choice(["bets", "card", "results", "slate"]), "bets")
