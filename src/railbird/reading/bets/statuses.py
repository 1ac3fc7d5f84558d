"""What a row's words say became of the bet."""

import polars as pl

from railbird.errors import InputError
from railbird.reading.bets import words
from railbird.reading.bets.entries import OUTCOME, Entries, is_any
from railbird.reading.bets.fields import RACING, WON
from railbird.reading.bets.layouts import platform_of
from railbird.reading.bets.words import Status, outcomes_of
from railbird.reading.tables.roles import plain
from railbird.reading.tables.table import Table
from railbird.wording import Advice, Phrase

# Among 1 and 0, a -1 this common is the loss and makes 0 the push. A rarer one is a fault.
_COMMON = 0.05
# No race pays more places than this, and a field has no more runners than that.
_MOST_PLACES, _MOST_RUNNERS = 6, 40
_RESOLVED = {"1": "yes", "true": "yes", "0": "no", "false": "no"}


def _is_racing(table: Table) -> bool:
    return not set(map(plain, RACING)).isdisjoint(map(plain, table.header.headings))


def means_won(table: Table) -> bool:
    """Whether the results stand under a heading such as Won, so that they can only be the bets' own."""
    return plain(table.header.column("result").heading) in map(plain, WON)


def result_role(table: Table) -> str | None:
    """The column that names each bet's result, or None where the money must tell."""
    has_money = "profit" in table or "returns" in table or result_is_money(table)
    if "result" in table:
        unhelpful = result_is_money(table) or words.are_unknown(table.header.column("result").cells)
        return None if has_money and unhelpful else "result"
    if "wins" in table and words.are_results(table.header.column("wins").cells):
        return "wins"
    if has_money:
        return None
    if "position" in table and _is_racing(table):
        return "position"
    raise table.header.missing("result")


def result_is_money(table: Table) -> bool:
    """Whether the column headed Result holds amounts won and lost."""
    cells = table.header.column("result").cells
    has_losses = any(cell.startswith(("-", "−", "(")) and not cell.endswith("-") for cell in cells)
    are_flags = {"1", "0", "-1", "+1", "1.0", "0.0", "-1.0"}.issuperset(cells)
    counted = "bets" in table or "losses" in table
    paid_out = means_won(table) and "stake" in table and not counted and {"1", "1.0"}.isdisjoint(cells)
    return (has_losses or paid_out) and not are_flags and words.are_figures(cells)


def result_is_unowned(table: Table) -> bool:
    """Whether the results, as 1 and 0 or Winner and Loser, could as well be the selections' as the bets'."""
    cells = {cell.lower() for cell in table.header.column("result").cells}
    return bool(cells & {"0", "1", "winner", "loser"}) and not means_won(table)


def read_outcomes(table: Table, role: str | None) -> pl.Series:
    if role is None:
        return pl.repeat(Status.SETTLED, len(table), dtype=pl.UInt8, eager=True)
    raw = table.raw(role)
    are_flags = raw.dtype == pl.Boolean or (raw.dtype.is_integer() and {raw.min(), raw.max()} <= {0, 1})
    if are_flags and not raw.has_nulls():
        return raw.cast(pl.UInt8, wrap_numerical=True)
    cells = table.cells(role, coded=True)
    own = (
        _local_words(table, role)
        | _three_way(table, role)
        | {word: Status[name.upper()] for word, name in platform_of(table).words.items()}
    )
    codes = {word: int(outcome) for word, outcome in own.items()}
    outcomes = cells.filled.replace_strict(codes, default=outcomes_of(cells.filled), return_dtype=pl.UInt8)
    return cells.spread(outcomes).fill_null(int(Status.OPEN))


def _local_words(table: Table, role: str) -> dict[str, Status]:
    """Results whose meaning depends on the file: a P may be a push, a place or a partita persa."""
    cells = [cell.lower() for cell in table.header.column(role).cells]
    for won, lost in words.INITIALS:
        if won in cells and lost in cells and {"w", "l"}.isdisjoint(cells):
            return {won: Status.WON, lost: Status.LOST}
    if not _is_racing(table):
        return {"placed": Status.OPEN}
    places = range(2, _MOST_RUNNERS + 1) if role == "position" or words.are_positions(cells) else ()
    finishes = {str(place): Status.PLACED if place <= _MOST_PLACES else Status.LOST for place in places}
    return {"p": Status.PLACED} | finishes


