"""A bucket of bettors' bets, summed into all that ranking needs. Buckets' tallies join into one."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import cast

import numpy as np
import polars as pl

from railbird.betting import payoffs
from railbird.betting.schemas import Ledger, TicketKind
from railbird.betting.settlement import with_profit
from railbird.bettors import closing
from railbird.bettors.dependence import design_effects, find_overlap
from railbird.bettors.records import Records, add_up
from railbird.bettors.scope import Scope
from railbird.bettors.summing import plain_sums
from railbird.bettors.timeline import Timeline
from railbird.numerics.arrays import Floats

# A bet that is still open this long after a later one was settled has gone missing.
OVERDUE = timedelta(days=7)
# With no dates, runs are those of the file's order. That means little in a longer file, and is slow to find.
MOST_UNDATED = 1_000_000
RUNS = ("worst_drawdown", "longest_losing_run")
ODDS, STAKED, PROFIT, KIND = map(pl.col, ("odds", "staked", "profit", "kind"))


@dataclass(frozen=True, kw_only=True)
class Tally:
    # A row for each bettor, or for each slice of each: who they are and their sums. Then their sums that
    # fade.
    totals: pl.DataFrame
    faded: pl.DataFrame
    # Every bet as listed; and all the evidence, counted once and faded with age, which may be the same
    # object.
    listed: Records
    evidence: Records
    # Some markets' closing prices, from `closing.market_sides`.
    sides: pl.DataFrame | None
    # The day from which ages are counted, under a half-life.
    today: date | None
    # Bets that repeat another, that are outside the dates asked for, and whose line moved before the close.
    repeats: float
    outside: float
    lines_moved: int

    @classmethod
    def of(cls, ledger: Ledger, scope: Scope) -> "Tally":
        """From a ledger that has all of its bettors' bets."""
        inside = scope.within(ledger.tickets)
        outside = _count(ledger.tickets) - _count(inside) if len(inside) < len(ledger.tickets) else 0.0
        row, totals = _rows(inside, ledger.bettors, scope)
        bets, rows = inside.with_columns(bettor=row), len(totals)
        today = scope.as_of or cast(date | None, _settled(bets)["date"].max()) if scope.half_life else None
        age = (pl.lit(today) - pl.col("date")).dt.total_days().clip(0) if today else pl.lit(0)
        bets = bets.with_columns(fading=0.5 ** (age * scope.halvings_a_day()))
        missing, bets = totals["unreadable"].to_numpy() + _overdue(bets, rows), _settled(bets)
        listed, returns = add_up(bets, rows)
        money, faded = _money(bets, listed, returns, fades=bool(today))
        counted = _as_evidence(bets)
        overlap, evidence = find_overlap(counted), listed
        counted = counted.with_columns(
            weight=pl.col("bets") * overlap.shares if overlap.shares is not None else "bets"
        )
        if "kind" in bets or today or overlap.shares is not None:
            kept = (1.0 if overlap.shares is None else overlap.shares) * pl.col("fading")
            counted = counted.with_columns(pl.col("bets", "wins") * kept)
            evidence, _ = add_up(counted, rows) if today else add_up(_changes(bets, counted), rows, listed)
        faded |= {"missing": missing, "weight": evidence.bets}
        sums = {"bets": listed.bets, "wins": listed.wins, **money, "design_effect": np.ones(rows)}
        timeline = Timeline.of(bets["bettor"], bets["date"]) if "date" in bets and len(bets) else None
        if timeline or len(overlap.clusters) or "kind" in bets:
            sums["design_effect"] = design_effects(counted, overlap, timeline, rows)
            evidence = evidence.scaled(1 / sums["design_effect"])
        if "closing_odds" in bets:
            counted = closing.with_closing_chance(counted)
            sums |= plain_sums(lambda run: run.select(closing.value_sums()), counted, rows)
            faded |= plain_sums(
                lambda run: run.select(closing.evidence_sums()), counted.with_columns(weight="bets"), rows
            )
        return cls(
            totals=totals.hstack(pl.DataFrame(sums | _course(bets, timeline, rows), nan_to_null=True)),
            faded=pl.DataFrame(faded),
            listed=listed,
            evidence=evidence,
            sides=closing.market_sides(counted),
            today=today,
            repeats=0.0 if overlap.shares is None else float((bets["bets"] * (1 - overlap.shares)).sum()),
            outside=outside,
            lines_moved=int(bets["line_moved"].sum()) if "line_moved" in bets else 0,
        )._of_those_with(bets)

    def _of_those_with(self, bets: pl.DataFrame) -> "Tally":
        """Nobody is ranked on bets that are all open or unreadable. A count of 0 bets is a record, though."""
        if self.listed.bets.all():
            return self
        kept = np.sort(
            (bets.filter(KIND.ne_missing(TicketKind.FEE)) if "kind" in bets else bets)["bettor"].unique()
        )
        listed = self.listed[kept]
        evidence = listed if self.evidence is self.listed else self.evidence[kept]
        return replace(
            self, totals=self.totals[kept], faded=self.faded[kept], listed=listed, evidence=evidence
        )

    @classmethod
    def joined(cls, parts: list["Tally"], scope: Scope) -> "Tally":
        """The tally of all the buckets together. This uses up the list, so that nothing is held twice."""
        today = max((part.today for part in parts if part.today), default=None)
        ages = [(today - part.today).days if today and part.today else 0 for part in parts]
        fading = [0.5 ** (age * scope.halvings_a_day()) for age in ages]
        totals = pl.concat([part.totals for part in parts], how="diagonal")
        if not totals["days"].count() and totals["bets"].sum() > MOST_UNDATED:
            totals = totals.with_columns(pl.lit(None, pl.Float64).alias(name) for name in RUNS)
        # Unreadable bets have no dates, and never fade.
        unread = [part.totals["unreadable"] * (1 - by) for part, by in zip(parts, fading, strict=True)]
        faded = pl.concat(
            [part.faded if by == 1 else part.faded * by for part, by in zip(parts, fading, strict=True)],
            how="diagonal",
        )
        sides = [part.sides for part in parts if part.sides is not None]
        counts = {
            name: sum(getattr(part, name) for part in parts) for name in ("repeats", "outside", "lines_moved")
        }
        listed, evidence = [part.listed for part in parts], []
        if any(part.evidence is not part.listed for part in parts):
            evidence = [part.evidence.scaled(by) for part, by in zip(parts, fading, strict=True)]
        parts.clear()
        return cls(
            totals=totals,
            faded=faded.with_columns(pl.col("missing") + pl.concat(unread)),
            listed=(as_listed := Records.joined(listed)),
            evidence=Records.joined(evidence) if evidence else as_listed,
            sides=closing.first_markets(sides) if sides else None,
            today=today,
            **counts,
        )


