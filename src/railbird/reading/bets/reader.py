"""Bet histories as settled bets, a batch at a time, with every other row accounted for."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from railbird import progress
from railbird.betting.settlement import with_profit
from railbird.errors import InputError
from railbird.numerics.arrays import Ints
from railbird.options.groups import AS_FOUND, Reading
from railbird.reading import limits
from railbird.reading.bets.batch import bettors_of, read_entries
from railbird.reading.bets.entries import IN_PLAY, Entries, is_any
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.histories import histories
from railbird.reading.bets.layouts import LAYOUTS, platform_of
from railbird.reading.bets.names import Roster, commonest
from railbird.reading.bets.parlays import ID_ROLES, PICK_ROLES, Seen, last_bet_starts
from railbird.reading.bets.picks import ROLES, picks
from railbird.reading.bets.settling import weigh_bets
from railbird.reading.bets.words import Status
from railbird.reading.formats.grid import LINE
from railbird.reading.formats.sources import File, Frame, Sources
from railbird.reading.skipped import Skipped
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import locate_column
from railbird.reading.tables.table import Table, batches_of, header_of

# Odds that are missing only on losses would make everyone a winner.
MAX_UNREADABLE = 0.05
_COLUMNS = ("bettor", "odds", "bets", "wins", "staked", "profit")
_ONLY_IF_WANTED = {"date", "event", "market_id", "track", "line", "closing_odds"}


@dataclass(frozen=True, kw_only=True)
class BetBatch:
    """Settled bets, and an account of all that has been read so far.

    `bets` has `bettor` (a place in `names`), `odds` (decimal, as a back), the weights `bets` and `wins`,
    `staked`, `profit` and the columns that were asked for. `lean` is the same without the profits that
    `with_profit` can work out, which would take nearly half its memory.
    """

    lean: pl.DataFrame
    # Each bettor's unreadable bets.
    unreadable: Ints
    # Rows by what became of them: "settled", "open", "void", "blank", "unreadable" and so on.
    counts: Mapping[str, int]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    # The batch that the bets came from, which knows how its file was understood.
    table: Table
    first_fault: Skipped | None
    spellings: pl.DataFrame

    @cached_property
    def bets(self) -> pl.DataFrame:
        return with_profit(self.lean).select(*_COLUMNS, pl.exclude(_COLUMNS))

    @cached_property
    def names(self) -> pl.Series:
        return commonest(self.spellings)


def check_readable(counts: Mapping[str, int], first_fault: Skipped | None) -> None:
    """Refuse a history in which too many bets could not be read."""
    bad = counts.get("unreadable", 0)
    bets = bad + counts.get("settled", 0) + counts.get("cashed_out", 0)
    if first_fault and bad > MAX_UNREADABLE * bets:
        share = f"{bad:,} of {bets:,} bets cannot be read"
        risk = f"leaving out over {MAX_UNREADABLE:.0%} could skew the ranking"
        file, line = first_fault["file"], first_fault["line"]
        raise InputError(first_fault["reason"], f"{share}, and {risk}.", file=file, line=line)


def check_settled(ledger: BetBatch) -> None:
    """Refuse a history that has nothing to rank."""
    if not ledger.counts.keys() & {"settled", "cashed_out"}:
        found = ", ".join(f"{rows:,} {kind.replace('_', ' ')}" for kind, rows in ledger.counts.items())
        fix = f"Left out first: {ledger.skipped[0]['reason']}" if ledger.skipped else "Add some."
        raise InputError(f"there are no settled bets (rows: {found or 'none'}).", fix, file=ledger.table.file)


@dataclass
class _Account:
    """What carries from batch to batch."""

    roster: Roster = field(default_factory=Roster)
    seen: Seen = field(default_factory=Seen)
    unreadable: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    first_fault: Skipped | None = None

    def enter(self, entries: Entries, owner: str, columns: Mapping[str, pl.Series]) -> BetBatch:
        kept, unreadable = entries.get(IN_PLAY), entries.get(is_any(Status.UNREADABLE))
        labels = {f"+{name}": column for name, column in columns.items()}
        names, rows = bettors_of(entries.table, owner), entries.frame.with_columns(**labels)
        if not kept.all():
            named = kept | unreadable
            names = replace(names, codes=names.codes.filter(named) if names.codes is not None else None)
            rows = rows.filter(named)
        rows = rows.with_columns(bettor=self.roster.codes(names))
        self.unreadable = np.pad(self.unreadable, (0, len(self.roster.keys) - len(self.unreadable)))
        if unreadable.any():
            lost = rows.filter(~IN_PLAY)
            weights = (
                lost["bets"].fill_null(1).clip(1, 1e15).cast(pl.Int64).to_numpy() if "bets" in entries else 1
            )
            np.add.at(self.unreadable, lost["bettor"].to_numpy(), weights)
            rows = rows.filter(IN_PLAY)
        self._record(entries, rows.height)
        return BetBatch(
            lean=rows.select(
                "bettor",
                "odds",
                *weigh_bets(entries),
                *(pl.col(f"+{name}").alias(name) for name in columns),
            ),
            unreadable=self.unreadable,
            counts=dict(+self.counts),
            skipped=tuple(self.skipped),
            notes=tuple(self.notes),
            table=entries.table,
            first_fault=self.first_fault,
            spellings=self.roster.tally(),
        )

    def _record(self, entries: Entries, kept: int) -> None:
        table, outcomes = entries.table, entries.frame["outcome"]
        others = outcomes.filter(outcomes >= Status.CASHED_OUT).value_counts().rows()
        self.counts.update({Status(outcome).name.lower(): rows for outcome, rows in sorted(others)})
        self.counts["settled"] += kept - dict(others).get(Status.CASHED_OUT, 0)
        self.counts.update(table.clutter_counts())
        self.notes |= dict.fromkeys(entries.notes)
        found = list(table.skipped)
        if entries.reasons:
            reasons = pl.concat(entries.reasons).sort(LINE)
            faults = reasons.filter("fault")
            if self.first_fault is None and faults.height:
                self.first_fault = Skipped(file=table.file, line=faults[LINE][0], reason=faults["reason"][0])
            room = reasons.drop("fault").head(limits.LISTED_ROWS - len(self.skipped))
            found += [Skipped(file=table.file, line=line, reason=reason) for line, reason in room.rows()]
        self.skipped += sorted(found, key=lambda row: row["line"])[: limits.LISTED_ROWS - len(self.skipped)]
        if len(self.skipped) == limits.LISTED_ROWS:
            self.notes[f"Only the first {limits.LISTED_ROWS:,} rows that were left out are listed."] = None


def read_ledger_parts(
    sources: Sources,
    *,
    want: Collection[str] = (),
    need: Collection[str] = (),
    extra: Sequence[str] = (),
    strict: bool = True,
    options: Reading = AS_FOUND,
) -> Iterator[BetBatch]:
    """The bets in bounded batches. Bettors keep their codes, and the last batch has the whole account.

    `want` and `need` choose among date, event, market, selection, side, line and closing_odds. A wanted
    column is there if the file has it, and a wanted date that is in doubt stays text. `extra` names any other
    columns by heading. Unless `strict` is off, too many unreadable bets, or none settled, refuse the history.
    """
    if taken := [name for name in extra if name in _COLUMNS]:
        raise InputError(
            f'"{taken[0]}" is a figure of every bet, and cannot label them.', "Choose another column."
        )
    account, ledger = _Account(), None
    for history in histories(sources, pooled=options.column.get("bettor") == ""):
        before, account.first_fault = account.counts.copy(), None if strict else account.first_fault
        account.notes |= dict.fromkeys(history.notes)
        for table in _tables(history.parts, [*want, *need], extra, options):
            entries = read_entries(table)
            account.seen.mark_repeats(entries, "" if "bettor" in table else history.owner)
            columns = picks(entries, want, need)
            columns |= {name: table.text(f"+{name}") for name in extra if name not in columns}
            yield (ledger := account.enter(entries, history.owner, columns))
        if strict:
            check_readable(account.counts - before, account.first_fault)
    if strict and ledger:
        check_settled(ledger)


def read_ledger(
    sources: Sources,
    *,
    want: Collection[str] = (),
    need: Collection[str] = (),
    extra: Sequence[str] = (),
    strict: bool = True,
    options: Reading = AS_FOUND,
) -> BetBatch:
    """Every batch of `read_ledger_parts` as one.

    >>> bets = {"odds": [3.0, 5.0], "side": ["back", "lay"], "result": ["W", "W"], "stake": [10, 10]}
    >>> read_ledger(bets).bets.rows()
    [(0, 3.0, 1.0, 1, 10.0, 20.0), (0, 1.25, 1.0, 1, 40.0, 10.0)]
    """
    batches = []
    for ledger in read_ledger_parts(
        sources, want=want, need=need, extra=extra, strict=strict, options=options
    ):
        batches.append(ledger.lean)
    return replace(ledger, lean=pl.concat(batches, how="diagonal_relaxed"))


def _with_extras(header: Header, extra: Sequence[str]) -> Header:
    """The header with a role for each further column, found by its heading or else by its role."""
    positions = dict(header.positions)
    for name in extra:
        position = locate_column(header.headings, name)
        if (position := header.positions.get(name) if position is None else position) is None:
            raise header.unheaded(name)
        positions[f"+{name}"] = position
    return replace(header, positions=positions)


def _tables(
    parts: Sequence[File | Frame], wanted: Collection[str], extra: Sequence[str], options: Reading
) -> Iterator[Table]:
    """The batches of each file of one history."""
    precedents: dict[tuple[str, ...], dict[tuple[str, str], Any]] = {}
    for part in progress.steps(parts, "Reading files"):
        header = _with_extras(header_of(part, FIELDS, LAYOUTS, options), extra)
        earlier = precedents.setdefault(header.headings, {})
        table = Table(header=header, fields=FIELDS, options=options, rows=pl.DataFrame(), precedents=earlier)
        if refusal := platform_of(table).refusal:
            raise InputError(
                f"this is a {platform_of(table).name} export, and {refusal[0]}", refusal[1], file=table.file
            )
        if "to_win" not in table or "stake" not in table:
            table.require("odds")
        yield from _batches(table, wanted)
        earlier |= table.decisions


def _batches(table: Table, wanted: Collection[str]) -> Iterator[Table]:
    """A file's rows in the columns that matter, cut so that no bet is split between two batches."""
    header = table.header
    unused = _ONLY_IF_WANTED - {role for name in wanted for role in ROLES[name]}
    if any(role in header.positions for role in ID_ROLES):
        unused -= {"date", *PICK_ROLES}
    batches = batches_of(header, header.positions.keys() - unused)
    rows = next(batches)
    for following in batches:
        cut = last_bet_starts(rows, header)
        yield table.holding(rows.head(cut))
        rows = pl.concat([rows.slice(cut), following])
    yield table.holding(rows)
