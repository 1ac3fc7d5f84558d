"""Rank bettors by skill, and price a tipster's next pick."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import get_close_matches
from typing import Any

import polars as pl

from railbird.api.result import Result
from railbird.bettors.contest import chances_better
from railbird.bettors.following import Tipster
from railbird.bettors.league import WORKING, League, Learned
from railbird.bettors.luck import profit_paths
from railbird.bettors.scope import Scope
from railbird.bettors.verdicts import Verdict
from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import one_blas_thread
from railbird.options.commands import BettorsOptions
from railbird.options.declaring import takes
from railbird.options.groups import BetReading, Following, Judging
from railbird.reading.bets.names import name_key
from railbird.reading.cells.typed import typed_day
from railbird.reading.formats.sources import Sources
from railbird.reading.skipped import Skipped
from railbird.scale.buckets import TalliedHistory, read_history
from railbird.wording import Advice, OptionName, Phrase

MOST_SLICES = 1_000
# Rivals shown on each side of one bettor.
RIVALS = 3
CURVE_POINTS = 100


class RankingSummary(Learned):
    bettors: int
    rows: int
    bets: float
    edge: int
    unproven: int
    losing: int
    repeated_bets: float
    bets_outside_dates: float
    rows_read: dict[str, int]
    closing_book: float | None
    closing_margin: float | None
    lines_moved: int
    notes: list[str]
    unused_columns: list[str]
    by: str | None
    since: date | None
    as_of: date | None
    half_life_days: float | None
    prior_sd: float | None
    commission: float
    bettor: str | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ranking(Result[RankingSummary]):
    """A league table. docs/bettors.md lists its columns and its summary."""

    kind = "bettors"

    league: League
    history: TalliedHistory
    scope: Scope

    def curves(self, names: Sequence[str]) -> pl.DataFrame:
        """These bettors' posteriors: `bettor`, `skill` and `density`, and `slice` if the table has slices."""
        rows = self.table.filter(pl.col("bettor").is_in(list(names)))
        keys = [key for key in ("bettor", "slice") if key in rows.columns]
        rows = rows.select(keys).join(self.league.table, on=keys, maintain_order="left")
        curves = [rows.select(*keys, "skill", density="skill").clear()]
        if len(rows):
            posteriors = self.league.posteriors(rows)
        for one, key in enumerate(rows.select(keys).iter_rows(named=True)):
            skill, density = posteriors.curve(one, CURVE_POINTS)
            curves.append(pl.DataFrame({**key, "skill": skill, "density": density}))
        return pl.concat(curves)

    def profit_paths(self, names: Sequence[str]) -> pl.DataFrame:
        """These bettors' running `bets` and `profit`, with luck's 95% band from `luck_low` to `luck_high`.

        It has `date` if the file has. It is empty for counted rows, and for bets that came in buckets.
        """
        if (ledger := self.history.ledger) is None:
            figures = dict.fromkeys(("bets", "profit", "luck_low", "luck_high"), pl.Float64)
            return pl.DataFrame(schema={"bettor": pl.String, **figures})
        bets, everyone = ledger.tickets, ledger.bettors["bettor"]
        wanted = everyone.is_in(list(names)).arg_true().to_list()
        paths = profit_paths(self.scope.within(bets.filter(pl.col("bettor").is_in(wanted))))
        return paths.with_columns(bettor=everyone.gather(paths["bettor"]))


@takes(BettorsOptions)
def rank_bettors(options: BettorsOptions) -> Ranking:
    """Rank bettors by skill: how far they beat the odds they took, in log-odds, once luck is allowed for.

    `insight` is the score of the article "Who's the best bettor?" (2025), and `skill` the same quantity under
    a prior that is learned from the field. `bets` is a file, a folder, a table, a list of those, or a Spark
    DataFrame.

    >>> bets = {"bettor": ["Bob", "Alice"], "odds": [2, 3], "bets": [3, 2], "wins": [3, 2]}
    >>> rank_bettors(bets).table.select("bettor", pl.col("insight").round(4), "verdict").rows()
    [('Bob', 0.5491, 'unproven'), ('Alice', 0.5386, 'unproven')]
    """
    scope = _scope(options)
    with one_blas_thread:
        history = _history(options.bets, scope, BetReading.of(options))
        league = League.of(
            history.tally,
            scope,
            prior_sd=options.prior_sd,
            commission=options.commission,
            closing_margin=options.closing_margin,
        )
        name = None if options.bettor is None else _spelling(league, options.bettor)
        table = league.table if name is None else _with_rivals(league, name)
    summary = _summary(league, history, scope, options, name)
    return Ranking(
        table=table.drop(WORKING),
        summary=summary,
        skipped=tuple(history.rows.skipped),
        league=league,
        history=history,
        scope=scope,
    )


