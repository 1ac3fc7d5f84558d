"""What a row's words say became of the bet, and of which side."""

import polars as pl

from railbird.errors import InputError
from railbird.reading.bets import words
from railbird.reading.bets.entries import IN_PLAY, OUTCOME, Entries, code, is_any
from railbird.reading.bets.fields import RACING, WON
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.words import Outcome, are_figures, are_results, outcomes_of
from railbird.reading.headings import plain
from railbird.reading.table import FLAGS, Table

# Among 1 and 0, a -1 this common is the loss and makes 0 the push. A rarer one is a fault.
_COMMON = 0.05


def _is_racing(table: Table) -> bool:
    return not {plain(name) for name in RACING}.isdisjoint(map(plain, table.header.headings))


def _means_won(table: Table, role: str) -> bool:
    return plain(table.header.heading(role)) in map(plain, WON)


def _sample(table: Table, role: str) -> list[str]:
    return table.header.sample(table.header.positions[role]) if role in table else []


def wins_role(table: Table) -> str | None:
    """The column that counts wins, if each row stands for many bets."""
    if "result" not in table:
        return "wins" if "wins" in table and ("bets" in table or "losses" in table) else None
    # These headings may as well number the rows, or a parlay's legs.
    counted = "bets" in table and plain(table.header.heading("bets")) not in ("n", "tips", "picks")
    if _means_won(table, "result") and are_figures(_sample(table, "result")) and "wins" not in table:
        return "result" if counted or "losses" in table else None
    if counted and "wins" not in table:
        bets = table.number("bets", strict=False).drop_nulls()
        if (bets > 1).any() and not (bets.diff() > 0).all():
            fix = "Give the wins in a column of their own, or pass --column bets= to count each row once."
            table.refuse(table.number("bets", strict=False) > 1, "bets", f"stands beside one result. {fix}")
    return None


def result_role(table: Table) -> str | None:
    """The column that names each bet's result, or None where the money must tell."""
    has_money = "profit" in table or "returns" in table or result_is_money(table)
    if "result" in table:
        known = (
            outcomes_of(pl.Series(_sample(table, "result"), dtype=pl.String).str.to_lowercase())
            != Outcome.UNKNOWN
        )
        return None if has_money and (result_is_money(table) or not known.any()) and len(known) else "result"
    if "wins" in table and are_results(_sample(table, "wins")):
        return "wins"
    if not has_money:
        raise table.header.missing("result")
    return None


def result_is_money(table: Table) -> bool:
    """Whether the column headed Result holds amounts won and lost."""
    cells = _sample(table, "result")
    amounts = any(cell.startswith(("-", "−", "(")) and cell[-1:] != "-" for cell in cells) and are_figures(
        cells
    )
    return amounts and not {"1", "0", "-1", "+1", "1.0", "0.0", "-1.0"}.issuperset(cells)


def result_is_unowned(entries: Entries) -> bool:
    """Whether the results, as 1 and 0 or Winner and Loser, could as well be the selections' as the bets'."""
    table = entries.table
    cells = {cell.lower() for cell in _sample(table, "result")}
    return bool(cells & {"0", "1", "winner", "loser"}) and not _means_won(table, "result")


def read_outcomes(table: Table, role: str | None) -> pl.Series:
    if role is None:
        return pl.repeat(Outcome.SETTLED, len(table), dtype=pl.UInt8, eager=True)
    raw = table.raw(role)
    if not raw.has_nulls() and (
        raw.dtype == pl.Boolean or (raw.dtype.is_integer() and raw.is_between(0, 1).all())
    ):
        return raw.cast(pl.UInt8)
    cells = table.cells(role, coded=True)
    own = {"p": Outcome.PLACED} if _is_racing(table) else {"placed": Outcome.OPEN}
    own |= _three_way(table, role) | dict(platform_of(table).words)
    outcomes = outcomes_of(cells.filled)
    for word, outcome in own.items():
        outcomes = outcomes.set((cells.filled == word).fill_null(False), outcome)
    return cells.spread(outcomes).fill_null(int(Outcome.OPEN))


def _three_way(table: Table, role: str) -> dict[str, Outcome]:
    cells = table.cells(role, coded=True)
    numbers = cells.filled.cast(pl.Float64, strict=False)
    if not (numbers == -1).any():
        return {"0": Outcome.VOID} if table.decisions.get((role, "three-way")) else {}
    common = cells.rows_where(numbers == -1).sum() > _COMMON * len(table) or not (numbers == 0).any()
    three_way = table.decide(role, "three-way", [common])
    return dict.fromkeys(
        cells.filled.filter(numbers == (0 if three_way else -1)),
        Outcome.VOID if three_way else Outcome.UNKNOWN,
    )


def read_sides(entries: Entries) -> None:
    """Mark the lays. A side that is misspelt among backs and lays could be either."""
    table = entries.table
    lay = entries.says(words.LAY, "side", "bet_type") | entries.says("^l$", "side")
    if "lay" in table:
        lay = lay | table.flag("lay", strict=False).fill_null(False)
    if "side" in table:
        known = lay | entries.says(words.BACK, "side")
        kinds = "|".join([words.WIN, words.PLACE, words.PARLAY, words.EACH_WAY, words.NOT_A_BET])
        sided = known.sum() > len(table) / 2 and "typ" not in plain(table.header.heading("side"))
        odd = ~known & ~table.blank("side") & ~entries.says(kinds, "side") & sided
        entries.leave_out(odd | entries.says("^sell$", "side"), "side", "must be back or lay. Correct it.")
    if lay.any():
        entries.set(lay=lay)


