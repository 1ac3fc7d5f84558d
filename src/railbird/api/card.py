"""Rate and price a race card."""

from dataclasses import asdict, dataclass, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, NotRequired, TypedDict, cast

import polars as pl

from railbird.api.histories import history_for_card, own_factors
from railbird.api.rating import rating_settings
from railbird.api.result import Result
from railbird.errors import InputError, bad_option
from railbird.forecasting.combination import Powers
from railbird.options.commands import CardInputs, CardOptions, RatingMethod
from railbird.options.declaring import takes
from railbird.options.groups import Policy
from railbird.racing import value
from railbird.racing.card import CardForecast, Method, forecast_card, met_on
from railbird.racing.leaks import Leaks
from railbird.racing.rating.careers import MULTIPLES, Careers, RatingSettings
from railbird.reading.cells.typed import typed_day
from railbird.reading.racing import cards, results
from railbird.reading.racing import user_forecasts as forecast_files
from railbird.reading.racing.remarks import FileNotes, Remarks
from railbird.reading.skipped import Skipped
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.shelves import NO_SHELF, current_shelf
from railbird.wording import Advice, OptionName, Phrase

if TYPE_CHECKING:
    from railbird.api.slate import SlateResult, SlateSummary


# The share of a rate's distribution between `rate_low` and `rate_high`.
INTERVAL = 0.9
# No whole field runs again this soon.
SAME_MEETING = timedelta(days=2)


class Coverage(TypedDict):
    """How much of the history was used, and what of the card it could not be matched with."""

    races: int
    later_races: int
    unmatched: list[str]
    missing_columns: list[str]


class Findings(FileNotes):
    races: int
    runners: int
    standings: dict[str, int]
    forecasts: str
    early: bool
    form_adds: bool
    # As in a backtest.
    leaks: list[str]
    too_good: bool
    likeliest_leak: str | None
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
    # For each price on the card, and so each row of `stakes`, its runner's row of the table.
    offered: pl.Series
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
    # Each price on the card, with its `row` of the table.
    offers: pl.DataFrame
    findings: Findings
    skipped: tuple[Skipped, ...]
    forecast: CardForecast


def study_card(options: CardInputs) -> CardStudy:
    """Read and forecast a card once, for `finish_card` to rate and stake under any settings."""
    options.check()
    day, remarks, history, leaks = (
        typed_day(options.as_of, "as_of", options.date_order),
        Remarks(),
        None,
        Leaks([], None),
    )
    others = {"history": results.FIELDS, "forecasts": forecast_files.FIELDS}
    (of_card, of_history, of_forecasts), shelf = (
        split_options(options, cards.FIELDS, others),
        current_shelf() if options.cache else NO_SHELF,
    )
    if options.history is not None and not (
        isinstance(options.history, list | tuple) and not options.history
    ):
        with naming_columns_of("history"):
            history, leaks = history_for_card(options.history, of_history, options, remarks, shelf)
    past = history.runs if history else None
    _check_history(options, past)
    offers = cards.read_card(
        options.card,
        of_card,
        remarks,
        history,
        options.factor,
        options.form_order,
        options.bookmakers,
        forecast=options.forecasts is not None,
    )
    if day and (dated := offers["date"].filter(offers["date"] != day)).count():
        remarks.note(
            Phrase(
                "The card is dated {}, but was rated for {}, as {} says.", dated[0], day, OptionName("as_of")
            )
        )
    if options.places:
        offers = offers.with_columns(places_paid=pl.lit(options.places, pl.Int64))
    runners, given = cards.one_row_each(offers), None
    assumed = past is not None and day is None and not runners["date"].count()
    runners, day = _with_dates(runners, past, day, remarks)
    if options.forecasts is not None:
        with naming_columns_of("forecasts"):
            given = forecast_files.read_forecasts(options.forecasts, past, of_forecasts, remarks, runners)
    method = Method(
        own=own_factors(options), early=options.early, given=given, combined=options.combine, shelf=shelf
    )
    forecast = forecast_card(runners, past, method)
    table = value.judge_prices(runners, forecast, yours=given is not None)
    standings = table.unique("race")["standing"]
    findings: Findings = {
        "races": len(standings),
        "runners": len(table),
        "standings": {each.value: int(standings.eq(each.value).sum()) for each in value.Standing},
        "forecasts": "railbird" if given is None else "yours combined" if options.combine else "yours",
        "early": options.early,
        "form_adds": forecast.combination.adds and not forecast.too_good,
        "leaks": leaks.columns,
        "too_good": forecast.too_good,
        "likeliest_leak": leaks.likeliest if forecast.too_good else None,
        "combination": forecast.combination.summary(),
        "live_longshots": table.filter("live_longshot")["horse"].to_list(),
        **remarks.summary(),
        "date": day,
        "date_assumed": assumed,
        "history": None if past is None else _coverage(runners, past, forecast),
    }
    rows = runners.select("race", "identity").with_row_index("row")
    offers = offers.join(rows, ["race", "identity"], maintain_order="left")
    return CardStudy(
        offers=offers.select(
            "row",
            "bookmaker",
            "place_odds",
            "max_stake",
            "held",
            "pool_size",
            "place_pool_size",
            odds="win_odds",
        ),
        table=table,
        findings=findings,
        skipped=tuple(remarks.skipped),
        forecast=forecast,
    )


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
    options.check_bankroll(options.bankroll)
    settings = rating_settings(options, study.forecast.half_life_days)
    table = _with_ratings(study.table, study.forecast.careers, settings)
    summary = cast(CardSummary, {**study.findings, **asdict(settings)})
    stakes = None if options.bankroll is None else _stakes(table, study.offers, options, options.bankroll)
    if stakes:
        table = table.hstack(_by_runner(stakes.table, study.offers))
        summary["stakes"] = {**stakes.summary}
    return CardResult(
        table=table,
        summary=summary,
        skipped=study.skipped,
        stakes=stakes,
        offered=study.offers["row"],
        _forecast=study.forecast,
        _settings=settings,
    )


