"""Rows that each stand for many bets at one price."""

import polars as pl

from railbird.reading.bets.entries import IN_PLAY, Entries
from railbird.reading.bets.statuses import means_won
from railbird.reading.bets.words import Status, are_figures
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase


def wins_role(table: Table) -> str | None:
    """The column that counts wins, if the rows are counted ones."""
    if "result" not in table:
        return "wins" if "wins" in table and ("bets" in table or "losses" in table) else None
    if "wins" in table:
        return None
    # These headings may as well number the rows, or a parlay's legs.
    counted = "bets" in table and plain(table.header.heading("bets")) not in ("n", "tips", "picks")
    if means_won(table) and are_figures(table.header.column("result").cells):
        return "result" if counted or "losses" in table else None
    if counted and not ((bets := table.number("bets", strict=False)).drop_nulls().diff() > 0).all():
        fix = Phrase(
            "Give the wins a column of their own or, to count each row once, {}.",
            Advice("column", "", role="bets"),
        )
        table.refuse(bets > 1, "bets", "stands beside one result.", fix)
    return None


def read_counts(entries: Entries, role: str) -> None:
    """Set each row's `bets` and `wins`."""
    table = entries.table
    wins, bets = _of_bets(entries, role) if "bets" in table else _of_losses(entries, role)
    entries.leave_out(wins > bets, role, "is more than the bets. Correct it.")
    entries.set(bets=bets, wins=wins)
    entries.mark(IN_PLAY, Status.WON)


def _of_bets(entries: Entries, role: str) -> tuple[pl.Series, pl.Series]:
    table = entries.table
    bets = _checked(entries, "bets", table.number("bets", strict=False))
    wins = _checked(entries, role, table.number(role, strict=False))
    if "losses" not in table:
        return wins, bets
    # Any bets beyond the wins and the losses were void.
    decided = (wins + table.number("losses", strict=False)).fill_null(bets)
    entries.leave_out(decided > bets, "losses", "and the wins exceed the bets. Correct them.")
    return wins, decided


def _of_losses(entries: Entries, role: str) -> tuple[pl.Series, pl.Series]:
    table = entries.table
    wins, losses = table.number(role, strict=False), table.number("losses", strict=False)
    is_stake = (losses > 1) & (losses == table.number("stake", strict=False))
    problem = "looks like money, not a count.", "Add a column for the profit."
    if 2 * is_stake.sum() > (losses > 0).sum():
        table.refuse(is_stake, "losses", *problem)
    if not table.has_shown("losses", "beside wins", ((wins > 0) & (losses > 0)).any()) and (wins > 1).any():
        table.refuse(losses > 1, "losses", *problem)
    losses = _checked(entries, "losses", losses.set(table.blank("losses") & (wins > 0), 0))
    wins = _checked(entries, role, wins.set(table.blank(role) & (losses > 0), 0))
    return wins, wins + losses


def _checked(entries: Entries, role: str, count: pl.Series) -> pl.Series:
    is_count = ((count >= 0) & (count % 0.5 == 0)).fill_null(False)
    entries.leave_out(~is_count, role, "must be a count, 0 or more. Correct it.")
    return count
