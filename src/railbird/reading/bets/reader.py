"""Bet histories as a ledger, a batch at a time, with every other row accounted for.

Each file's plan comes from a sample of all its rows. To read a long file only once, the plan from its first
batch is followed while the sample grows. If the last plan differs from that, the reading starts again.
"""

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from railbird import progress
from railbird.errors import InputError
from railbird.numerics.threads import ahead
from railbird.options.groups import AS_FOUND, BetReading
from railbird.reading.bets import resolutions
from railbird.reading.bets.account import Book, RowCounts
from railbird.reading.bets.fields import FIELDS
from railbird.reading.bets.histories import histories
from railbird.reading.bets.layouts import LAYOUTS, Platform, read_layout
from railbird.reading.bets.parlays import last_bet_starts
from railbird.reading.bets.plan import FORMATS, Batch, ReadPlan
from railbird.reading.bets.planning import make_plan
from railbird.reading.bets.sample import Sample, resampled
from railbird.reading.bets.statuses import are_flags
from railbird.reading.bets.structures import CURRENT
from railbird.reading.bets.tickets import read_entries, settle_entries
from railbird.reading.cells.distinct import Lexicon
from railbird.reading.formats.containers import corrected
from railbird.reading.formats.sources import File, Frame, Sources
from railbird.reading.tables.headings import Header, assign_roles, only_header
from railbird.reading.tables.pairs import SharedSheet, naming_columns_of, split_options
from railbird.reading.tables.roles import locate_column
from railbird.reading.tables.table import batches_of, headers_of
from railbird.wording import Advice, advice_in

# Every batch has a fixed cost, which a smaller one would not repay.
FEWEST_CELLS = 3_000_000


@dataclass
class Planner:
    """Makes the plans of one request's files."""

    options: BetReading = AS_FOUND
    dates_needed: bool = False
    # The heading of a column to slice by, which the ledger calls `slice`.
    slice_by: str | None = None
    # Among several files these settle doubt only, unless none of the files has any.
    hints: dict[str, str] = field(default_factory=dict)
    hints_taken: set[str] = field(default_factory=set)
    _earlier: dict[tuple[str, ...], ReadPlan] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = self.options
        self.layouts: Sequence[Platform] = LAYOUTS if given.layout is None else [read_layout(given.layout)]
        self.reading, of_markets = split_options(given, FIELDS, {"resolutions": resolutions.FIELDS[1:2]})
        if isinstance(of_markets.sheet, SharedSheet):
            of_markets = replace(of_markets, sheet=None)
        with naming_columns_of("resolutions"):
            self.markets = (
                None
                if given.resolutions is None
                else resolutions.read_resolutions(given.resolutions, of_markets)
            )

    def headers(self, part: File | Frame) -> list[Header]:
        found = headers_of(part, FIELDS, self.layouts, self.reading)
        # Beside sheets of bets, one that counts wins is their summary.
        found = [
            each for each in found if not {"wins", "losses"} & {*each.positions} or "result" in each.positions
        ] or found
        layout = found[0].layout
        for heading in layout.columns.values() if layout and self.options.layout is not None else ():
            if heading and all(locate_column(found[0].headings, each) is None for each in heading.split("|")):
                raise found[0].unheaded(heading)
        if corrected(self.options, part).sheets or (isinstance(layout, Platform) and layout.pooled):
            return found
        return [only_header(found, Advice("sheets", "pool", "people"))]

    def plan(self, header: Header, sample: Sample) -> ReadPlan:
        return self.trial(header, sample).plan

    def trial(self, header: Header, sample: Sample) -> Batch:
        reading = corrected(self.reading, header.grid)
        header = assign_roles(resampled(header, sample.rows()), FIELDS, self.layouts, reading.column)
        if self.slice_by:
            at = locate_column(header.headings, self.slice_by)
            if (at := header.positions.get(self.slice_by) if at is None else at) is None:
                raise header.unheaded(self.slice_by)
            header = replace(header, positions={**header.positions, "+slice": at})
        forced, earlier = dict[str, Any].fromkeys(self.hints), self._earlier.get(header.headings)
        while True:
            needed = self.dates_needed or ("date_order" in self.hints and "date" in header.positions)
            try:
                tried = make_plan(
                    header, sample, replace(reading, **forced), self.markets, dates_needed=needed
                )
            except InputError as doubt:
                advice = next((each for each in advice_in(doubt.fix) if each.option in FORMATS), None)
                if not advice or forced.get(advice.option):
                    raise
                # An earlier file with these headings may have shown the format.
                shown = earlier.formats.get(str(doubt.subject), {}).get(advice.option) if earlier else None
                if not (hint := self.hints.get(advice.option) or (shown if shown in advice.values else None)):
                    raise
                forced[advice.option] = hint
                self.hints_taken.add(advice.option)
            else:
                self._earlier[header.headings] = tried.plan
                return tried


