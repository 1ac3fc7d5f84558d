"""From a tally to the league table."""

from dataclasses import dataclass
from typing import Any, Self, TypedDict, cast

import numpy as np
import polars as pl

from railbird.allocator import return_freed_memory
from railbird.betting.payoffs import net_odds, payout, profit
from railbird.bettors.closing import VALUE_SUMS, Closing, closing_book, closing_line_value
from railbird.bettors.contest import chances_best
from railbird.bettors.insight import PUBLISHED_SD, Peaks, find_peaks
from railbird.bettors.population import Population, fit_population
from railbird.bettors.posterior import Posteriors, find_posteriors
from railbird.bettors.prior import Prior
from railbird.bettors.records import Records
from railbird.bettors.scope import Scope
from railbird.bettors.tally import RUNS, Tally
from railbird.bettors.verdicts import with_verdicts
from railbird.numerics.arrays import Floats, Ints
from railbird.numerics.threads import spans
from railbird.progress import steps

# Bettors differ if that makes their results e³, or 20, times as likely.
SEPARATED = 3.0
# A verdict takes dozens of working columns.
JUDGED_AT_ONCE = 500_000
COLUMNS = (
    *("bettor", "slice", "bets", "wins", "staked", "profit", "roi", "insight"),
    *("skill", "skill_sd", "skill_low", "skill_high", "p_edge", "p_best", "verdict", "bets_to_settle"),
    *("usual_odds", "expected_return", "return_low", "return_high", "net_return", "net_low", "net_high"),
    *("clv", "clv_low", "clv_high", "clv_bets", "closing_weight", "margin_allowed"),
    *("picks", "unreadable", "missing", "break_even", "caveat", *RUNS),
)
WORKING = ("record", "design_effect", "days", "weight")
_OF_CLOSING = ("closing_weight", "margin_allowed")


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
    # Best first. Its `WORKING` columns are not for show: `record` is the row's place in `evidence`.
    table: pl.DataFrame
    evidence: Records
    prior: Prior
    # None under a fixed prior.
    population: Population | None
    closing: Closing | None
    # What a market's closing prices add up to, where that was given or the file shows it.
    closing_book: float | None

    @classmethod
    def of(
        cls,
        tally: Tally,
        scope: Scope,
        *,
        prior_sd: float | None,
        commission: float,
        closing_margin: float | None = None,
    ) -> Self:
        evidence, widest = tally.evidence, prior_sd or PUBLISHED_SD
        peaks = find_peaks(evidence, widest)
        population = None if prior_sd else fit_population(evidence)
        prior = Prior.learned(population) if population else Prior.fixed(widest)
        listed = peaks if tally.listed is evidence else find_peaks(tally.listed, widest)
        table, information = (
            tally.totals.hstack(tally.faded).with_row_index("record"),
            evidence.information(0.0),
        )
        book, closing = closing_book(tally.sides) if closing_margin is None else 1 + closing_margin, None
        if VALUE_SUMS[0] in table:
            table = table.with_columns(closing_line_value(table, book))
            # The published prior goes with results alone.
            found = (evidence.wins - evidence.expected_wins(0.0)) / np.maximum(information, 1e-100)
            closing = None if prior_sd else Closing.of(table, book, found, information)
        figures = {
            "insight": listed.mode,
            "picks": evidence.bets,
            "chances": evidence.expected_wins(0.0),
            "information": information,
            "mode": peaks.mode,
            "log_ratio": peaks.log_ratio,
            **_skill(evidence, peaks, prior, closing, _slices(tally.totals)),
        }
        # An unknown margin must not help a record to an edge, even by way of its interval.
        unsure = closing is not None and book is None and closing.exposure.any()
        figures["results_low"] = (
            find_posteriors(evidence, peaks, prior).low if unsure else figures["skill_low"]
        )
        table = table.hstack(pl.DataFrame(figures)).with_columns(**_closing_columns(closing, book))
        return cls(
            table=_rank(table, scope, commission),
            evidence=evidence,
            prior=prior,
            population=population,
            closing=closing,
            closing_book=book,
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
        who = rows["record"].to_numpy()
        records, closing = self.evidence[who], self.closing and self.closing[who]
        return find_posteriors(records, find_peaks(records, self.prior.outsider_sd), self.prior, closing)


def _closing_columns(closing: Closing | None, book: float | None) -> dict[str, Any]:
    """A margin that is only estimated never counts toward a verdict."""
    if closing is None:
        return {
            "closing": 0.0,
            "closing_shown": 0.0,
            "closing_exposure": 0.0,
            "closing_variance": np.inf,
            "margin_known": False,
        }
    return {
        "closing": closing.insight(closing.books.mean()),
        "closing_shown": closing.shown,
        "closing_exposure": closing.exposure,
        "closing_variance": closing.variance,
        "margin_known": (closing.exposure == 0) | (book is not None),
    }


def _slices(totals: pl.DataFrame) -> list[Ints | slice]:
    if "slice" not in totals.columns:
        return [slice(None)]
    return [rows.to_numpy() for rows in totals.with_row_index().group_by("slice").agg("index")["index"]]


def _skill(
    evidence: Records, peaks: Peaks, prior: Prior, closing: Closing | None, slices: list[Ints | slice]
) -> dict[str, Floats]:
    """Each row's posterior, and its chance of being the best of its slice."""
    figures = np.empty((6, len(evidence)))
    for who in steps(slices, "Ranking"):
        found = find_posteriors(
            evidence[who], Peaks(*(each[who] for each in peaks)), prior, closing and closing[who]
        )
        figures[:, who] = found.mean, found.sd, found.low, found.high, found.p_positive, chances_best(found)
    return dict(
        zip(("skill", "skill_sd", "skill_low", "skill_high", "p_edge", "p_best"), figures, strict=True)
    )


def _rank(table: pl.DataFrame, scope: Scope, commission: float) -> pl.DataFrame:
    # Like records differ in their last digits, which must not decide their order.
    keys = [*([scope.slice_order()] if scope.by else []), -pl.col("skill").round(11), "bettor"]
    order, place = table.select(pl.arg_sort_by(keys)).to_series(), pl.int_range(1, pl.len() + 1)
    if len(table) > JUDGED_AT_ONCE:
        return_freed_memory()
    parts = (_judged(table[order[run]], len(table), commission) for run in spans(len(table), JUDGED_AT_ONCE))
    ranked = pl.concat(parts)
    return ranked.insert_column(0, ranked.select(rank=place.over("slice") if scope.by else place).to_series())


def _judged(table: pl.DataFrame, rows: int, commission: float) -> pl.DataFrame:
    """Some of the table's rows, with their returns and verdicts."""
    ranked = (
        table.lazy()
        .with_columns(
            roi=pl.when(pl.col("staked") > 0).then(pl.col("profit") / pl.col("staked")),
            usual_odds=pl.when(pl.col("chances") > 0).then(pl.col("picks") / pl.col("chances")),
        )
        .with_columns(
            *_returns(("expected_return", "return_low", "return_high"), 0.0),
            *(_returns(("net_return", "net_low", "net_high"), commission) if commission else ()),
            longest_losing_run=pl.col("longest_losing_run").cast(pl.Int64),
        )
        .pipe(with_verdicts, rows, commission)
    )
    present = {*ranked.collect_schema()} - {*_OF_CLOSING * ("clv" not in table)}
    return ranked.select(*(column for column in COLUMNS if column in present), *WORKING).collect(
        engine="in-memory", optimizations=pl.QueryOptFlags(comm_subexpr_elim=False, comm_subplan_elim=False)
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