def _three_way(table: Table, role: str) -> dict[str, Status]:
    cells = table.cells(role, coded=True)
    numbers = cells.filled.cast(pl.Float64, strict=False)
    if not (numbers == -1).any():
        return {"0": Status.VOID} if table.decisions.get((role, "three-way")) else {}
    common = cells.rows_where(numbers == -1).sum() > _COMMON * len(table) or not (numbers == 0).any()
    if table.decide(role, "three-way", [common]):
        return dict.fromkeys(cells.filled.filter(numbers == 0), Status.VOID)
    return dict.fromkeys(cells.filled.filter(numbers == -1), Status.UNKNOWN)


def set_against_picks(entries: Entries) -> None:
    """A result of No or X, beside picks from the same set, is the market's. The pick that equals it won."""
    table = entries.table
    roles = [role for role in ("side", "selection") if role in table]
    if not roles or "result" not in table or means_won(table) or _is_racing(table):
        return
    if set(table.header.column("result").cells) == {"1"} and table.blank("result").any():
        # Among blanks, these are as likely to mark the wins.
        return
    happened = table.cells("result", coded=True)
    of_market = table.header.column("result").mentions("market|resolution|resolved")
    for happenings in map(str.split, words.HAPPENINGS):
        said = happened.filled.replace(_RESOLVED) if of_market and "yes" in happenings else happened.filled
        named = happened.rows_where(said.is_in(happenings))
        if not named.any() or (entries.get(is_any(Status.WON, Status.LOST)) & ~named).any():
            continue
        for role in roles:
            cells = table.cells(role, coded=True)
            picked = cells.spread(cells.filled.str.strip_prefix("buy "))
            if picked.filter(named).is_in(happenings).all(ignore_nulls=False):
                won = (picked == happened.spread(said)).cast(pl.UInt8)
                entries.set(outcome=pl.when(named).then(won).otherwise(OUTCOME))
                entries.note("result", "was read as the market's outcome, not the bet's.")
                return


def heed_status(entries: Entries) -> None:
    """A 0 under Won says only that a bet has not won. Another column may say that it is void or open."""
    table = entries.table
    if "status" in table:
        cells = table.cells("status", coded=True)
        cashed = cells.rows_where(outcomes_of(cells.filled) == Status.CASHED_OUT)
        entries.mark(cashed, Status.CASHED_OUT)
    qualified = any(role in table for role in ("status", "void", "settled"))
    if not qualified:
        return
    void = entries.says("^(?:void|push|cancel|refund)", "status") | table.flag("void", strict=False)
    if words.are_spelt_out(table.header.column("result").cells):
        both = is_any(Status.WON, Status.LOST) & void
        entries.leave_out(both, "result", "stands beside a mark that the bet was void. Remove one of them.")
        return
    unwon = is_any(Status.LOST)
    entries.mark(unwon & void, Status.VOID)
    unsettled = entries.says("^(?:open|pending|unsettled)$", "status") | ~table.flag("settled", strict=False)
    entries.mark(unwon & unsettled, Status.OPEN)


def settle_places(entries: Entries, role: str | None) -> None:
    """Being placed wins a place bet and loses a win bet. For other bets the money must tell."""
    placed = is_any(Status.PLACED)
    if role is None or not entries.count(placed):
        return
    backed = placed & ~pl.col("lay") if "lay" in entries else placed
    sure = entries.says("^(?:placed?|plc|p|2|2nd)$", role)
    entries.mark(backed & sure & entries.says(words.PLACE, "bet_type", "market"), Status.WON)
    entries.mark(backed & entries.says(words.WIN, "bet_type", "market"), Status.LOST)
    if "amount" not in entries and "bet_type" not in entries.table and "market" not in entries.table:
        entries.mark(backed & ~entries.says("^p", role), Status.LOST)
        entries.note(role, "holds finishing positions. Every bet was taken to be on the win.")
    entries.mark(placed, Status.SETTLED)


def check_losses_shown(entries: Entries, role: str | None) -> None:
    """Refuse a record that is perfect only because losses are blank, or payouts are the possible ones."""
    table = entries.table
    if table.has_shown("result", "has losses", entries.get(is_any(Status.LOST, Status.HALF_LOST)).any()):
        return
    wins = entries.count(is_any(Status.WON))
    blank = entries.get(is_any(Status.OPEN)) & (table.blank(role) if role else True)
    if wins and blank.sum() >= max(2, wins / 4):
        problem = "no bet is lost, and this and other rows have no result."
        table.refuse(blank, None, problem, "Mark the losing bets as lost.")
    if role is None and wins >= 5:
        fix = Phrase("Add a result column, or {}.", Advice("column", "HEADING", role="result"))
        raise InputError("the amounts show every bet as won.", fix, file=table.file)
