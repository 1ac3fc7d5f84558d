"""Bets that span several rows, and rows that repeat a bet. Each bet is kept once, on its first row."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from railbird.reading.bets import words
from railbird.reading.bets.entries import IN_PLAY, OUTCOME, Entries, code, is_any
from railbird.reading.bets.money import AMOUNT, COMMISSION, ODDS, RISK, STAKE, near
from railbird.reading.bets.words import Status
from railbird.reading.tables.headings import Header
from railbird.reading.tables.table import Table

# No parlay has more legs, so a longer run of rows is not one.
MAX_LEGS = 100
ID_ROLES = ("parlay_id", "bet_id")
PICK_ROLES = ("event", "market_id", "market", "selection", "line")


def last_bet_starts(rows: pl.DataFrame, header: Header) -> int:
    """The row from which a batch's last bet may run on into the next batch."""
    cell = {role: pl.col(str(position)) for role, position in header.positions.items()}
    runs_on = [cell[role] == cell[role].shift() for role in (*ID_ROLES, "number") if role in cell]
    if "stake" in cell:
        runs_on.append(cell["stake"].cast(pl.String).fill_null("") == "")
    if not runs_on:
        return rows.height
    tail = rows.tail(MAX_LEGS)
    start = tail.select((~pl.any_horizontal(runs_on).fill_null(False)).arg_true().max()).item()
    return rows.height if start is None else rows.height - tail.height + int(start)


def _mixed(*parts: pl.Expr) -> pl.Expr:
    """One hash of several columns, which is quicker than hashing them as a struct."""
    return reduce(lambda mixed, part: mixed.hash() ^ part, parts)


def _hashed(table: Table, roles: tuple[str, ...]) -> pl.Expr:
    hashes = [pl.lit(table.cells(role).fingerprints) for role in roles if role in table]
    return _mixed(*hashes) if hashes else pl.lit(None, pl.UInt64)


def _ticket_ids(entries: Entries) -> pl.Expr | None:
    table = entries.table
    ids = [
        pl.when(~table.blank(role) & (table.raw(role).cast(pl.String) != "0")).then(
            _hashed(table, ("bettor", role)) ^ number
        )
        for number, role in enumerate(ID_ROLES)
        if role in table
    ]
    return pl.coalesce(ids) if ids else None


def _numbered_runs(entries: Entries) -> pl.Expr | None:
    """A plain ID may number anything, so it joins only neighbouring rows that say they are legs."""
    table = entries.table
    if "number" not in table:
        return None
    if not (parlay := entries.says(words.PARLAY, "bet_type")).any() and "legs" not in table:
        if table.header.column("number").mentions("coupon") and table.raw("number").is_duplicated().any():
            entries.note(
                "number", "repeats, and each row was taken as a bet. For parlays, make it the bet_id."
            )
        return None
    runs = entries.get(_hashed(table, ("bettor", "number"))).rle_id()
    if "legs" in table:
        rows = pl.DataFrame({"run": runs, "legs": table.number("legs", strict=False)})
        parlay = parlay | rows.select((pl.col("legs").max() == pl.len()).over("run")).to_series()
    return pl.when(parlay & ~table.blank("number")).then(runs.cast(pl.UInt64))


def _stakeless_runs(entries: Entries) -> pl.Expr | None:
    """Numbers each row that has a stake together with the legs listed under it, which have none."""
    if "stake" not in entries or not entries.frame["stake"].has_nulls():
        return None
    table = entries.table
    bare = table.blank("stake") & (entries.get(AMOUNT.fill_null(0) == 0) if "amount" in entries else True)
    parlay = entries.says(words.PARLAY, "bet_type", "market", "selection")
    unnamed = table.blank("bet_type") | parlay | entries.says(words.LEG, "bet_type")
    rows = pl.DataFrame({"bare": bare, "parlay": parlay, "unnamed": unnamed, "odds": entries.frame["odds"]})
    rows = rows.with_columns(run=(~pl.col("bare")).cum_sum().cast(pl.UInt64))
    multiplies = (pl.len() > 2) & near(ODDS.first(), ODDS.slice(1).log().sum().exp())
    declared = pl.col("parlay").first() & pl.col("unnamed")
    is_leg = ~pl.col("bare") | multiplies.over("run") | declared.over("run")
    return pl.lit(rows.select(pl.when(pl.col("run") > 0, is_leg).then("run")).to_series())


def _mark_untyped_legs(entries: Entries) -> None:
    """Legs that stand above their parlay, or in a file without stakes, show by multiplying to its price."""
    table = entries.table
    if "bet_type" not in table or not (bare := table.blank("bet_type") & table.blank("stake")).any():
        return
    rows = entries.frame.select("odds", bare=bare, parlay=entries.says(words.PARLAY, "bet_type"))
    leg, parlay = pl.col("bare"), pl.col("parlay")
    runs = {above: (~leg).cum_sum(reverse=above) for above in (False, True)}
    prices = {"own": ODDS.filter(parlay).first(), "product": ODDS.filter(leg).product(), "legs": leg.sum()}
    multiplies = (pl.col("legs") > 1) & near(pl.col("own"), pl.col("product"))
    fits = {
        above: rows.group_by(run=run).agg(**prices).filter(multiplies).height for above, run in runs.items()
    }
    above = fits[True] > fits[False]
    if above or (fits[False] and "stake" not in entries):
        entries.mark(rows.select(leg & parlay.any().over(runs[above])).to_series(), Status.LEG)
        entries.set(parlay=rows["parlay"])


