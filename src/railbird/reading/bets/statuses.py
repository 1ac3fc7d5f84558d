"""What a row's words or counts say became of the bet."""

import polars as pl

from railbird.reading.bets import words
from railbird.reading.bets.entries import IN_PLAY, Fault, amend, is_any, mark, reject
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.words import Status, outcomes_of
from railbird.reading.tables.table import Table

_RESOLVED = {"1": "yes", "true": "yes", "0": "no", "false": "no"}
_FIXTURE = ("event", "home", "away")


def read_statuses(plan: ReadPlan, table: Table) -> pl.DataFrame:
    how = plan.conventions
    if how.counted:
        return _counts(table, how.result)
    rows = _by_word(plan, table).to_frame("status")
    if how.versus:
        won = against_pick(table, how.versus)
        # Beside a pick, a team's name or a 1 is no result word.
        rows = mark(rows, is_any(Status.WON, Status.LOST) & won.is_null(), Status.UNKNOWN)
        rows = amend(rows, won.is_not_null(), status=pl.lit(won).cast(pl.UInt8))
    if "status" in table:
        cells = table.cells("status", coded=True)
        rows = mark(rows, cells.rows_where(outcomes_of(cells.filled) == Status.CASHED_OUT), Status.CASHED_OUT)
    if any(role in table for role in ("status", "void", "settled")):
        void = table.says("^(?:void|push|cancel|refund)", "status") | table.flag("void", strict=False)
        if words.are_spelt_out(table.header.column("result").cells):
            return reject(rows, is_any(Status.WON, Status.LOST) & void, Fault.ALSO_VOID)
        # A 0 under Won says only that a bet has not won.
        unsettled = table.says("^(?:open|pending|unsettled)$", "status") | ~table.flag(
            "settled", strict=False
        )
        rows = mark(
            mark(rows, is_any(Status.LOST) & void, Status.VOID), is_any(Status.LOST) & unsettled, Status.OPEN
        )
    return rows


def _by_word(plan: ReadPlan, table: Table) -> pl.Series:
    if not (role := plan.conventions.result):
        return pl.repeat(Status.SETTLED, len(table), dtype=pl.UInt8, eager=True)
    if are_flags(raw := table.raw(role)) and not plan.words:
        return raw.cast(pl.UInt8, wrap_numerical=True)
    cells, own = table.cells(role, coded=True), {word: int(status) for word, status in plan.words.items()}
    statuses = cells.filled.replace_strict(own, default=outcomes_of(cells.filled), return_dtype=pl.UInt8)
    return cells.spread(statuses).fill_null(int(Status.OPEN))


def are_flags(raw: pl.Series) -> bool:
    flags = raw.dtype == pl.Boolean or (raw.dtype.is_integer() and {raw.min(), raw.max()} <= {0, 1})
    return flags and not raw.has_nulls()


def against_pick(table: Table, role: str) -> pl.Series:
    """Whether the result names the pick or a rival of it, and null where it names neither."""

    def lower(role: str) -> pl.Series:
        cells = table.cells(role, coded=True)
        return cells.spread(cells.filled)

    pick, result = pl.lit(lower(role)).str.strip_prefix("buy "), pl.lit(lower("result"))
    if table.header.column("result").mentions("market|resolution|resolved"):
        result = pl.when(pick.is_in(["yes", "no"])).then(result.replace(_RESOLVED)).otherwise(result)
    fixture = pl.concat_str(pl.lit("draw tie"), *map(lower, _FIXTURE), separator=" ", ignore_nulls=True)
    teams = [
        fixture.str.contains(name, literal=True) & name.str.contains(r"\p{L}{2}") for name in (pick, result)
    ]
    rivals = (pick.is_in(each.split()) & result.is_in(each.split()) for each in words.HAPPENINGS)
    return pl.select(
        pl.when(pl.any_horizontal(pick == result, teams[0] & teams[1], *rivals)).then(pick == result)
    ).to_series()


def _counts(table: Table, role: str) -> pl.DataFrame:
    """Rows that each stand for many `bets` at one price. Any beyond the wins and the losses were void."""
    wins, losses, bets = (table.number(each, strict=False) for each in (role, "losses", "bets"))
    if "bets" not in table:
        wins, losses = (
            wins.set(table.blank(role) & (losses > 0), 0),
            losses.set(table.blank("losses") & (wins > 0), 0),
        )
        bets = wins + losses
    decided = (wins + losses).fill_null(bets)
    rows = pl.select(bets=decided, wins=wins).with_columns(status=pl.lit(Status.WON, pl.UInt8))
    for count, fault in ((wins, Fault.BAD_WINS), (bets, Fault.BAD_BETS)):
        rows = reject(rows, ~((count >= 0) & (count % 0.5 == 0)).fill_null(False), fault)
    return reject(rows, IN_PLAY & ((wins > decided) | (decided > bets)), Fault.TOO_MANY_WINS)


def settle_places(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Being placed wins a place bet and loses a win bet. For other bets the terms or the money must tell."""
    role = plan.conventions.result
    if not (rows["status"] == Status.PLACED).any():
        return rows
    rows = rows.with_columns(placed=table.says("^(?:placed?|plc|p|2|2nd)$", role))
    # Beside a lay, only a finishing position is surely about the horse.
    apart = ["each_way", "each_way_in_pick", *(["lay"] if plan.conventions.lay_result == "bet" else [])]
    plain = is_any(Status.PLACED) & ~pl.any_horizontal(
        False, *(pl.col(each).fill_null(False) for each in apart if each in rows)
    )
    rows = mark(rows, plain & pl.col("placed") & table.says(words.PLACE, "bet_type", "market"), Status.WON)
    on_win = table.says(words.WIN, "bet_type", "market", "each_way") | takes_positions_for_wins(plan, table)
    return mark(rows, plain & on_win, Status.LOST)


def takes_positions_for_wins(plan: ReadPlan, table: Table) -> pl.Series:
    untold = not (plan.conventions.amount or "bet_type" in table or "market" in table)
    return table.says("^[2-6]", plan.conventions.result) & untold