@dataclass(frozen=True)
class Tip:
    """A tipster, with their row of the league table and the days that their record spans."""

    tipster: Tipster
    row: dict[str, Any]
    days: float | None
    skipped: tuple[Skipped, ...]


def find_tipster(options: Following) -> Tip:
    """The history's other bettors teach the prior, and `tipster` may be left out if there are none."""
    given = {
        name: value for name, value in vars(options).items() if name in (*Judging.declared(), "commission")
    }
    ranking = rank_bettors(options.history, **given)
    league = ranking.league
    if options.tipster is None and len(league.table) > 1:
        fix = Phrase("To name one, {}.", Advice("tipster", league.table["bettor"][0]))
        raise InputError(f"the history has {len(league.table):,} bettors.", fix)
    row = league.table.filter(bettor=_spelling(league, options.tipster)) if options.tipster else league.table
    return Tip(Tipster.of(league, row), row.drop(WORKING).row(0, named=True), row["days"][0], ranking.skipped)


def _scope(options: BettorsOptions) -> Scope:
    if options.by is not None and not (isinstance(options.by, str) and options.by.strip()):
        raise bad_option("by", str(options.by), 'must name one column, or be "month" or "odds".')
    since, as_of = (typed_day(getattr(options, day), day, options.date_order) for day in ("since", "as_of"))
    if since and as_of and since > as_of:
        raise bad_option(
            "since", since, Phrase('is after {} "{}".', OptionName("as_of"), as_of), "Swap them."
        )
    return Scope(by=options.by, since=since, as_of=as_of, half_life=options.half_life)


def _history(bets: Sources, scope: Scope, reading: BetReading) -> TalliedHistory:
    if type(bets).__module__.startswith("pyspark."):
        from railbird.scale.spark import read_spark

        history = read_spark(bets, scope, reading)
    else:
        history = read_history(bets, scope, reading)
    totals = history.tally.totals
    if totals.is_empty():
        days = f"{scope.since or 'the start'} to {scope.as_of or 'the end'}"
        fix = Phrase("Widen {} or {}.", OptionName("since"), OptionName("as_of"))
        raise InputError(f"no settled bet is dated from {days}.", fix)
    if scope.by and (slices := totals["slice"].n_unique()) > MOST_SLICES:
        raise bad_option(
            "by", scope.by, f"makes {slices:,} slices, over {MOST_SLICES:,}.", "Pick a broader column."
        )
    return history


def _spelling(league: League, name: str) -> str:
    """The table's own spelling of a name."""
    names = league.table.select("bettor")
    found = names.filter(name_key(pl.col("bettor")) == name_key(pl.lit(str(name).strip())))["bettor"]
    if found.is_empty():
        some = names["bettor"].head(10_000).unique(maintain_order=True).to_list()
        likely = ", ".join(f'"{other}"' for other in get_close_matches(str(name), some) or some[:3])
        raise InputError(
            f'no bettor is called "{name!s:.60}" among these bets.', f"Try a name such as {likely}."
        )
    return str(found[0])


def _with_rivals(league: League, name: str) -> pl.DataFrame:
    """One bettor's rows, each among its neighbours, with the chance `p_better` of being better than each."""
    table, groups = league.table, []
    for place in (table["bettor"] == name).arg_true():
        first = place - min(RIVALS, table["rank"][place] - 1)
        near = table[first : place + RIVALS + 1]
        if "slice" in table.columns:
            near = near.filter(slice=table["slice"][place])
        chances = pl.Series(chances_better(league.posteriors(near), place - first))
        groups.append(near.with_columns(p_better=pl.when(pl.col("bettor") != name).then(chances)))
    return pl.concat(groups)


def _summary(
    league: League, history: TalliedHistory, scope: Scope, options: BettorsOptions, name: str | None
) -> RankingSummary:
    table, tally = league.table, history.tally
    verdicts = Counter(dict(table["verdict"].value_counts().rows()))
    return {
        "bettors": table["bettor"].n_unique() if scope.by else len(table),
        "rows": len(table),
        "bets": float(table["bets"].sum()),
        "edge": verdicts[Verdict.EDGE],
        "unproven": verdicts[Verdict.UNPROVEN],
        "losing": verdicts[Verdict.LOSING],
        **league.learned(),
        "repeated_bets": round(tally.repeats, 6),
        "bets_outside_dates": tally.outside,
        "rows_read": dict(history.rows.counts),
        "closing_book": league.closing_book,
        "closing_margin": options.closing_margin,
        "lines_moved": tally.lines_moved,
        "notes": list(history.rows.notes),
        "unused_columns": history.unused_columns,
        "by": scope.by,
        "since": scope.since,
        "as_of": scope.as_of or tally.today,
        "half_life_days": scope.half_life / timedelta(days=1) if scope.half_life else None,
        "prior_sd": options.prior_sd,
        "commission": options.commission,
        "bettor": name,
    }
