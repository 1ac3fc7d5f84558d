"""Rate and price a race card."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from railbird.api.rating import published_rating, rating_settings
from railbird.api.result import Result
from railbird.errors import InputError
from railbird.numerics.arrays import checked_number
from railbird.racing import value
from railbird.racing.card import CardForecast, day_of, forecast_card
from railbird.racing.rating.careers import Careers, RatingSettings
from railbird.racing.rating.rates import RatingMethod
from railbird.reading.cells.typed import typed_day
from railbird.reading.formats.sources import Source, Sources
from railbird.reading.options import ReadOptions
from railbird.reading.racing.cards import read_card
from railbird.reading.racing.runners import RUNNERS
from railbird.reading.skipped import Skipped

if TYPE_CHECKING:
    from railbird.api.slate import SlateResult

__all__ = ["CardResult", "CardStudy", "published_rating", "rate_card", "study_card"]

# The share of a rate's distribution between `rate_low` and `rate_high`.
INTERVAL = 0.9


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CardResult(Result):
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


@dataclass(frozen=True, kw_only=True)
class CardStudy:
    """The slow part of rating a card, on which no setting of the rating or the stakes bears."""

    table: pl.DataFrame
    summary: dict[str, Any]
    skipped: tuple[Skipped, ...]
    forecast: CardForecast


def study_card(
    card: Source,
    history: Sources | None = None,
    *,
    as_of: str | date | None = None,
    places: int | None = None,
    **reading: Unpack[ReadOptions],
) -> CardStudy:
    """Read and forecast a card once, for `rate_card` to finish under any settings."""
    day = None if as_of is None else typed_day(as_of, name="as_of", date_order=reading.get("date_order"))
    runners, past, skipped = read_card(card, history, **reading)
    if places is not None:
        rule = f"a whole number from 1 to {RUNNERS}"
        paid = checked_number("places", places, lambda n: (n >= 1) & (n <= RUNNERS) & (n % 1 == 0), rule)
        runners = runners.with_columns(places_paid=pl.lit(paid, pl.Int64))
    assumed = past is not None and day is None and not runners["date"].count()
    runners, day = _dated(runners, day_of(runners, past) if past is not None and assumed else day)

    forecast = forecast_card(runners, past)
    table = value.judge_prices(runners, forecast)
    summary = _summary(table, forecast) | {"date": day, "date_assumed": assumed}
    summary |= {"history": None if past is None else _coverage(runners, past, forecast)}
    return CardStudy(table=table, summary=summary, skipped=skipped, forecast=forecast)


def rate_card(
    card: Source | CardStudy,
    history: Sources | None = None,
    *,
    as_of: str | date | None = None,
    places: int | None = None,
    method: str = RatingMethod.DEFAULT,
    half_life: str | timedelta | None = None,
    loss_multiple: float | None = None,
    prior_runs: float | None = None,
    pseudo_placed: float | None = None,
    pseudo_unplaced: float | None = None,
    bankroll: float | None = None,
    kelly: float | None = None,
    max_loss: float | str | None = None,
    max_loss_chance: float | str | None = None,
    commission: float | str | None = None,
    **reading: Unpack[ReadOptions],
) -> CardResult:
    """Each runner's rating, its chances of a win and a place, and its edge at the prices offered.

    The runners are judged on the card's own records and on a `history` of results before the card's date,
    or before `as_of` if that is given. `method` and the five options after it move the rating only.
    With a `bankroll` the table gains the stakes of `size_slate`, under the options that follow it.

    >>> card = {"horse": ["Tin Lantern", "Slow Tide"], "record": ["9: 4-2-1", "9: 0-0-1"]}
    >>> rate_card(card).table["rank"].to_list()
    [1, 2]
    """
    with_half_life = rating_settings(
        method, half_life, loss_multiple, prior_runs, pseudo_placed, pseudo_unplaced
    )
    staking = {
        "kelly": kelly,
        "max_loss": max_loss,
        "max_loss_chance": max_loss_chance,
        "commission": commission,
    }
    staking = {name: setting for name, setting in staking.items() if setting is not None}
    if staking and bankroll is None:
        raise InputError(f"{next(iter(staking))} sizes stakes, so it needs a bankroll. Pass --bankroll too.")

    if not isinstance(card, CardStudy):
        card = study_card(card, history, as_of=as_of, places=places, **reading)
    elif reading or any(option is not None for option in (history, as_of, places)):
        raise InputError("this card is already studied. Give the files and their options to study_card.")
    settings = with_half_life(card.forecast.half_life_days)
    table, summary = _rated(card.table, card.forecast.careers, settings), card.summary | asdict(settings)
    stakes = None if bankroll is None else _stakes(table, bankroll, staking)
    if stakes:
        table = table.hstack(stakes.table.select(pl.col("^(fraction|stake|place_stake.*)$")))
        summary["stakes"] = dict(stakes.summary)
    return CardResult(
        table=table,
        summary=summary,
        skipped=card.skipped,
        stakes=stakes,
        _forecast=card.forecast,
        _settings=settings,
    )


_RANK = pl.col("rating").round(12).rank("min", descending=True).over("race").cast(pl.Int64)


def _dated(runners: pl.DataFrame, day: date | None) -> tuple[pl.DataFrame, date | None]:
    """Every runner with a date, and the card's last. Only a card with no history can do without one."""
    dates = runners.select(pl.coalesce(pl.lit(day, pl.Date), "date")).to_series()
    return runners.with_columns(date=dates.fill_null(date.min)), dates.sort()[-1]


def _rated(table: pl.DataFrame, careers: Careers, settings: RatingSettings) -> pl.DataFrame:
    rate = careers.rate(settings)
    rated = table.with_columns(
        rating=careers.rating(settings),
        rate_mean=rate.a / (rate.a + rate.b),
        rate_low=rate.quantile((1 - INTERVAL) / 2),
        rate_high=rate.quantile((1 + INTERVAL) / 2),
    ).with_columns(rank=_RANK)
    first = ["race", "horse", "rank", "rating", "rate_mean", "rate_low", "rate_high"]
    return rated.select(*first, pl.exclude(first))


def _stakes(table: pl.DataFrame, bankroll: float, options: Mapping[str, Any]) -> "SlateResult":
    from railbird.api.slate import size_slate

    return size_slate(table, bankroll=bankroll, **options)


def _summary(table: pl.DataFrame, forecast: CardForecast) -> dict[str, Any]:
    races = table.group_by("race", maintain_order=True).agg(pl.col("standing").first())
    return {
        "races": len(races),
        "runners": len(table),
        "standings": {each.value: races["standing"].eq(each.value).sum() for each in value.Standing},
        "form_adds": forecast.combination.adds,
        "combination": asdict(forecast.combination),
        "live_longshots": table.filter("live_longshot")["horse"].to_list(),
    }


def _coverage(runners: pl.DataFrame, past: pl.DataFrame, forecast: CardForecast) -> dict[str, Any]:
    """How much of the history was used, and what of the card it could not be matched with."""
    return {
        "races": forecast.history_races,
        "later_races": past.filter(pl.col("date") >= runners["date"].max())["race_id"].n_unique(),
        "unmatched": runners["horse"].filter(forecast.chances["past_runs"] == 0).to_list(),
        "missing_columns": forecast.unused_columns,
    }