class BetReader:
    """`batches` yields tickets, or None when all so far must be thrown away. Then `book` has the account."""

    def __init__(self, sources: Sources, planner: Planner) -> None:
        self.planner, self.book, self.plans = planner, Book(), list[ReadPlan]()
        self.histories = histories(sources, pooled=planner.reading.column.get("bettor") == "")
        self.accounts, self._stale = list[RowCounts](), False

    def batches(self) -> Iterator[pl.DataFrame | None]:
        given = {name: value for name in FORMATS if (value := getattr(self.planner.reading, name))}
        if given and sum(len(each.parts) for each in self.histories) > 1:
            self.planner.hints = given
            self.plans = [self.planner.plan(header, _sample_of(header)) for _, header, _ in self._headers()]
            if self.planner.hints_taken != set(given):
                self.planner.hints, self.plans = (
                    {name: given[name] for name in self.planner.hints_taken & {*given}},
                    [],
                )
        if (yield from self._read()):
            yield None
            yield from self._read()

    def check(self) -> None:
        """Refuse a history with too many bets that could not be read, or with nothing to rank."""
        for account in self.accounts:
            account.check_readable()
        self.book.rows.check_settled(self.plans[-1].header.grid.file if self.plans else None)

    def _headers(self) -> Iterator[tuple[int, Header, str]]:
        """Each table with the number of its history, and whose it is if it names nobody."""
        for at, history in enumerate(self.histories):
            for part in progress.steps(history.parts, "Reading files"):
                for header in self.planner.headers(part):
                    sheet = (
                        header.grid.sheet
                        if corrected(self.planner.options, part).sheets == "people"
                        else None
                    )
                    yield at, header, sheet or history.owner

    def _read(self) -> Generator[pl.DataFrame, None, bool]:
        """Read by the plans that there are, and make the rest. Return whether any was followed in error."""
        self.book = book = Book(everyone=CURRENT * any(each.has_empty_list for each in self.histories))
        self.accounts = [RowCounts(notes=dict.fromkeys(each.notes)) for each in self.histories]
        self._stale = False
        for number, (history, header, owner) in enumerate(self._headers()):
            plan = self.plans[number] if number < len(self.plans) else None
            for batch in ahead(self._batches(header, plan)):
                with self._on_trial(plan is None):
                    tickets, counts = book.enter(*batch, owner, dates_needed=self.planner.dates_needed)
                    self.accounts[history].add(counts)
                    yield tickets
            self.accounts[history].notes |= dict.fromkeys(self.plans[number].notes)
            book.seen.next_file()
        for account in self.accounts:
            book.rows.add(account)
        return self._stale

    def _batches(self, header: Header, given: ReadPlan | None) -> Iterator[Batch]:
        """A file's batches by its plan. With none they follow the first batch's, until it is made."""
        plan, sample, before, count = given, Sample(), None, 0
        lexicons = {role: Lexicon() for role in header.positions} | self.book.lexicons
        for rows, sample in ahead(_sampled(header, wanted=given is None)):
            count += 1
            if not self._stale:
                with self._on_trial(given is None):
                    plan = plan or (batch := self.planner.trial(header, sample)).plan
                    # A short file is its own sample, and so has been read already.
                    if count > 1 or sample.opening is not rows or plan.conventions.money == "running":
                        batch, before = read_batch(rows, plan, lexicons, before)
                    yield batch
        if given is None:
            self.plans.append(last := plan if plan and count == 1 else self.planner.plan(header, sample))
            if last != plan:
                self._stale = True

    @contextmanager
    def _on_trial(self, provisional: bool) -> Iterator[None]:
        """Later rows may settle what a provisional plan cannot read."""
        try:
            yield
        except InputError:
            if not provisional:
                raise
            self._stale = True


def read_batch(
    rows: pl.DataFrame, plan: ReadPlan, lexicons: Mapping[str, Lexicon], before: float | None = None
) -> tuple[Batch, float | None]:
    """The rows, settled, and where a running total has got to."""
    table = plan.table(rows, lexicons)
    entries = read_entries(plan, table, before)
    if "before" in entries and entries["amount"].count():
        before = entries["amount"].drop_nulls()[-1]
    return Batch(settle_entries(entries, plan, table), plan, table), before


def _with(sample: Sample, rows: pl.DataFrame, header: Header) -> Sample:
    """Numbers from Python, with a flag for each result and nothing more, leave nothing to decide."""
    roles = {role: rows[str(at)] for role, at in header.positions.items() if role != "bettor"}
    plain = header.grid.in_memory and roles.keys() == {"odds", "result"} and roles["odds"].dtype.is_numeric()
    return Sample(rows.head(1000)) if plain and are_flags(roles["result"]) else sample.with_rows(rows, header)


def _sampled(header: Header, *, wanted: bool = True) -> Iterator[tuple[pl.DataFrame, Sample]]:
    """Each batch, with the sample of the file up to its end."""
    sample = Sample()
    for rows in whole_bets(header):
        yield rows, (sample := _with(sample, rows, header) if wanted else sample)


def _sample_of(header: Header) -> Sample:
    return deque(_sampled(header), maxlen=1)[0][1]


def whole_bets(header: Header) -> Iterator[pl.DataFrame]:
    """A file's rows, cut so that no bet is split between two batches."""
    held: list[pl.DataFrame] = []
    for following in batches_of(header, range(len(header.headings))):
        if sum(map(len, held)) * len(header.headings) >= FEWEST_CELLS:
            cut = last_bet_starts(rows := pl.concat(held), header)
            yield rows.head(cut)
            held = [rows.slice(cut)]
        held.append(following)
    yield pl.concat(held)
