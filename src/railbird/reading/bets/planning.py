"""From a sample of a file's rows to its plan. Every guess that the reader makes is made here."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.bets import fields, words
from railbird.reading.bets.conventions import Conventions
from railbird.reading.bets.entries import ODDS
from railbird.reading.bets.layouts import GENERIC, Platform
from railbird.reading.bets.money import near
from railbird.reading.bets.parlays import bare_legs, shared_rows, tickets_of
from railbird.reading.bets.plan import Batch, ReadPlan
from railbird.reading.bets.remarks import with_remarks
from railbird.reading.bets.result_columns import local_words, result_conventions
from railbird.reading.bets.sample import Sample
from railbird.reading.bets.transcribe import transcribe, unnamed
from railbird.reading.bets.trials import best_reading
from railbird.reading.bets.words import Status
from railbird.reading.cells.prices import Cents
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase, advice_in

# Nobody wins this often at odds of 20 to 99, but contracts at 20 to 99 cents do.
_WINS_LIKE_CENTS = 0.3
# Below this, a figure headed "closing line" among moneylines is a point spread.
_LEAST_MONEYLINE = 100
# Under Tipster, this share of blanks is a habit and no slip.
_OWN_BETS = 0.05


def make_plan(
    header: Header, sample: Sample, options: Reading, resolutions: pl.DataFrame | None, *, dates_needed: bool
) -> Batch:
    """The plan with the sample as it reads it, or the refusal of a file that can be read in two ways."""
    layout = header.layout if isinstance(header.layout, Platform) else GENERIC
    formats = defaultdict(dict, {role: dict(each) for role, each in layout.formats.items()})
    rows = sample.rows()
    table = Table(header=header, fields=fields.FIELDS, options=options, rows=rows, formats=formats).holding(
        rows
    )
    if layout.refusal:
        raise InputError(
            f"this is a {layout.name} export, and {layout.refusal[0]}", layout.refusal[1], file=table.file
        )
    how = Conventions(**dict(_structure(table, layout.reading), **layout.reading))
    if how.structure == "fills" and resolutions is None:
        fix = Phrase("To say how each market was resolved, {}.", Advice("resolutions", "FILE"))
        raise InputError(
            "these are fills, which have no results: an outcome is what was bought.", fix, file=table.file
        )
    doubt = _doubt_about_odds(table) if how.structure in ("", "statement") else None
    found = (
        {"result": "result", "amount": "profit"}
        if how.structure
        else result_conventions(table) | _habits(table)
    )
    how = replace(how, **found | dict(layout.reading))
    how = replace(how, dated=_are_dated(table, needed=dates_needed))
    own = local_words(table, how) | {word: Status[name.upper()] for word, name in layout.words.items()}
    header, notes = _with_closing(table)
    plan = ReadPlan(
        header=header, positions=header.positions, formats=formats, words=own, conventions=how, notes=notes
    )
    plan = replace(plan, resolutions=resolutions)
    trials = [(plan, table)]
    if doubt:
        spelt = ({**formats, "odds": {"odds_format": str(each)}} for each in advice_in(doubt.fix)[0].values)
        trials = [(each, each.table(rows)) for each in (replace(plan, formats=each) for each in spelt)]
    chosen = best_reading(
        [(_with_legs(*each, sample, layout), each[1]) for each in trials], sample, layout.reading
    )
    if chosen is None:
        raise doubt or AssertionError
    plan, table = chosen
    formats_found = {
        role: {key: each[key] for key in each if key != "doubt"}
        for role, each in table.formats.items()
        if each
    }
    return with_remarks(replace(plan, formats=formats_found), table)


def _structure(table: Table, given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A bot's log of entries and exits is of contracts if its prices are in dollars or in cents."""
    entry, final = (table.number(role, strict=False) for role in ("odds", "exit"))
    if given.get("structure") == "fills" and (entry > 1).sum() > len(table) / 2:
        yield "per_dollar", 100
    elif "exit" in table and not given and entry.count():
        in_dollars, in_cents = (entry < 1).all(), (entry < 100).all() and final.is_in([0.0, 100.0]).any()
        if in_dollars or in_cents:
            yield from {"structure": "positions", "per_dollar": 1 if in_dollars else 100}.items()


def _doubt_about_odds(table: Table) -> InputError | None:
    """Settle how the prices are written. If they fit several formats, the money may yet choose."""
    if "odds" not in table:
        if "to_win" not in table or "stake" not in table:
            raise table.header.missing("odds")
        return None
    cents = Cents.LIKELY if "contracts" in table else Cents.IF_PRICED
    if cents is Cents.IF_PRICED and "result" in table:
        results = table.cells("result", coded=True)
        won = results.rows_where(words.outcomes_of(results.filled) == Status.WON)
        cents = Cents.MAYBE if won.sum() > _WINS_LIKE_CENTS * len(table) else Cents.NO
    if "odds_format" in table and not table.blank("odds_format").any():
        table.settle("odds", "odds_format", ["decimal"])
    if (
        table.is_from_python("odds")
        and "contracts" in table
        and (table.number("odds", strict=False) < 1).all()
    ):
        table.settle("odds", "odds_format", ["cents"])
    try:
        table.odds("odds", strict=False, cents=cents, likely="cents" if cents is Cents.LIKELY else None)
    except InputError as doubt:
        if [advice.option for advice in advice_in(doubt.fix)] != ["odds_format"]:
            raise
        return doubt
    return None


