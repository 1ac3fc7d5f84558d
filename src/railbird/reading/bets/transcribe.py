"""What each row says, as numbers and flags. Nothing here looks at another row, or checks the money."""

import polars as pl

from railbird.betting import payoffs
from railbird.odds.spellings import from_number
from railbird.options.groups import OddsFormat
from railbird.reading.bets import words
from railbird.reading.bets.entries import (
    AMOUNT,
    IN_PLAY,
    ODDS,
    STAKE,
    Fault,
    amend,
    code,
    is_any,
    mark,
    reject,
    where,
)
from railbird.reading.bets.money import near
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.statuses import read_statuses
from railbird.reading.bets.structures import STRUCTURES
from railbird.reading.bets.words import Status
from railbird.reading.cells.prices import EXCEL_DATE
from railbird.reading.tables.table import FLAGS, Table

PICKS = ("selection", "description", "market")
_NOT_EACH_WAY = "^(?:" + "|".join(word for word, flag in FLAGS.items() if not flag) + "|w|win|win only)$"
_NAMED_FORMATS: dict[OddsFormat, str] = {
    "decimal": "^(?:dec|eu)",
    "american": "^(?:american|us)",
    "hong_kong": "^h",
    "malay": "^m(?:alay|y)",
    "indonesian": "^i",
}
_NOT_A_NUMBER = {"stake": Fault.BAD_STAKE, "amount": Fault.BAD_AMOUNT, "fee": Fault.BAD_FEE}


def transcribe(plan: ReadPlan, table: Table) -> pl.DataFrame:
    """`status` and `odds` and, if the file has them, `stake`, `amount`, `fee` and each kind's flag."""
    how = plan.conventions
    rows = STRUCTURES[how.structure](plan, table) if how.structure else read_statuses(plan, table)
    for column, role in {
        "stake": "stake",
        "amount": how.amount,
        "liability": "liability",
        "fee": "fee",
    }.items():
        if role in table and column not in rows.columns:
            figures = table.number(
                role, strict=False, ignoring=words.AFTER_STAKE if role == "stake" else None
            )
            rows = rows.with_columns(figures.alias(column))
            if (fault := _NOT_A_NUMBER.get(column)) and figures.has_nulls():
                rows = rows.with_columns((figures.is_null() & ~table.blank(role)).alias(fault.name))
    if "odds" not in rows.columns:
        rows = rows.with_columns(odds=_odds(table))
    if "contracts" in table and "stake" not in rows.columns:
        rows = rows.with_columns(stake=table.number("contracts", strict=False) / ODDS)
    return rows if how.structure else _kinds(_sides(rows, plan, table), table)


def _odds(table: Table) -> pl.Expr:
    if "odds" not in table:
        odds = 1 + table.number("to_win", strict=False) / STAKE
        return pl.when(odds > 1, odds.is_finite()).then(odds)
    odds = pl.lit(table.odds("odds", strict=False))
    if "odds_format" in table:
        for written, name in _NAMED_FORMATS.items():
            price = from_number(pl.lit(table.number("odds", strict=False)), written)
            odds = (
                pl.when(table.says(name, "odds_format"))
                .then(pl.when(price > 1, price.is_finite()).then(price))
                .otherwise(odds)
            )
    if "boosted_odds" in table:
        odds = pl.coalesce(
            table.odds("boosted_odds", strict=False, likely=table.settle("odds", "odds_format", [])), odds
        )
    return odds


