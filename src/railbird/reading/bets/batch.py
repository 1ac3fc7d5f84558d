"""One batch of a bet history, from cells to the outcome of every row."""

import polars as pl

from railbird.reading.bets import counts, money, settling, statuses, ticket_types
from railbird.reading.bets.entries import Entries, is_any
from railbird.reading.bets.fields import TIPSTER
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.money import AMOUNT, ODDS, STAKE
from railbird.reading.bets.parlays import join_legs
from railbird.reading.bets.statements import STRUCTURES
from railbird.reading.bets.words import Status
from railbird.reading.cells.distinct import Cells
from railbird.reading.cells.prices import Cents, fault_in
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import TOO_MANY_CELLS, Table

# Nobody wins this often at odds of 20 to 99, but contracts at 20 to 99 cents do.
_WINS_LIKE_CENTS = 0.3


def read_entries(table: Table) -> Entries:
    """The rows with their `outcome`, `odds` as a back, `risk` and, where the file gives it, `net` profit."""
    reshape = STRUCTURES.get(platform_of(table).structure)
    wins = None if reshape else counts.wins_role(table)
    role = None if wins else "result" if reshape else statuses.result_role(table)
    entries = Entries(
        table,
        reshape(table, platform_of(table).per_dollar)
        if reshape
        else statuses.read_outcomes(table, role).to_frame("outcome"),
    )
    _read_cells(entries, wins, plain_rows=reshape is None)
    if not wins:
        join_legs(entries)
    ticket_types.leave_out_compounds(entries)
    _check_cells(entries, role)
    statuses.settle_places(entries, role)
    money.turn_lays(entries)
    money.net_profits(entries)
    settling.settle_by_money(entries, role)
    settling.settle_cash_outs(entries)
    if not wins:
        settling.find_halves(entries)
        settling.settle_free_bets(entries)
        settling.note_mismatch(entries)
        statuses.check_losses_shown(entries, role)
        settling.list_unlabelled(entries)
    return entries


def _read_cells(entries: Entries, wins: str | None, *, plain_rows: bool) -> None:
    table = entries.table
    if (shifted := table.overflowing()).any():
        entries.mark(shifted, Status.UNKNOWN)
        entries.leave_out(shifted, None, " ".join(TOO_MANY_CELLS))
    if wins:
        counts.read_counts(entries, wins)
    if "net" not in entries:
        money.read_money(entries)
    if plain_rows:
        statuses.set_against_picks(entries)
        ticket_types.read_cash(entries)
        if not wins:
            statuses.heed_status(entries)
    if "odds" not in table and "stake" not in entries:
        raise table.header.missing("odds")
    if "odds" in entries or "odds" not in table:
        odds = ODDS if "odds" in entries else 1 + table.number("to_win", strict=False) / STAKE
        entries.set(odds=pl.when(odds > 1, odds.is_finite()).then(odds))
    else:
        _read_odds(entries, counted=bool(wins))
    if plain_rows:
        ticket_types.read_sides(entries)


def _read_odds(entries: Entries, *, counted: bool) -> None:
    table = entries.table
    cents = Cents.LIKELY if "contracts" in table else Cents.IF_PRICED
    if cents is Cents.IF_PRICED and "result" in table and not counted:
        often_won = entries.count(is_any(Status.WON)) > _WINS_LIKE_CENTS * len(table)
        cents = Cents.MAYBE if often_won else Cents.NO
    odds = table.odds(
        "odds",
        strict=False,
        fits=lambda odds: money.pays_like(entries, odds),
        cents=cents,
        likely="cents" if cents is Cents.LIKELY else None,
    )
    if "boosted_odds" in table:
        written = table.decisions.get(("odds", "odds format"))
        odds = table.odds("boosted_odds", strict=False, likely=written).fill_null(odds)
    entries.set(odds=odds)
    if "contracts" in table and "stake" not in entries:
        entries.set(stake=table.number("contracts", strict=False) / ODDS)


def _check_unpriced(entries: Entries, unpriced: pl.Series) -> None:
    """A row without odds is a sheet's unused row, a remark, or else a bet that cannot be read."""
    table = entries.table
    blank, unstaked = table.blank("odds"), table.blank("stake")
    unpaid = table.blank("profit") & table.blank("returns")
    unused = unpaid & table.blank("result") & entries.get(is_any(Status.OPEN, Status.SETTLED))
    if "stake" in table and "selection" in table:
        # Formulas and tick boxes fill a template's rows before there is a bet in them.
        unpaid = entries.get(AMOUNT.fill_null(0) == 0) if "amount" in entries else unpaid
        unused = unused | (unpaid & table.blank("selection") & entries.says("^(?:false|0)$", "result"))
    entries.mark(blank & unstaked & unused, Status.NOT_A_BET)
    remark = unpriced & unstaked & ("stake" in entries) & entries.get(is_any(Status.UNKNOWN))
    entries.leave_out(remark, None, "no odds, stake or known result, so not a bet.", Status.NOT_A_BET)
    unpriced = unpriced & ~entries.get(is_any(Status.CASHED_OUT))
    entries.leave_out(unpriced & blank, None, "the odds are missing. Fill them in.")
    entries.leave_out(unpriced, "odds", fault_in(pl.col("cell")))


def _check_cells(entries: Entries, role: str | None) -> None:
    table = entries.table
    if (unpriced := entries.frame["odds"].is_null()).any():
        _check_unpriced(entries, unpriced)
    entries.leave_out(is_any(Status.UNKNOWN), role, "is not a known result. Write won, lost, void or open.")
    money.check_money(entries)
    if "bettor" in table and plain(table.header.heading("bettor")) not in map(plain, TIPSTER):
        unnamed = _unnamed(table.cells("bettor", coded=True))
        if table.has_shown("bettor", "named", not unnamed.all()):
            entries.leave_out(unnamed, None, "the bettor's name is missing. Fill it in.")


def _unnamed(cells: Cells) -> pl.Series:
    assert cells.codes is not None
    return cells.rows_where(cells.values.is_null()) | cells.codes.is_null()


def bettors_of(table: Table, owner: str) -> Cells:
    """Each row's name, which is the file's owner where there is none."""
    if "bettor" not in table:
        return Cells(pl.Series([owner]), pl.zeros(len(table), pl.UInt32, eager=True))
    cells = table.cells("bettor", coded=True)
    assert cells.codes is not None
    if not cells.codes.has_nulls():
        return Cells(cells.values.fill_null(owner), cells.codes)
    return Cells(
        cells.values.extend_constant(None, 1).fill_null(owner),
        cells.codes.cast(pl.UInt32).fill_null(len(cells.values)),
    )