def _count(bets: pl.DataFrame) -> float:
    return float(bets["bets"].sum())


def _settled(bets: pl.DataFrame) -> pl.DataFrame:
    if "kind" not in bets:
        return bets
    bets = bets.filter(KIND.ne_missing(TicketKind.OPEN))
    return bets if bets["kind"].count() else bets.drop("kind")


def _overdue(bets: pl.DataFrame, rows: int) -> Floats:
    """Each record's open bets that are old, or that have no date to show that they are not."""
    if "kind" not in bets or not (is_open := bets["kind"].eq_missing(TicketKind.OPEN)).any():
        return np.zeros(rows)
    if bets.schema.get("date") == pl.Date:
        latest = pl.when(KIND.ne_missing(TicketKind.OPEN)).then("date").max().over("bettor")
        is_open &= bets.select((pl.col("date") < latest - OVERDUE).fill_null(True)).to_series()
    return plain_sums(lambda run: run.select("fading"), bets.filter(is_open), rows)["fading"]


def _as_evidence(bets: pl.DataFrame) -> pl.DataFrame:
    """A ticket that returned c a unit is a share c / odds of a win, whenever it was sold."""
    if "kind" not in bets:
        return bets.with_columns(decided=True)
    sold = KIND.eq_missing(TicketKind.OTHER) & (STAKED > 0)
    share = ((1 + PROFIT / STAKED) / ODDS).clip(0)
    return bets.with_columns(
        bets=pl.col("bets") + sold, wins=pl.when(sold).then(share).otherwise("wins"), decided=KIND.is_null()
    )


