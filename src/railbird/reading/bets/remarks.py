"""What a reader should be told of a plan, and the signs that a file is not what it seems."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from railbird.errors import InputError
from railbird.reading.bets import words
from railbird.reading.bets.fields import LABELS_ONLY
from railbird.reading.bets.plan import Batch, ReadPlan
from railbird.reading.bets.result_columns import means_won
from railbird.reading.bets.statuses import takes_positions_for_wins
from railbird.reading.bets.tickets import read_entries, settle_entries
from railbird.reading.bets.transcribe import PICKS
from railbird.reading.bets.words import Status
from railbird.reading.tables.roles import ColumnSample, plain
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase

# Words that make a column matter, if the file has none for the role.
_SUGGESTS = {
    "closing_odds": "clos(?:e|ing)(?! (?:time|date)\\w*)|clv",
    "fee": "fees?|commission|tax",
    "stake": "stakes?|wager|risk",
    "profit": "profit|pnl|p l",
    "returns": "returns?|payout",
    "side": "lay|liability",
    "each_way": "each way|e w|ew",
}
# Polymarket lists closed positions best first, in pages of this many.
_PAGE = 50


def with_remarks(plan: ReadPlan, table: Table) -> Batch:
    """The sample under the plan with its notes, unless it shows that no reading can be trusted."""
    how = plan.conventions
    rows = settle_entries(read_entries(plan, table), plan, table)
    if not (how.counted or how.structure):
        _check_losses_shown(rows, plan, table)
    doubts = [*_doubts(rows, plan, table)]
    notes = (
        Phrase('"{}" {}', table.header.heading(role), remark)
        for role, remark in _remarks(rows, plan, table)
        if role in table
    )
    notable = {column.heading: 0 for column in plan.header.unused() if _could_matter(column, table)}
    unused = Phrase(
        "Columns not used: {}. If one matters, {}.",
        ", ".join(notable)[:200],
        Advice("column", "HEADING", role="ROLE"),
    )
    said = [*notes, *doubts, *[unused] * (bool(notable) and not how.structure)]
    return Batch(rows, replace(plan, notes=(*plan.notes, *said), doubtful=bool(doubts)), table)


def _check_losses_shown(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> None:
    """Refuse a record that is perfect only because losses are blank, or payouts are the possible ones."""
    status, role = rows["status"], plan.conventions.result
    if status.is_in([Status.LOST, Status.HALF_LOST]).any() or ("net" in rows and (rows["net"] < 0).any()):
        return
    wins, blank = (status == Status.WON).sum(), (status == Status.OPEN) & table.blank(role)
    if wins and blank.sum() >= max(2, wins / 4):
        table.refuse(
            blank,
            None,
            "no bet is lost, and this and other rows have no result.",
            "Mark the losing bets as lost.",
        )
    if not role and wins >= 5:
        fix = Phrase("Add a result column, or {}.", Advice("column", "HEADING", role="result"))
        raise InputError("the amounts show every bet as won.", fix, file=table.file)


def _doubts(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> Iterator[str]:
    """Reasons to give no verdict."""
    if (
        "part" in rows
        and len(rows)
        and len(rows) % _PAGE == 0
        and rows["part"].eq(1).all()
        and (len(rows) == _PAGE or rows["amount"].ge(0).all())
    ):
        yield f"{table.file} looks like only the first pages, which hold the best positions. Fetch the rest."
    if (
        "lay_in_pick" not in rows
        or plan.conventions.amount
        or (unsided := rows["lay_in_pick"] & ~rows["lay"]).sum() < 1
    ):
        return
    role = next(role for role in PICKS if table.says(words.MAYBE_LAY, role).any())
    advice, picks = Advice("column", table.header.heading(role), role="side"), table.text(role)
    plainly = table.says(r"^lay(?::|$| (?:the )?draw\b)|\(lay\)$", role).any()
    if picks.n_unique() > 3 and (unsided | table.says(r"^back\b", role)).all():
        table.refuse(
            unsided,
            role,
            "looks like a lay, but free text is never read as one.",
            Phrase("If it is, {}.", advice),
        )
    if plainly or picks.filter(unsided).n_unique() > 2:
        yield Phrase(
            "Picks that say Lay were read as backs, so no verdict is given. If they are lays, {}.", advice
        )


def _remarks(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> Iterator[tuple[str, str]]:
    how, lays = plan.conventions, rows["lay"].sum() if "lay" in rows else 0
    flags = {cell.lower() for cell in table.header.column("result").cells} & {"0", "1", "winner", "loser"}
    each_way = (rows["status"] == Status.EACH_WAY).any() and not how.amount
    own = Phrase(
        "makes every bet a lay. If it is the bookmaker's, {}.", Advice("column", "", role="liability")
    )
    coupon = (
        table.header.column("number").mentions("coupon")
        and "parlay" not in rows
        and table.raw("number").is_duplicated().any()
    )
    named_lay = "lay_in_pick" in rows and not how.amount and (rows["lay_in_pick"] & ~rows["lay"]).any()
    half = "each half" if how.each_way_stake == "half" else "both halves"
    remarks = [
        (how.money == "running", how.amount, "was read as a running total."),
        (how.money == "gross" and how.amount == "profit",
         "profit", "includes the stake on winning bets, so the stake was taken off."),
        (how.unit not in (1, -1, 0),
         how.amount, f"is in another unit than the stakes, so a stake of 1 was taken as {how.unit:g}."),
        (not how.unit and how.profits_known,
         how.amount, "has no stakes beside it, so they were worked back from it."),
        (how.versus, "result", "was read as the market's outcome, not the bet's."),
        (named_lay, "selection", "has a pick that begins with Lay, which was read as a name."),
        (how.picks_marked, how.amount, "shows that picks which say Lay or EW mean it."),
        (takes_positions_for_wins(plan, table).any() and (how.result != "result" or plan.words),
         how.result, "holds finishing positions. Every bet was taken to be on the win."),
        (lays and flags and not (how.amount or means_won(table)) and how.lay_result == "bet",
         "result", "was read as a lay's own result, not the selection's."),
        (how.lays == "liable" and lays == len(rows), "liability", own),
        (each_way, "stake", f"was read as {half} of an each-way bet."),
        (coupon, "number", "repeats, and each row was taken as a bet. For parlays, make it the bet_id."),
    ]  # fmt: skip
    return ((role, remark) for holds, role, remark in remarks if holds)


def _could_matter(column: ColumnSample, table: Table) -> bool:
    if plain(column.heading) in map(plain, LABELS_ONLY):
        return False
    names = set(column.cells)
    people = 1 < len(names) <= len(column.cells) / 2 and not any(
        char.isdigit() for name in names for char in name[:1]
    )
    wanted = (role for role in _SUGGESTS if role not in table.header.positions)
    return (people and "bettor" not in table.header.positions and not table.header.layout) or any(
        column.mentions(_SUGGESTS[role]) for role in wanted
    )