def read_kinds(entries: Entries) -> None:
    """Apply what the other columns say of a row: that it is no bet, was cashed out, or was on the No side."""
    table = entries.table
    if (unpriced := table.blank("odds")).any():
        cash = entries.says(words.NOT_A_BET, "bet_type", "side", "selection", "event")
        entries.mark(unpriced & cash, Outcome.NOT_A_BET)
    if "cashed_out" in table:
        paid = table.number("cashed_out", strict=False)
        # Beside an open bet, it is only an offer.
        taken = ((paid > 0) | table.flag("cashed_out", strict=False)) & (
            entries.get(IN_PLAY) | table.blank("result")
        )
        entries.mark(taken, Outcome.CASHED_OUT)
        if not table.flag("cashed_out", strict=False).any():
            entries.set(cashed_for=paid)
    if (
        "result" in table
        and not _means_won(table, "result")
        and (named := entries.says("^(?:yes|no)$", "result")).any()
    ):
        _against_market(entries, named)


def _against_market(entries: Entries, named: pl.Series) -> None:
    """A result of Yes or No beside a pick of Yes or No is the market's, so a pick of No wins on No."""
    table = entries.table
    for role in ("side", "selection"):
        if (entries.says("^(?:buy )?(?:yes|no)$", role) | ~named).all():
            flipped = named & entries.says("no$", role) & entries.get(is_any(Outcome.WON, Outcome.LOST))
            entries.set(outcome=pl.when(flipped).then(1 - OUTCOME).otherwise(OUTCOME))
            entries.notes.append(
                f"\"{table.header.heading('result')}\" was read as the market's outcome, not the bet's."
            )
            return


def leave_out_each_way(entries: Entries) -> None:
    each_way = entries.says(words.EACH_WAY, "bet_type", "side", "market", "stake", "result")
    each_way = each_way | entries.says(r"\b(?:each[ -]way|e/w)\)?$", "selection")
    if "each_way" in entries.table:
        cells = entries.table.cells("each_way", coded=True)
        denials = [word for word, flag in FLAGS.items() if not flag] + ["win"]
        each_way = each_way | cells.rows_where(~cells.filled.is_in(denials))
    reason = "an each-way bet, whose result may mean only placed. Give its win and place halves a row each."
    entries.leave_out(each_way, None, reason, Outcome.EACH_WAY)


def settle_places(entries: Entries) -> None:
    """A horse that was placed wins a place bet and loses a win bet. For other bets the money must tell."""
    placed = is_any(Outcome.PLACED)
    if entries.count(placed):
        back = ~pl.col("lay") if "lay" in entries else pl.lit(True)
        sure = entries.says("^(?:placed?|plc|p|2nd)$", "result")
        entries.mark(placed & back & sure & entries.says(words.PLACE, "bet_type", "market"), Outcome.WON)
        entries.mark(placed & back & entries.says(words.WIN, "bet_type", "market"), Outcome.LOST)
        entries.mark(placed, Outcome.SETTLED)


def read_counts(entries: Entries, wins: str) -> None:
    """Rows that each stand for many bets at one price."""
    table = entries.table
    total = "bets" if "bets" in table else "losses"
    won, bets = table.number(wins, strict=False), table.number(total, strict=False)
    if total == "losses":
        won, bets = won.set(table.blank(wins) & (bets > 0), 0), bets.set(table.blank(total) & (won > 0), 0)
        staked = (bets > 1) & (bets == table.number("stake", strict=False))
        if 2 * staked.sum() > (bets > 0).sum():
            table.refuse(
                staked, total, "looks like money, not a count. Add a column for the result or the profit."
            )
    for role, count in ((total, bets), (wins, won)):
        is_count = ((count >= 0) & (count % 0.5 == 0)).fill_null(False)
        entries.leave_out(~is_count, role, "must be a count, 0 or more. Correct it.")
    if "losses" in table:
        # Any bets beyond the wins and the losses were void.
        decided = (
            won + bets if total == "losses" else (won + table.number("losses", strict=False)).fill_null(bets)
        )
        entries.leave_out(
            (decided > bets) & (total == "bets"), "losses", "and the wins exceed the bets. Correct them."
        )
        bets = decided
    entries.leave_out(won > bets, wins, "is more than the bets. Correct it.")
    entries.set(bets=bets, wins=won, outcome=pl.when(IN_PLAY).then(code(Outcome.WON)).otherwise(OUTCOME))


def check_losses_shown(entries: Entries, role: str | None) -> None:
    """Refuse a record that is perfect only because losses are blank, or payouts are the possible ones."""
    table = entries.table
    if (
        table.decisions.get(("result", "has losses"))
        or entries.get(is_any(Outcome.LOST, Outcome.HALF_LOST)).any()
    ):
        table.decisions["result", "has losses"] = True
        return
    wins = entries.count(is_any(Outcome.WON))
    blank = entries.get(is_any(Outcome.OPEN)) & (table.blank(role) if role else True)
    if wins and blank.sum() >= max(2, wins / 4):
        problem = "no bet is lost, and this and other rows have no result. Mark the losing bets as lost."
        table.refuse(blank, None, problem)
    if role is None and wins >= 5:
        message = "the amounts show every bet as won. Add a result column, or pass --column result=HEADING."
        raise InputError(message, file=table.file)
