"""What kind of bet a row is: a lay, each-way, cashed out, or no bet at all."""

import polars as pl

from railbird.reading.bets import words
from railbird.reading.bets.entries import IN_PLAY, Entries
from railbird.reading.bets.money import ODDS, STAKE, near
from railbird.reading.bets.words import Status
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import FLAGS
from railbird.wording import Advice, Phrase

_NOT_EACH_WAY = [word for word, flag in FLAGS.items() if not flag] + ["w", "win", "win only"]
_ZERO = r"^\p{Sc}?0[.,]?0*$"


def read_sides(entries: Entries) -> None:
    """Mark the lays."""
    table = entries.table
    lay = entries.says(words.LAY, "side", "bet_type") | entries.says("^l$", "side")
    if lay.any():
        lay = lay & ~entries.says("^against (?:the )?spread", "side", "bet_type")
    if "market" in table:
        lay = lay | entries.says(r"^lay\b", "market")
    if "lay" in table:
        lay = lay | table.flag("lay", strict=False).fill_null(False)
    elif "back" in table and "side" not in table:
        lay = lay | ~table.flag("back", strict=False).fill_null(True)
    elif "side" in table:
        lay = lay | (_liable(entries) & ~entries.says(words.BACK, "side"))
        _check_sides(entries, lay)
    else:
        lay = lay | _implied_lays(entries)
    if lay.any():
        entries.set(lay=lay)


def _check_sides(entries: Entries, lay: pl.Series) -> None:
    """A side that is misspelt among backs and lays could be either."""
    table = entries.table
    known = lay | entries.says(words.BACK, "side")
    odd = entries.says("^sell$", "side")
    if known.sum() > len(table) / 2 and "typ" not in plain(table.header.heading("side")):
        kinds = "|".join([words.WIN, words.PLACE, words.PARLAY, words.EACH_WAY, words.NOT_A_BET])
        odd = odd | (~known & ~table.blank("side") & ~entries.says(kinds, "side"))
    entries.leave_out(odd, "side", "must be back or lay. Correct it.")


def _liable(entries: Entries) -> pl.Series:
    """The rows whose liability is a layer's."""
    if "liability" not in entries or "stake" not in entries:
        return entries.get(pl.lit(False))
    return entries.get(near(pl.col("liability").abs(), STAKE * (ODDS - 1)).fill_null(False))


def _implied_lays(entries: Entries) -> pl.Series:
    """The lays of a file with no column for the side: by the heading, the liability or the selection."""
    header = entries.table.header
    if header.column("odds").mentions("lay"):
        return entries.get(pl.lit(True))
    if "liability" in entries and "stake" in entries:
        if (liable := _liable(entries)).all():
            entries.note(
                "liability",
                Phrase(
                    "makes every bet a lay. If it is the bookmaker's, {}.",
                    Advice("column", "", role="liability"),
                ),
            )
        return liable
    # A horse may be called Lay Low, so one such name shows nothing.
    picks = {cell.lower() for cell in header.column("selection").cells}
    sided = sum(pick.startswith(("lay ", "back ")) for pick in picks) > 1
    marked = r"^lay:|\(lay\)$|^lay (?:the )?draw\b"
    return entries.says(f"^lay |{marked}" if sided else marked, "selection")


def read_cash(entries: Entries) -> None:
    """Mark the deposits and the cash-outs."""
    table = entries.table
    if (unpriced := table.blank("odds")).any():
        cash = entries.says(words.NOT_A_BET, "bet_type", "side", "selection", "event")
        entries.mark(unpriced & cash, Status.NOT_A_BET)
    if "cashed_out" in table:
        paid, flagged = table.number("cashed_out", strict=False), table.flag("cashed_out", strict=False)
        # Beside an open bet, it is only an offer.
        closed = entries.get(IN_PLAY) | table.blank("result")
        entries.mark(((paid > 0) | flagged) & closed, Status.CASHED_OUT)
        if not flagged.any():
            entries.set(cashed_for=paid)


def leave_out_compounds(entries: Entries) -> None:
    """Several bets on one row have no one price, and "won" may mean only that something came back."""
    each_way = entries.says(words.EACH_WAY, "bet_type", "side", "terms", "market", "stake", "odds", "result")
    each_way = each_way | entries.says(words.EACH_WAY_PICK, "selection")
    table = entries.table
    # Place terms may stand beside every bet, so they tell only where nothing else does.
    role = "each_way" if "each_way" in table or "bet_type" in table else "place_terms"
    if role in table:
        cells = table.cells(role, coded=True)
        each_way = each_way | cells.rows_where(
            ~cells.filled.is_in(_NOT_EACH_WAY) & ~cells.filled.str.contains(_ZERO)
        )
    reason = "an each-way bet, whose result may mean only placed. Give its win and place halves a row each."
    entries.leave_out(each_way, None, reason, Status.EACH_WAY)
    reason = "a system bet, whose result may mean only that a part won. Give each of its bets a row."
    entries.leave_out(entries.says(words.SYSTEM_BET, "bet_type"), None, reason, Status.SYSTEM_BET)
