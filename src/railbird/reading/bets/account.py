"""The account of a reading: every row is a ticket, is counted, or is listed with its reason."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from railbird.errors import InputError
from railbird.numerics.arrays import Ints
from railbird.reading import limits
from railbird.reading.bets.entries import FAULTS, IN_PLAY, Fault, is_any, where
from railbird.reading.bets.labels import labels_of
from railbird.reading.bets.names import Roster, commonest
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.repeats import Seen
from railbird.reading.bets.structures import CLOSED, CURRENT
from railbird.reading.bets.tickets import ticket_columns
from railbird.reading.bets.transcribe import unnamed
from railbird.reading.bets.words import Status
from railbird.reading.cells.distinct import Cells, Lexicon
from railbird.reading.skipped import Skipped
from railbird.reading.tables.table import Table

# Odds that are missing only on losses would make everyone a winner.
MAX_UNREADABLE = 0.05
TICKETS = ("settled", "cashed_out", "each_way", "system_bet")
_DOUBTFUL = 4
_HALF_RECORDS = {
    CLOSED: "Closed positions omit the losers that were never redeemed, so they get no verdict. "
    "Add the wallet's current positions.",
    CURRENT: "Current positions omit the winners that were redeemed, so they get no verdict. "
    "Add the wallet's closed positions.",
}


@dataclass
class RowCounts:
    """What became of the rows. These add up over files and over Spark's buckets."""

    # By "settled", "open", "void", "blank", "unreadable" and so on.
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    first_fault: InputError | None = None

    def add(self, other: "RowCounts") -> None:
        self.counts += other.counts
        self.skipped += other.skipped[: limits.LISTED_ROWS - len(self.skipped)]
        self.notes |= other.notes
        self.first_fault = self.first_fault or other.first_fault
        if len(self.skipped) == limits.LISTED_ROWS:
            self.notes[f"Only the first {limits.LISTED_ROWS:,} rows that were left out are listed."] = None

    def check_readable(self) -> None:
        """Refuse a history in which too many bets could not be read."""
        bad, fault = self.counts["unreadable"], self.first_fault
        bets = bad + sum(self.counts[each] for each in TICKETS)
        if fault and bad > MAX_UNREADABLE * bets:
            fault.fix += f" {bad:,} of {bets:,} bets cannot be read, "
            fault.fix += f"and leaving out over {MAX_UNREADABLE:.0%} could skew the ranking."
            raise fault

    def check_settled(self, file: str | None) -> None:
        if not any(self.counts[each] for each in TICKETS):
            found = ", ".join(f"{rows:,} {kind.replace('_', ' ')}" for kind, rows in self.counts.items())
            fix = (
                f"Left out first: {self.skipped[0]['reason']}"
                if self.skipped
                else "Add some that have results."
            )
            raise InputError(f"there are no settled bets (rows: {found or 'none'}).", fix, file=file)