def _changes(bets: pl.DataFrame, counted: pl.DataFrame) -> pl.DataFrame:
    """What must be added to the bets as listed to make them as they count, which for most is nothing."""
    rows = (counted["bets"] != bets["bets"]).arg_true()
    before, after = (each.select("bettor", "odds", "bets", "wins")[rows] for each in (bets, counted))
    return after.with_columns(after[name] - before[name] for name in ("bets", "wins"))


def _money(
    bets: pl.DataFrame, listed: Records, returns: Floats, *, fades: bool
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Each record's stakes and profit, and the sums by which `verdicts` sets it against the money.

    Those are what it `made`, the `variance` of that at fair odds, its `winnings` at its odds, how far fees
    left it `short` of what its odds pay, and what a unit of insight is `worth` to it.
    """
    rows = len(listed)
    if not (fades or "profit" in bets) and bets.select(STAKED.eq(1).all()).item():
        made, variance = returns - listed.bets, np.maximum(np.exp(-listed.nodes.logits) @ listed.shares, 0)
        worth = listed.bets - listed.expected_wins(0.0)
        faded = {
            "made": made,
            "variance": variance,
            "winnings": returns - listed.wins,
            "short": 0 * made,
            "worth": worth,
        }
        return {"staked": listed.bets, "profit": made}, faded
    count, sold = pl.col("bets"), KIND.eq_missing(TicketKind.OTHER) if "kind" in bets else pl.lit(False)
    stake = STAKED / count.clip(1)
    at_odds = stake * (payoffs.payout(ODDS, pl.col("wins")) - count)
    figures = {
        "made": PROFIT,
        "variance": pl.when(sold).then(PROFIT**2).otherwise(stake**2 * count * (ODDS - 1)),
        "winnings": pl.when(sold)
        .then(PROFIT.clip(0))
        .otherwise(payoffs.profit(stake * pl.col("wins"), ODDS)),
        "short": pl.when(sold | (STAKED.eq(0) & count.gt(0))).then(0.0).otherwise(at_odds - PROFIT),
        "worth": stake * count * (1 - 1 / ODDS),
    }
    faded_figures = [
        (each * pl.col("fading") if fades else each).alias(name) for name, each in figures.items()
    ]
    sums = plain_sums(lambda run: with_profit(run).select(STAKED, PROFIT, *faded_figures), bets, rows)
    return {name: sums.pop(name) for name in ("staked", "profit")}, sums


def _course(bets: pl.DataFrame, timeline: Timeline | None, rows: int) -> dict[str, Floats]:
    """Each record's worst runs, and the `days` from its first bet to its last. Counted rows have no runs."""
    figures = {name: np.full(rows, np.nan) for name in (*RUNS, "days")}
    if timeline and bets.schema["date"] == pl.Date and timeline.has_days:
        figures["days"] = timeline.spans(rows)
    elif 0 < len(bets) <= MOST_UNDATED:
        timeline = Timeline.of(bets["bettor"], None)
    else:
        return figures
    tickets = with_profit(bets).select(PROFIT, lost=(PROFIT < 0) & (STAKED > 0), counted=pl.col("bets") > 1)
    figures |= timeline.worst_runs(tickets["profit"].to_numpy(), tickets["lost"].to_numpy(), rows)
    for name in RUNS:
        figures[name][bets["bettor"].filter(tickets["counted"]).to_numpy()] = np.nan
    return figures


def _rows(bets: pl.DataFrame, people: pl.DataFrame, scope: Scope) -> tuple[pl.Series, pl.DataFrame]:
    """Each bet's row of the table, and who each row is. Slices and dates drop the rows they leave empty."""
    if not (scope.by or scope.since or scope.as_of):
        return bets["bettor"], people
    names, places = scope.slices(bets) if scope.by else (pl.Series([""]), 0)
    cell = bets["bettor"].cast(pl.Int64) * len(names) + places
    cells = cell.unique().sort()
    rows = people[cells // len(names)]
    row = cell.replace_strict(cells, pl.int_range(len(cells), eager=True), return_dtype=pl.UInt32)
    return row, rows.with_columns(names.gather(cells % len(names))) if scope.by else rows
