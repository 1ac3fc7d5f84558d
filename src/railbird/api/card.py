"""Rate and price a race card."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

import polars as pl

from railbird.api.rating import rating_settings
from railbird.api.result import Result
from railbird.errors import InputError, bad_option
from railbird.forecasting.combination import Powers
from railbird.options.commands import CardInputs, CardOptions, RatingMethod
from railbird.options.declaring import takes
from railbird.options.groups import Limits, Policy
from railbird.racing import value
from railbird.racing.card import CardForecast, day_of, forecast_card
from railbird.racing.rating.careers import MULTIPLES, Careers, RatingSettings
from railbird.reading.cells.typed import typed_day
from railbird.reading.racing.cards import read_card
from railbird.reading.skipped import Skipped
from railbird.wording import Advice, Phrase

if TYPE_CHECKING:
    from railbird.api.slate import SlateResult, SlateSummary


# The share of a rate's distribution between `rate_low` and `rate_high`.
INTERVAL = 0.9


class Coverage(TypedDict):
    """How much of the history was used, and what of the card it could not be matched with."""

    races: int
    later_races: int
    unmatched: list[str]
    missing_columns: list[str]


class Findings(TypedDict):
    races: int
    runners: int
    standings: dict[str, int]
    form_adds: bool
    combination: Powers
    live_longshots: list[str]
    date: date | None
    date_assumed: bool
    history: Coverage | None


class CardSummary(Findings):
    method: RatingMethod
    half_life_days: float
    loss_multiple: float
    prior_runs: float
    prior_share: float | None
    stakes: NotRequired["SlateSummary"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CardResult(Result[CardSummary]):
    """A row for each runner, in the card's order. docs/racing.md explains the columns."""

    kind = "card"

    # What `size_slate` made of the table, if there was a bankroll.
    stakes: "SlateResult | None" = None
    _forecast: CardForecast
    _settings: RatingSettings

    def effects(self) -> pl.DataFrame:
        """`race`, `horse`, `theme` and `effect`: what each theme added to the log of the form chance."""
        wide = self.table.select("race", "horse").hstack(self._forecast.effects)
        return wide.unpivot(index=["race", "horse"], variable_name="theme", value_name="effect")

    def sensitivity(self) -> pl.DataFrame:
        """Each runner's `rating` and `rank` as one `setting` takes another `value`, which `label` writes out.

        `chosen` marks the values in use.
        """
        units = {"half-life": "d", "loss multiple": "", "prior": " runs"}
        return pl.concat(
            self.table.select(
                "race",
                "horse",
                setting=pl.lit(setting),
                value=pl.lit(float(size)),
                label=pl.lit(f"{float(f'{size:.3g}'):g}{units[setting]}"),
                chosen=settings == self._settings,
                rating=self._forecast.careers.rating(settings),
            ).with_columns(rank=_RANK)
            for setting, size, settings in self._settings.varied()
        )

    def rank_changes(self) -> pl.DataFrame:
        """For each `setting` that matters, how many ranks move as it is multiplied, and the new `leaders`."""
        varied = self.sensitivity()
        moved = pl.col("rank") != pl.concat([self.table["rank"]] * (len(varied) // len(self.table)))
        multiple = pl.col("value") / pl.col("value").filter("chosen").first()
        counts = {
            f"×{times:g}": pl.col("moved").filter(multiple == times).sum()
            for times in MULTIPLES
            if times != 1
        }
        leaders = pl.col("horse").filter("moved", rank=1).unique(maintain_order=True).str.join(", ")
        settings = varied.with_columns(moved=moved).group_by("setting", maintain_order=True)
        rows = settings.agg(used=pl.col("label").filter("chosen").first(), **counts, leaders=leaders)
        return rows.filter(pl.sum_horizontal(*counts) > 0)


@dataclass(frozen=True, kw_only=True)
class CardStudy:
    """The slow part of rating a card, on which no setting of the rating or the stakes bears."""

    table: pl.DataFrame
    findings: Findings
    skipped: tuple[Skipped, ...]
    forecast: CardForecast


def study_card(options: CardInputs) -> CardStudy:
    """Read and forecast a card once, for `finish_card` to rate and stake under any settings."""
    day = typed_day(options.as_of, "as_of", options.date_order)
    runners, past, skipped = read_card(options.card, options.history, options)
    if options.places:
        runners = runners.with_columns(places_paid=pl.lit(options.places, pl.Int64))
    assumed = past is not None and day is None and not runners["date"].count()
    runners, day = _with_dates(runners, day_of(runners, past) if past is not None and assumed else day)
    forecast = forecast_card(runners, past)
    table = value.judge_prices(runners, forecast)
    standings = table.unique("race")["standing"]
    findings: Findings = {
        "races": len(standings),
        "runners": len(table),
        "standings": {each.value: int(standings.eq(each.value).sum()) for each in value.Standing},
        "form_adds": forecast.combination.adds,
        "combination": forecast.combination.summary(),
        "live_longshots": table.filter("live_longshot")["horse"].to_list(),
        "date": day,
        "date_assumed": assumed,
        "history": None if past is None else _coverage(runners, past, forecast),
    }
    return CardStudy(table=table, findings=findings, skipped=skipped, forecast=forecast)


@takes(CardOptions)
def rate_card(options: CardOptions) -> CardResult:
    """Each runner's rating, its chances of a win and a place, and its edge at the prices offered.

    The rating follows the article "Up-Down Votes To In-The-Money Finishes", and `method` and the five options
    after it move nothing else. Form and prices are combined as by Benter (1994). With a `bankroll` the table
    gains the stakes of `size_slate`.

    >>> card = {"horse": ["Tin Lantern", "Slow Tide"], "record": ["9: 4-2-1", "9: 0-0-1"]}
    >>> rate_card(card).table["rank"].to_list()
    [1, 2]
    """
    return finish_card(study_card(options), options)


def finish_card(study: CardStudy, options: CardOptions) -> CardResult:
    if options.bankroll is None and (limits := list(vars(Limits.of(options)))):
        raise bad_option(
            limits[0], None, "sizes stakes, so it needs a bankroll.", Phrase("{} too.", Advice("bankroll"))
        )
    settings = rating_settings(options, study.forecast.half_life_days)
    table = _with_ratings(study.table, study.forecast.careers, settings)
    summary = cast(CardSummary, {**study.findings, **asdict(settings)})
    stakes = None if options.bankroll is None else _stakes(table, Policy.of(options), options.bankroll)
    if stakes:
        table = table.hstack(stakes.table.select(pl.col("^(fraction|stake|place_stake.*)$")))
        summary["stakes"] = {**stakes.summary}
    return CardResult(
        table=table,
        summary=summary,
        skipped=study.skipped,
        stakes=stakes,
        _forecast=study.forecast,
        _settings=settings,
    )


_RANK = pl.col("rating").round(12).rank("min", descending=True).over("race").cast(pl.Int64)


def _with_dates(runners: pl.DataFrame, day: date | None) -> tuple[pl.DataFrame, date | None]:
    """Every runner with a date, and the card's last. Only a card with no history can do without one."""
    dates = runners.select(pl.coalesce(pl.lit(day, pl.Date), "date")).to_series()
    return runners.with_columns(date=dates.fill_null(date.min)), dates.sort()[-1]


def _with_ratings(table: pl.DataFrame, careers: Careers, settings: RatingSettings) -> pl.DataFrame:
    rate = careers.rate(settings)
    rated = table.with_columns(
        rating=careers.rating(settings),
        rate_mean=rate.a / (rate.a + rate.b),
        rate_low=rate.quantile((1 - INTERVAL) / 2),
        rate_high=rate.quantile((1 + INTERVAL) / 2),
    ).with_columns(rank=_RANK)
    first = ["race", "horse", "rank", "rating", "rate_mean", "rate_low", "rate_high"]
    return rated.select(*first, pl.exclude(first))


def _stakes(table: pl.DataFrame, policy: Policy, bankroll: float) -> "SlateResult":
    from railbird.api.slate import stake_slate
    from railbird.staking.slate import MAX_BETS, Listing, Slate

    if len(table) > MAX_BETS:
        raise InputError(f"stakes are limited to {MAX_BETS:,} runners.", "Give one day at a time.")
    on_place = pl.when(pl.col("place_odds").count() > 0).then(pl.col("p_place", "places"))
    numbers = table.select("odds", pl.col("p_win").alias("probability"), on_place, "place_odds", "max_stake")
    listing = Listing.of_backs(table["race"].to_list(), table["horse"].to_list())
    slate = Slate(listing, {each.name: each.cast(pl.Float64).to_numpy() for each in numbers})
    return stake_slate(slate, policy, bankroll)


def _coverage(runners: pl.DataFrame, past: pl.DataFrame, forecast: CardForecast) -> Coverage:
    return {
        "races": forecast.history_races,
        "later_races": past.filter(pl.col("date") >= runners["date"].max())["event"].n_unique(),
        "unmatched": runners["horse"].filter(forecast.chances["past_runs"] == 0).to_list(),
        "missing_columns": forecast.unused_columns,
    }