@dataclass
class Book:
    """What carries from batch to batch."""

    rows: RowCounts = field(default_factory=RowCounts)
    seen: Seen = field(default_factory=Seen)
    roster: Roster = field(default_factory=Roster)
    lexicons: dict[str, Lexicon] = field(
        default_factory=lambda: {role: Lexicon(of_names=True) for role in ("bettor", "event")}
    )
    # For each bettor: their bets that could not be read, and bits for the kinds of file that they came in.
    unreadable: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    marks: Ints = field(default_factory=lambda: np.zeros(0, np.int8))
    # Bits that count as everyone's.
    everyone: int = 0

    def enter(
        self, rows: pl.DataFrame, plan: ReadPlan, table: Table, owner: str, *, dates_needed: bool
    ) -> tuple[pl.DataFrame, RowCounts]:
        """A settled batch's tickets, and what became of its rows."""
        rows = self.seen.mark_repeats(rows, table, owner)
        labels, counts = labels_of(rows, plan, table, dates_needed=dates_needed), _count(rows, plan, table)
        rows, names = (
            rows.with_columns(**{f"+{name}": each for name, each in labels.items()}),
            _bettors(table, owner),
        )
        lacking = is_any(Status.UNREADABLE, Status.UNKNOWN_RETURN)
        if not (in_play := where(rows, IN_PLAY)).all():
            named = ~unnamed(table) if "bettor" in table and not plan.conventions.own_bets else True
            kept = where(rows, (lacking | is_any(Status.OPEN) | in_play) & named)
            rows, names = (
                rows.filter(kept),
                replace(names, codes=None if names.codes is None else names.codes.filter(kept)),
            )
        rows = rows.with_columns(bettor=self.roster.codes(names))
        self.unreadable, self.marks = (
            np.pad(each, (0, len(self.roster) - len(each))) for each in (self.unreadable, self.marks)
        )
        if "part" in rows or plan.doubtful:
            bits = where(rows, (pl.col("part") if "part" in rows else pl.lit(0)) + _DOUBTFUL * plan.doubtful)
            np.bitwise_or.at(self.marks, rows["bettor"].to_numpy(), bits.cast(pl.Int8).to_numpy())
        if not in_play.all() and len(lost := rows.filter(lacking)):
            weights = (
                lost["bets"].fill_null(1).clip(1, 1e15).cast(pl.Int64).to_numpy() if "bets" in rows else 1
            )
            np.add.at(self.unreadable, lost["bettor"].to_numpy(), weights)
            rows = rows.filter(~lacking)
        return rows.select(
            "bettor", **ticket_columns(rows, plan), **{name: f"+{name}" for name in labels}
        ), counts

    def bettors(self) -> pl.DataFrame:
        """The `bettors` of a ledger. This also adds the notes on records that are only half there."""
        halves = np.where(self.marks & 3, self.marks & 3 | self.everyone, 3)
        self.rows.notes |= {note: None for half, note in _HALF_RECORDS.items() if (halves == half).any()}
        incomplete = (halves != 3) | (self.marks >= _DOUBTFUL)
        return (
            commonest(self.roster.tally())
            .to_frame()
            .with_columns(unreadable=self.unreadable, incomplete=incomplete)
        )


def _bettors(table: Table, owner: str) -> Cells:
    """Each row's name, which is the file's owner where there is none."""
    if "bettor" not in table:
        return Cells(pl.Series([owner]), pl.zeros(len(table), pl.UInt32, eager=True))
    cells = table.cells("bettor", coded=True)
    assert cells.codes is not None
    if not cells.codes.has_nulls():
        return Cells(cells.values.fill_null(owner), cells.codes) if cells.values.has_nulls() else cells
    return Cells(
        cells.values.extend_constant(None, 1).fill_null(owner),
        cells.codes.cast(pl.UInt32).fill_null(len(cells.values)),
    )


def _count(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> RowCounts:
    others = rows["status"].filter(rows["status"] >= Status.CASHED_OUT)
    counts = Counter(
        {Status(status).name.lower(): count for status, count in sorted(others.value_counts().rows())}
    )
    found = RowCounts(
        Counter(settled=len(rows) - len(others)) + counts + Counter(table.clutter_counts()),
        list(table.skipped),
    )
    if "fault" not in rows:
        return found
    faulty, unreadable = (
        rows["fault"].is_not_null().arg_true(),
        (rows["status"] == Status.UNREADABLE).arg_true().head(1),
    )
    errors = {
        row: _error(FAULTS[rows["fault"][row]], row, plan, table)
        for row in (*faulty[: limits.LISTED_ROWS], *unreadable)
    }
    for error in list(errors.values())[: limits.LISTED_ROWS]:
        cell = f'{error.subject} "{error.value!s:.60}" ' if error.subject else ""
        found.skipped.append(
            Skipped(
                file=table.file, line=error.line or 0, reason=f"{cell}{error.problem} {error.fix}".strip()
            )
        )
    found.skipped.sort(key=lambda row: row["line"])
    found.first_fault = next((errors[row] for row in unreadable), None)
    return found


def _error(fault: Fault, row: int, plan: ReadPlan, table: Table) -> InputError:
    role, problem, fix = fault.value
    role = {"amount": plan.conventions.amount, "result": plan.conventions.result or "result"}.get(role, role)
    return table.error(row, role or None, problem, fix)
