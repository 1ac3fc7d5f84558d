"""One batch of a bet history, from cells to the outcome of every row."""

import polars as pl

from railbird.reading.bets import money, results
from railbird.reading.bets.entries import IN_PLAY, Entries, is_any
from railbird.reading.bets.fields import TIPSTER
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.money import NET, ODDS
from railbird.reading.bets.parlays import join_legs
from railbird.reading.bets.words import Outcome
from railbird.reading.cells import Cells
from railbird.reading.headings import plain
from railbird.reading.prices import fault_in
from railbird.reading.table import TOO_MANY_CELLS, Table

# Nobody wins this often at odds of 20 to 99, but contracts at 20 to 99 cents do.
_WINS_LIKE_CENTS = 0.3


def understood(table: Table) -> Entries:
    """The rows with their `outcome`, `odds` as a back, `risk` and, where the file gives it, `net` profit."""
    reshape = platform_of(table).reshape
    wins = None if reshape else results.wins_role(table)
    role = None if wins else "result" if reshape else results.result_role(table)
    entries = Entries(
        table, reshape(table) if reshape else results.read_outcomes(table, role).to_frame("outcome")
    )
    _read_cells(entries, wins, plain_rows=reshape is None)
    if not wins:
        join_legs(entries)
    results.leave_out_each_way(entries)
    _check_cells(entries, role)
    results.settle_places(entries)
    money.turn_lays(entries)
    money.net_profits(entries)
    money.settle_by_money(entries)
    _settle_cash_outs(entries)
    money.note_mismatch(entries)
    if not wins:
        results.check_losses_shown(entries, role)
        money.list_unlabelled(entries)
    return entries


def _read_cells(entries: Entries, wins: str | None, *, plain_rows: bool) -> None:
    table = entries.table
    if (shifted := table.overflowing()).any():
        entries.mark(shifted, Outcome.UNKNOWN)
        entries.leave_out(shifted, None, TOO_MANY_CELLS)
    if wins:
        results.read_counts(entries, wins)
    if "net" not in entries:
        money.read_money(entries)
    if plain_rows:
        results.read_sides(entries)
        results.read_kinds(entries)
    if "odds" in entries:
        entries.set(odds=pl.when(ODDS > 1, ODDS.is_finite()).then(ODDS))
        return
    often_won = entries.count(is_any(Outcome.WON)) > _WINS_LIKE_CENTS * len(table)
    maybe_cents = "contracts" in table or (None if wins or "result" not in table else often_won)
    entries.set(
        odds=table.odds(
            "odds", strict=False, fits=lambda odds: money.pays_like(entries, odds), maybe_cents=maybe_cents
        )
    )
    if "contracts" in table and "stake" not in entries:
        entries.set(stake=table.number("contracts", strict=False) / ODDS)


def _check_cells(entries: Entries, role: str | None) -> None:
    table = entries.table
    if (unpriced := entries.frame["odds"].is_null()).any():
        blank = table.blank("odds")
        nothing = (
            table.blank("stake") & table.blank("profit") & table.blank("returns") & table.blank("result")
        )
        entries.mark(blank & nothing & entries.get(is_any(Outcome.OPEN, Outcome.SETTLED)), Outcome.NOT_A_BET)
        remark = unpriced & table.blank("stake") & ("stake" in entries) & entries.get(is_any(Outcome.UNKNOWN))
        entries.leave_out(remark, None, "no odds, stake or known result, so not a bet.", Outcome.NOT_A_BET)
        unpriced = unpriced & ~entries.get(is_any(Outcome.CASHED_OUT))
        entries.leave_out(unpriced & blank, None, "the odds are missing. Fill them in.")
        entries.leave_out(unpriced, "odds", fault_in(pl.col("cell")))
    entries.leave_out(is_any(Outcome.UNKNOWN), role, "is not a known result. Write won, lost, void or open.")
    money.check_money(entries)
    if "bettor" in table and plain(table.header.heading("bettor")) not in map(plain, TIPSTER):
        unnamed = _unnamed(table.cells("bettor", coded=True))
        if table.decide("bettor", "named", [] if unnamed.all() else [True]):
            entries.leave_out(unnamed, None, "the bettor's name is missing. Fill it in.")


def _settle_cash_outs(entries: Entries) -> None:
    """A cash-out counts in profit only, so it needs an amount and no price."""
    cashed = is_any(Outcome.CASHED_OUT)
    if entries.get(cashed).any():
        unpaid = cashed & (NET.is_null() if "net" in entries else pl.lit(True))
        entries.leave_out(unpaid, None, "cashed out for an amount that is not given.", Outcome.NOT_A_BET)
        entries.set(odds=pl.when(IN_PLAY).then(ODDS.fill_null(2.0)), risk=pl.col("risk").fill_null(0.0))


def _unnamed(cells: Cells) -> pl.Series:
    assert cells.codes is not None
    return cells.rows_where(cells.values.is_null()) | cells.codes.is_null()


def bettors_of(table: Table, owner: str) -> Cells:
    """Each row's name, which is the file's owner where there is none."""
    if "bettor" not in table:
        return Cells(pl.Series([owner]), pl.zeros(len(table), pl.UInt32, eager=True))
    cells = table.cells("bettor", coded=True)
    assert cells.codes is not None
    return Cells(
        cells.values.extend_constant(None, 1).fill_null(owner),
        cells.codes.cast(pl.UInt32).fill_null(len(cells.values)),
    )
