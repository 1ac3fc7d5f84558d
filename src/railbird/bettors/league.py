"""From a tally to the league table."""

from dataclasses import dataclass
from typing import Self, TypedDict, cast

import numpy as np
import polars as pl

from railbird.betting.payoffs import net_odds, payout, profit
from railbird.bettors.closing import SUMS, closing_line_value
from railbird.bettors.contest import chances_best
from railbird.bettors.insight import PUBLISHED_SD, Peaks, find_peaks
from railbird.bettors.population import Population, fit_population
from railbird.bettors.posterior import Posteriors, find_posteriors
from railbird.bettors.prior import Prior
from railbird.bettors.records import Records
from railbird.bettors.scope import Scope
from railbird.bettors.tally import Tally
from railbird.bettors.verdicts import bets_to_settle, standing, verdict
from railbird.numerics.arrays import Floats, Ints
from railbird.progress import steps

# Bettors differ if that makes their results e³, or 20, times as likely.
SEPARATED = 3.0
COLUMNS = (
    *("rank", "bettor", "slice", "bets", "wins", "staked", "profit", "roi", "insight"),
    *("skill", "skill_sd", "skill_low", "skill_high", "p_edge", "p_best", "verdict", "bets_to_settle"),
    *("usual_odds", "expected_return", "return_low", "return_high", "net_return", "net_low", "net_high"),
    *("clv", "clv_low", "clv_high", "clv_bets", "picks", "unreadable"),
)


class Learned(TypedDict):
    """What the field taught, all None under a fixed prior."""

    level: float | None
    spread: float | None
    spread_low: float | None
    spread_high: float | None
    outsiders: float | None
    separated: bool | None


@dataclass(frozen=True, kw_only=True)
class League:
    # Best first. The column `record` is the row's place in `evidence`.
    table: pl.DataFrame
    evidence: Records
    prior: Prior
    # None under a fixed prior.
    population: Population | None

    @classmethod
    def of(cls, tally: Tally, scope: Scope, *, prior_sd: float | None, commission: float) -> Self:
        evidence, widest = tally.evidence, prior_sd or PUBLISHED_SD
        peaks = find_peaks(evidence, widest)
        population = None if prior_sd else fit_population(evidence)
        prior = Prior.learned(population) if population else Prior.fixed(widest)
        listed = peaks if tally.listed is evidence else find_peaks(tally.listed, widest)
        table = tally.totals.with_row_index("record").with_columns(
            pl.Series(name, values)
            for name, values in {
                "insight": listed.mode,
                "picks": evidence.bets,
                "chances": evidence.expected_wins(0.0),
                "information": evidence.information(0.0),
                "mode": peaks.mode,
                "log_ratio": peaks.log_ratio,
                **_skill(evidence, peaks, prior, _slices(tally.totals)),
            }.items()
        )
        if SUMS[0] in table.columns:
            table = table.with_columns(closing_line_value(table))
        return cls(
            table=_rank(table, scope, commission), evidence=evidence, prior=prior, population=population
        )

    def learned(self) -> Learned:
        names = Learned.__annotations__
        if not (field := self.population):
            return cast(Learned, dict.fromkeys(names))
        means = field.mean(field.level), field.mean(field.spread)
        figures = *means, *field.spread_interval(), field.mean(field.outsiders), field.separation > SEPARATED
        return cast(Learned, dict(zip(names, figures, strict=True)))

    def posteriors(self, rows: pl.DataFrame) -> Posteriors:
        """The whole posteriors of some rows of the table."""
        records = self.evidence[rows["record"].to_numpy()]
        return find_posteriors(records, find_peaks(records, self.prior.outsider_sd), self.prior)


def _slices(totals: pl.DataFrame) -> list[Ints | slice]:
    if "slice" not in totals.columns:
        return [slice(None)]
    return [rows.to_numpy() for rows in totals.with_row_index().group_by("slice").agg("index")["index"]]


def _skill(evidence: Records, peaks: Peaks, prior: Prior, slices: list[Ints | slice]) -> dict[str, Floats]:
    """Each row's posterior, and its chance of being the best of its slice."""
    figures = np.empty((6, len(evidence)))
    for who in steps(slices, "Ranking"):
        found = find_posteriors(evidence[who], Peaks(*(each[who] for each in peaks)), prior)
        figures[:, who] = found.mean, found.sd, found.low, found.high, found.p_positive, chances_best(found)
    return dict(
        zip(("skill", "skill_sd", "skill_low", "skill_high", "p_edge", "p_best"), figures, strict=True)
    )


def _rank(table: pl.DataFrame, scope: Scope, commission: float) -> pl.DataFrame:
    rows, place = len(table), pl.int_range(1, pl.len() + 1)
    # Like records differ in their last digits, which must not decide their order.
    order = [*([scope.slice_order()] if scope.by else []), -pl.col("skill").round(11), "bettor"]
    ranked = (
        table.lazy()
        .with_columns(
            roi=pl.when(pl.col("staked") > 0).then(pl.col("profit") / pl.col("staked")),
            usual_odds=pl.when(pl.col("chances") > 0).then(pl.col("picks") / pl.col("chances")),
        )
        .with_columns(
            *_returns(("expected_return", "return_low", "return_high"), 0.0),
            *(_returns(("net_return", "net_low", "net_high"), commission) if commission else ()),
            z=standing(),
        )
        .with_columns(verdict=verdict(rows))
        .with_columns(bets_to_settle=bets_to_settle(rows))
        .sort(order)
        .with_columns(rank=place.over("slice") if scope.by else place)
    )
    present = ranked.collect_schema()
    return ranked.select(*(column for column in COLUMNS if column in present), "record").collect(
        engine="in-memory"
    )


def _returns(names: tuple[str, str, str], commission: float) -> list[pl.Expr]:
    """Profit per unit staked at the bettor's usual odds: its mean and its 95% interval."""
    against = pl.col("usual_odds") - 1

    def at(insight: pl.Expr) -> pl.Expr:
        return profit(
            1, payout(net_odds(pl.col("usual_odds"), commission), 1 / (1 + against * (-insight).exp()))
        )

    skill, sd = pl.col("skill"), pl.col("skill_sd")
    # Two-point quadrature: the return is nearly straight across a posterior.
    figures = (at(skill - sd) + at(skill + sd)) / 2, at(pl.col("skill_low")), at(pl.col("skill_high"))
    return [figure.alias(name) for name, figure in zip(names, figures, strict=True)]
