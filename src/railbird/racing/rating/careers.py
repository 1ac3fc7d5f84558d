"""What is known of each runner's places, kept so that a card can be rated again with other settings."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from railbird.numerics.arrays import Floats, Ints
from railbird.options.commands import RatingMethod
from railbird.racing.rating import rates
from railbird.racing.rating.rates import Rate

# The sensitivity table multiplies each setting by these in turn.
MULTIPLES = (0.25, 0.5, 1.0, 2.0, 4.0, 16.0)


@dataclass(frozen=True, kw_only=True)
class RatingSettings:
    method: RatingMethod
    half_life_days: float
    loss_multiple: float
    # The weight of the prior in runs, and the share of them that are places. None is the field's own rate.
    prior_runs: float
    prior_share: float | None

    def varied(self) -> list[tuple[str, float, "RatingSettings"]]:
        """Each setting's name, each of its values, and the settings with that one change."""
        names = {"half-life": "half_life_days", "loss multiple": "loss_multiple", "prior": "prior_runs"}
        values = [
            (name, getattr(self, key) * multiple) for name, key in names.items() for multiple in MULTIPLES
        ]
        return [(name, value, replace(self, **{names[name]: value})) for name, value in dict.fromkeys(values)]


@dataclass(frozen=True, kw_only=True)
class Careers:
    # One entry for each dated run, and one for the undated rest of each runner's record.
    runner: Ints
    age_days: Floats
    placed: Floats
    unplaced: Floats
    # One entry for each runner.
    since_placed: Floats
    since_unplaced: Floats
    field_rate: Floats

    def rate(self, settings: RatingSettings) -> Rate:
        """The distribution of each runner's rate of placing."""
        if settings.prior_share is not None:
            pseudo = (
                settings.prior_runs * settings.prior_share,
                settings.prior_runs * (1 - settings.prior_share),
            )
            ages = rates.both_ages(self.since_placed, self.since_unplaced)
            return rates.published_rate(self._counts(1.0), ages, settings.half_life_days, pseudo)
        return self._decayed(self.age_days, settings)

    def rating(self, settings: RatingSettings) -> Floats:
        rating = self.rate(settings).rating(settings.loss_multiple)
        if settings.method is RatingMethod.PUBLISHED:
            return rating
        # As a bad record fades the rating would climb back to the prior's, but rest is no reason to rise.
        rested = np.nan_to_num(np.fmin(self.since_placed, self.since_unplaced))[self.runner]
        at_last_run = self._decayed(np.maximum(self.age_days - rested, 0), settings)
        return np.minimum(rating, at_last_run.rating(settings.loss_multiple))

    def _decayed(self, age_days: Floats, settings: RatingSettings) -> Rate:
        placed, unplaced = self._counts(np.exp2(-age_days / settings.half_life_days))
        return rates.default_rate(placed, unplaced, self.field_rate, settings.prior_runs)

    def _counts(self, weight: Floats | float) -> tuple[Floats, Floats]:
        placed, unplaced = (np.bincount(self.runner, weight * runs) for runs in (self.placed, self.unplaced))
        return placed.astype(np.float64), unplaced.astype(np.float64)


def careers_of(card: pl.DataFrame, history: pl.DataFrame, field_rate: Floats) -> Careers:
    """From the history's earlier runs, and any more that the card counts, which are taken to be older."""
    card = card.with_row_index("runner")
    age, placed = pl.col("age_days"), pl.col("placed")
    # Where only the winner is known, the rest count as unplaced.
    results = history.drop_nulls("won").select("identity", placed.fill_null(False), then="date")
    dated = (
        card.select("runner", "identity", "date")
        .join(results, on="identity")
        .select(
            "runner", "placed", age_days=(pl.col("date") - pl.col("then")).dt.total_days().cast(pl.Float64)
        )
        .filter(age > 0)
        .sort("runner", "age_days", "placed")
    )
    seen = dated.group_by("runner").agg(
        hits=placed.sum(),
        misses=(~placed).sum(),
        oldest=age.max(),
        since_hit=age.filter(placed).min(),
        since_miss=age.filter(~placed).min(),
    )
    rest = card.join(seen, on="runner", how="left", maintain_order="left").select(
        "runner",
        age_days=pl.coalesce("oldest", "days_off", 0.0),
        placed=_beyond(pl.coalesce("times_placed", "form_places"), "hits"),
        unplaced=_beyond(
            pl.coalesce("times_unplaced", pl.col("form_runs") - pl.col("form_places")), "misses"
        ),
        since_placed=pl.coalesce("days_since_placed", "since_hit"),
        since_unplaced=pl.coalesce("days_since_unplaced", "since_miss"),
        days_off="days_off",
    )
    neither = pl.col("since_placed").is_null() & pl.col("since_unplaced").is_null()
    rest = rest.with_columns(since_unplaced=pl.when(neither).then("days_off").otherwise("since_unplaced"))
    runs = dated.select("runner", age, placed.cast(pl.Float64), unplaced=(~placed).cast(pl.Float64))
    entries = pl.concat([runs, rest.select(runs.columns)])
    columns = [*entries, rest["since_placed"], rest["since_unplaced"]]
    return Careers(**{column.name: column.to_numpy() for column in columns}, field_rate=field_rate)


def _beyond(count: pl.Expr, dated: str) -> pl.Expr:
    return (count.cast(pl.Float64) - pl.col(dated).fill_null(0)).clip(0).fill_null(0)