_RANK = pl.col("rating").round(12).rank("min", descending=True).over("race").cast(pl.Int64)


def _check_history(options: CardInputs, past: pl.DataFrame | None) -> None:
    for name in ("factor", "past_factor", "combine", "early") if past is None else ():
        if getattr(options, name):
            raise bad_option(
                name, None, "needs earlier races to learn from.", Phrase("{} too.", Advice("history"))
            )
    if options.early and past is not None and not past["early_odds"].count():
        fix = Phrase("Add them, or {}.", Advice("column", "HEADING", role="history.early_odds"))
        raise bad_option("early", None, "needs early prices in the history.", fix)


def _with_dates(
    runners: pl.DataFrame, past: pl.DataFrame | None, day: date | None, remarks: Remarks
) -> tuple[pl.DataFrame, date | None]:
    """Every runner with its `given_date`, and the `date` from which it sees no result; and the card's last.

    An undated card is for the day after the history ends, unless the history holds one of its races.
    """
    runners = runners.with_columns(given_date=pl.coalesce(pl.lit(day, pl.Date), "date"))
    dates = runners["given_date"]
    if past is not None and dates.n_unique() == 1:
        met, given = met_on(runners, past), dates[0]
        if given is None:
            dates = dates.fill_null(met[0] if len(met) else past["date"].sort()[-1] + timedelta(days=1))
        elif len(met := met.filter(met.is_between(given - SAME_MEETING, given, "left"))):
            remarks.note(
                f"The history has a race of this card on {met[0]}, so nothing from that day on was used."
            )
            dates = dates.clear(len(dates)).fill_null(met[0])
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


def _stakes(
    table: pl.DataFrame, offers: pl.DataFrame, options: CardOptions, bankroll: float
) -> "SlateResult":
    from railbird.api.slate import on_terms, stake_slate
    from railbird.staking.slate import MAX_BETS, Listing, Slate

    if len(offers) > MAX_BETS:
        raise InputError(f"stakes are limited to {MAX_BETS:,} runners.", "Give one day at a time.")
    rows = table.select("race", "p_place", "places", probability="p_win", shut=pl.col("max_stake") == 0)[
        offers["row"]
    ].hstack(offers)
    on_place = pl.when(pl.col("place_odds").count() > 0).then(pl.col("p_place", "places"))
    numbers = rows.select(
        "odds",
        "probability",
        on_place,
        "place_odds",
        "held",
        pl.col("pool_size", "place_pool_size").max().over("race", "bookmaker"),
        max_stake=pl.when("shut").then(0.0).otherwise("max_stake"),
    )
    listing = Listing.of_backs(table["race"].to_list(), table["horse"].to_list())[offers["row"].to_numpy()]
    if offers["bookmaker"].count():
        listing = replace(listing, bookmaker=offers["bookmaker"].fill_null("").to_list())
    slate = on_terms(
        Slate(listing, {each.name: each.cast(pl.Float64).to_numpy() for each in numbers}),
        options,
        options.commission,
    )
    return stake_slate(slate, Policy.of(options), bankroll)


def _by_runner(stakes: pl.DataFrame, offers: pl.DataFrame) -> pl.DataFrame:
    """Each runner's stakes and worst price, and with several bookmakers the mean price that it gets."""
    sums = [
        pl.col("^(fraction|stake|place_stake.*)$").sum(),
        pl.col("worst_odds").drop_nans().max(),
        pl.col("^.*odds_after$").max(),
    ]
    for kind in ("", "place_") if offers["bookmaker"].count() else ():
        if f"{kind}stake" in stakes:
            stake = pl.col(f"{kind}stake")
            sums.append(
                ((stake * pl.col(f"{kind}odds")).sum() / stake.sum())
                .fill_nan(None)
                .alias(f"{kind}odds_taken")
            )
    return stakes.with_columns(offers["row"]).group_by("row").agg(sums).sort("row").drop("row")


def _coverage(runners: pl.DataFrame, past: pl.DataFrame, forecast: CardForecast) -> Coverage:
    return {
        "races": forecast.history_races,
        "later_races": past.filter(pl.col("date") >= runners["date"].max())["event"].n_unique(),
        "unmatched": runners["horse"].filter(forecast.chances["past_runs"] == 0).to_list(),
        "missing_columns": forecast.unused_columns,
    }