def _habits(table: Table) -> dict[str, Any]:
    """What the headings and the cells suggest of sides, stakes and names, before the money is asked."""
    column = table.header.column
    stake = table.number("stake", strict=False, ignoring=words.AFTER_STAKE)
    sided = table.says(f"{words.LAY}|{words.BACK}|{words.MAYBE_LAY}|^(?:l|sell)$", "side").sum()
    if "side" in table:
        # A column headed Side may name teams.
        marks = 2 * sided > (~table.blank("side")).sum() or column("side").mentions(".*typ.*|tipo|strategy")
        lays = "marked" if marks or ("side" in table.options.column and sided) else "none"
    else:
        lays = (
            "all"
            if column("odds").mentions("lay")
            else "liable"
            if "liability" in table and "stake" in table
            else "none"
        )
    nameless = unnamed(table).sum() / max(len(table), 1) if "bettor" in table else 0
    tipped = plain(column("bettor").heading) in map(plain, fields.TIPSTER)
    return {
        "lays": lays,
        "lay_stake": "liability" if column("stake").mentions("risk|risked") else "backer",
        # A statement shows stakes as money going out, and a tip sheet may have none but zeros.
        "unit": 1 if (stake > 0).any() or not stake.count() else -1 if (stake < 0).any() else 0,
        "each_way_stake": "half" if table.says(words.EACH_WAY, "stake").any() else "whole",
        "own_bets": nameless == 1 or (tipped and nameless > _OWN_BETS),
    }


def _with_legs(plan: ReadPlan, table: Table, sample: Sample, layout: Platform) -> ReadPlan:
    """Only neighbouring rows show how parlays are written, so this looks at the file's opening."""
    linked = (
        any(role in table for role in ("parlay_id", "bet_id", "number", "bet_type"))
        or table.blank("stake").any()
    )
    if plan.conventions.structure or plan.conventions.counted or not linked:
        return plan
    table = table if sample.lowest is None else plan.table(sample.opening)
    rows, found = transcribe(plan, table), dict[str, Any]()
    if "bet_type" in table and (table.blank("bet_type") & table.blank("stake")).any():
        leg = pl.col("leg")
        multiplies = (leg.sum() > 1) & near(ODDS.filter("parlay").first(), ODDS.filter(leg).product())
        above, below = (
            bare_legs(rows, table, side).group_by("run").agg(fits=multiplies)["fits"].sum()
            for side in ("above", "below")
        )
        found["bare_legs"] = "above" if above > below else "below" if below and "stake" not in rows else ""
    legs = shared_rows(rows, table)
    how = replace(plan.conventions, leg_prices=not legs.is_empty() and tickets_of(legs)["show"].any())
    return replace(plan, conventions=replace(how, **found | dict(layout.reading)))


def _are_dated(table: Table, *, needed: bool) -> bool:
    if "date" not in table.header.positions:
        if needed:
            raise table.header.missing("date")
        return True
    try:
        days = table.date("date", strict=False)
    except InputError:
        if needed:
            raise
        return False
    return needed or 2 * days.count() >= (~table.days("date").blank).sum()


def _with_closing(table: Table) -> tuple[Header, tuple[str, ...]]:
    """The header without closing prices that cannot be used, and why they cannot."""
    header, written = table.header, table.settle("odds", "odds_format", [])
    if "closing_odds" not in header.positions:
        return header, ()
    others = {
        role: at for role, at in header.positions.items() if role not in ("closing_odds", "closing_rival")
    }
    try:
        figures = table.number("closing_odds", strict=False)
        lines = (
            (figures.abs() < _LEAST_MONEYLINE) | (figures % 1 != 0)
            if written == "american"
            else figures % 0.5 == 0
        )
        if "line" in plain(header.heading("closing_odds")) and 2 * lines.sum() > figures.count():
            note = f'"{header.heading("closing_odds")}" holds lines, not odds, and was not used.'
            return replace(header, positions=others), (note,)
        closing, _ = (
            table.odds(role, strict=False, likely=written) for role in ("closing_odds", "closing_rival")
        )
    except InputError as doubt:
        return replace(header, positions=others), (Phrase("Closing odds were not used. {}", doubt.message),)
    return header if closing.count() else replace(header, positions=others), ()