def _sides(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Only a column that is there to say so makes a lay. `lay_in_pick` is a question for the money."""
    how, lay = plan.conventions, table.says(words.LAY, "bet_type") & table.says("lay", "bet_type")
    if how.lays == "marked":
        lay |= table.says(f"{words.LAY}|^l$|{words.MAYBE_LAY}", "side")
    if "lay" in table:
        lay |= table.flag("lay", strict=False).fill_null(False)
    elif "back" in table and "side" not in table:
        lay |= ~table.flag("back", strict=False).fill_null(True)
    if how.lays == "liable" or (how.lays == "marked" and {"liability", "stake"} <= {*rows.columns}):
        liable = where(
            rows, near(pl.col("liability").abs(), STAKE * payoffs.liability(ODDS)).fill_null(False)
        )
        lay |= liable & ~table.says(words.BACK, "side")
    if how.lays == "marked" and "side" in table:
        kinds = "|".join([words.BACK, words.WIN, words.PLACE, words.PARLAY, words.EACH_WAY, words.NOT_A_BET])
        typed = table.header.column("side").mentions(".*typ.*|tipo|strategy")
        other = (
            table.says("^sell$", "side")
            if typed
            else ~(table.blank("side") | table.says(f"{kinds}|^(?:yes|no)", "side"))
        )
        rows = amend(rows, other & ~lay, BAD_SIDE=pl.lit(True))
    rows = amend(rows, lay | (how.lays == "all"), lay=pl.lit(True))
    return amend(rows, table.says(words.MAYBE_LAY, *PICKS), lay_in_pick=pl.lit(True))


def _kinds(rows: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Each-way, system and free bets, cash-outs, and rows that only move money."""
    halves = table.says(words.EACH_WAY, "stake")
    each_way = halves | table.says(words.EACH_WAY, "bet_type", "side", "terms", "market", "odds", "result")
    each_way |= table.says(words.SURELY_EACH_WAY, *PICKS)
    # Place terms may stand beside every bet, so they tell only where nothing else does.
    if (role := "each_way" if "each_way" in table or "bet_type" in table else "place_terms") in table:
        each_way |= ~(
            table.blank(role)
            | table.says(_NOT_EACH_WAY, role)
            | (table.number(role, strict=False) == 0).fill_null(False)
        )
    if "place_stake" in table and "stake" in rows.columns:
        on_place = table.number("place_stake", strict=False).fill_null(0)
        rows, each_way = rows.with_columns(stake=STAKE + on_place), each_way | (on_place > 0)
    if each_way.any():
        # Of an each-way bet, this is said of the horse.
        placed = each_way & table.says("^placed$", "result")
        rows = amend(rows, placed & is_any(Status.OPEN), status=code(Status.PLACED))
    free = table.says(words.FREE_BET, "bet_type", "stake")
    flags = {
        "each_way": each_way,
        "each_way_in_pick": table.says(words.MAYBE_EACH_WAY, *PICKS),
        "system": table.says(words.SYSTEM_BET, "bet_type"),
        "free": free | table.flag("free_bet", strict=False).fill_null(False) if "free_bet" in table else free,
    }
    rows = rows.with_columns(**{name: flag for name, flag in flags.items() if flag.any()})
    if {"each_way", "each_way_in_pick"} & {*rows.columns}:
        terms = pl.concat_str(
            *(table.text(each) for each in ("place_terms", "terms", "each_way", "bet_type")),
            separator=" ",
            ignore_nulls=True,
        )
        divisor = terms.str.extract(r"\b1\s?/\s?([1-6])(?:\D|$)").cast(pl.Float64)
        rows = rows.with_columns(fraction=pl.coalesce(1 / divisor, table.chance("place_terms", strict=False)))
        # Where no winner's return could be known, counting the losers alone would mislead.
        rows = rows.with_columns(
            termed=pl.col("fraction").is_not_null() | ("amount" in rows or "place_terms" in table)
        )
    if (unpriced := table.blank("odds")).any():
        rows = mark(
            rows,
            unpriced & table.says(words.NOT_A_BET, "bet_type", "side", "event", *PICKS),
            Status.NOT_A_BET,
        )
    if "cashed_out" in table:
        paid, flagged = table.number("cashed_out", strict=False), table.flag("cashed_out", strict=False)
        # Beside an open bet, it is only an offer.
        rows = mark(rows, (IN_PLAY | table.blank("result")) & ((paid > 0) | flagged), Status.CASHED_OUT)
        rows = amend(rows, (paid > 0) & flagged.is_null(), cashed_for=pl.lit(paid))
    return rows


def check_cells(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> pl.DataFrame:
    """Leave out the rows with a cell that cannot be read. A parlay's legs must be joined first."""
    if (unpriced := rows["odds"].is_null()).any():
        blank, unstaked = table.blank("odds"), table.blank("stake")
        unpaid = table.blank("profit") & table.blank("returns")
        unused = is_any(Status.OPEN, Status.SETTLED) & unpaid & table.blank("result")
        if "stake" in table and "selection" in table:
            # Formulas and tick boxes fill a template's rows before there is a bet in them.
            nothing = AMOUNT.fill_null(0) == 0 if "amount" in rows.columns else pl.lit(unpaid)
            unused |= nothing & table.blank("selection") & table.says("^(?:false|0)$", "result")
        rows = mark(rows, unused & blank & unstaked, Status.NOT_A_BET)
        rows = reject(rows, is_any(Status.UNKNOWN) & unpriced & unstaked & ("stake" in table), Fault.REMARK)
        # These count by their money alone.
        moneyed = is_any(Status.CASHED_OUT, Status.SYSTEM_BET, Status.FEE)
        unpriced = where(
            rows, ~(moneyed | pl.col("system") if "system" in rows.columns else moneyed) & unpriced
        )
        rows = reject(rows, unpriced & blank, Fault.NO_ODDS)
        rows = reject(rows, unpriced & table.says(EXCEL_DATE, "odds"), Fault.DATED_ODDS)
        rows = reject(rows, unpriced, Fault.BAD_ODDS)
    for fault in (*_NOT_A_NUMBER.values(), Fault.BAD_SIDE):
        if fault.name in rows.columns:
            rows = reject(rows.drop(fault.name), rows[fault.name], fault)
    if "stake" in rows.columns:
        rows = reject(rows, STAKE * plan.conventions.unit < 0, Fault.BAD_STAKE)
    if "bettor" in table and not plan.conventions.own_bets:
        rows = reject(rows, unnamed(table), Fault.NO_NAME)
    return rows


def unnamed(table: Table) -> pl.Series:
    """A name is blank only if it is empty: somebody may be called NA."""
    cells = table.cells("bettor", coded=True)
    assert cells.codes is not None
    return cells.rows_where(cells.values.is_null()) | cells.codes.is_null()