def join_legs(entries: Entries) -> None:
    """Make one bet of the rows that share a ticket, or that stand without a stake beside a parlay."""
    _mark_untyped_legs(entries)
    for ticket in (_ticket_ids, _numbered_runs, _stakeless_runs):
        if (key := ticket(entries)) is not None:
            counted = ~is_any(Status.LEG, Status.DUPLICATE, Status.NOT_A_BET)
            keys = entries.get(pl.when(counted).then(key))
            if keys.drop_nulls().n_unique() < keys.count():
                _join(entries, keys, keys.is_duplicated() & keys.is_not_null())


def _join(entries: Entries, keys: pl.Series, shared: pl.Series) -> None:
    nothing = {name: pl.lit(None, pl.Float64) for name in ("stake", "amount") if name not in entries}
    rows = entries.frame.with_columns(ticket=keys, pick=_hashed(entries.table, PICK_ROLES), **nothing)
    rows = rows.with_row_index("row").filter(shared)
    # Rows of one pick are the fills or the history of a single bet, and differing stakes mark separate bets.
    several_picks = (pl.col("pick").n_unique() > 1) | (pl.col("pick").is_null().all() & (ODDS.n_unique() > 1))
    several_picks |= STAKE.count().is_between(1, pl.len() - 1)
    is_parlay = several_picks & (STAKE.filter(STAKE > 0).n_unique() <= 1) & (pl.len() <= MAX_LEGS)
    rows = rows.with_columns(parlay=is_parlay.over("ticket"))
    copy = ~pl.struct("ticket", "pick", "odds", "stake", "outcome").is_first_distinct()
    _scatter(entries, rows.filter(copy).select("row", outcome=code(Status.DUPLICATE)))
    legs = rows.filter("parlay", ~copy)
    if legs.height:
        if "parlay" not in entries:
            entries.set(parlay=pl.lit(False))
        _scatter(entries, legs.select("row", "parlay", outcome=code(Status.LEG)))
        _scatter(entries, _tickets(legs, entries.table).drop(list(nothing)))


def _tickets(legs: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Each parlay as one row. Its rows may repeat its price, start with it, or have only their own."""
    live = ODDS.filter(~is_any(Status.VOID))
    tickets = legs.group_by("ticket").agg(
        pl.col("row").first(),
        STAKE.max(),
        amount=AMOUNT.filter(AMOUNT != 0).first().fill_null(AMOUNT.max()),
        first=ODDS.first(),
        product=pl.when(live.null_count() == 0).then(live.product()),
        varied=ODDS.drop_nulls().n_unique() > 1,
        headed=_first_row_is_ticket(),
        stated=OUTCOME.first(),
        combined=_combined(),
    )
    product = pl.col("product")
    paid_product = near(AMOUNT, STAKE * (product - 1), COMMISSION) | near(AMOUNT, STAKE * product)
    own_prices = tickets.select((~pl.col("headed") & (pl.col("varied") | paid_product)).any()).item()
    own_prices = table.has_shown("odds", "legs have their own", own_prices)
    return tickets.select(
        "row",
        "stake",
        "amount",
        odds=pl.when(pl.col("headed") | (not own_prices)).then("first").otherwise(product),
        outcome=pl.when("headed").then("stated").otherwise("combined"),
    )


def _first_row_is_ticket() -> pl.Expr:
    """Whether a parlay's first row is the whole bet: the only price, or the product of those below it."""
    first, rest = ODDS.first(), ODDS.slice(1)
    alone_staked = (STAKE.first() > 0) & (STAKE.slice(1).max().fill_null(0) == 0)
    # A boost or a void leg leaves the price off the product, but still above every leg's.
    covers_legs = near(first, rest.product()) | (alone_staked & (first > rest.max()))
    return rest.is_null().all() | ((pl.len() > 2) & covers_legs)


def _combined() -> pl.Expr:
    """One lost leg loses a parlay, and void legs drop out of it."""
    return (
        pl.when(OUTCOME.n_unique() == 1)
        .then(OUTCOME.first())
        .when(is_any(Status.LOST).any())
        .then(code(Status.LOST))
        .when(is_any(Status.OPEN).any())
        .then(code(Status.OPEN))
        .when(is_any(Status.WON, Status.VOID).all())
        .then(code(Status.WON))
        .otherwise(code(Status.SETTLED))
    )


def _scatter(entries: Entries, changes: pl.DataFrame) -> None:
    for column in changes.drop("row") if changes.height else ():
        entries.set(**{column.name: entries.frame[column.name].clone().scatter(changes["row"], column)})


@dataclass
class Seen:
    """The settled bets that had an id, as 8 bytes each, so that exports which overlap count a bet once."""

    _sorted: list[NDArray[np.uint64]] = field(default_factory=list)

    def mark_repeats(self, entries: Entries, owner: str) -> None:
        if "bet_id" not in entries.table:
            return
        table = entries.table
        rows = (entries.get(IN_PLAY) & ~table.blank("bet_id")).arg_true()
        # Ids may start again in each month's file.
        day = pl.lit(table.days("date").fingerprints)
        figures = (part.hash() for part in (pl.lit(owner), ODDS, OUTCOME, RISK))
        marks = entries.get(_mixed(*figures, day, _hashed(table, ("bettor", "bet_id"))))
        found = pl.DataFrame({"row": rows, "mark": marks.gather(rows)}).sort("mark")
        new = found["mark"].to_numpy()
        repeated = np.zeros(len(new), dtype=bool)
        for old in self._sorted:
            repeated |= old.take(old.searchsorted(new), mode="clip") == new
        _scatter(entries, found.filter(repeated).select("row", outcome=code(Status.DUPLICATE)))
        if self._sorted and len(self._sorted[-1]) < 2**24:
            new = np.sort(np.concatenate([self._sorted.pop(), new]), kind="stable")
        if len(new):
            self._sorted.append(new)
