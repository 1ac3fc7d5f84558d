"""Bets that span several rows. Each is kept once, on its first row."""

from functools import reduce

import polars as pl

from railbird.reading.bets import words
from railbird.reading.bets.entries import AMOUNT, ODDS, STAKE, STATUS, amend, code, is_any, where
from railbird.reading.bets.money import COMMISSION, near
from railbird.reading.bets.plan import ReadPlan
from railbird.reading.bets.words import Status
from railbird.reading.tables.headings import Header
from railbird.reading.tables.table import Table

# No parlay has more legs, so a longer run of rows is not one.
MAX_LEGS = 100
ID_ROLES = ("parlay_id", "bet_id")
PICK_ROLES = ("event", "market_id", "market", "selection", "description", "line")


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


def fingerprint(table: Table, roles: tuple[str, ...], *more: pl.Expr) -> pl.Expr:
    """One hash of several columns, which is quicker than hashing them as a struct."""
    parts = [*(pl.lit(table.cells(role).fingerprints) for role in roles if role in table), *more]
    return reduce(lambda mixed, part: mixed.hash() ^ part, parts) if parts else pl.lit(None, pl.UInt64)


def _ticket_ids(rows: pl.DataFrame, table: Table) -> pl.Expr | None:
    ids = [
        pl.when(~table.blank(role) & (table.raw(role).cast(pl.String) != "0")).then(
            fingerprint(table, ("bettor", role)) ^ number
        )
        for number, role in enumerate(ID_ROLES)
        if role in table
    ]
    return pl.coalesce(ids) if ids else None


def _numbered_runs(rows: pl.DataFrame, table: Table) -> pl.Expr | None:
    """A plain ID may number anything, so it joins only neighbouring rows that say they are legs."""
    if "number" not in table or not (
        (parlay := table.says(words.PARLAY, "bet_type")).any() or "legs" in table
    ):
        return None
    run, legs = fingerprint(table, ("bettor", "number")).rle_id(), pl.lit(table.number("legs", strict=False))
    runs = pl.select(run=run, legs=legs)
    as_many = runs.select((pl.max("legs") == pl.len()).over("run")).to_series()
    return pl.when((parlay | as_many) & ~table.blank("number")).then(runs["run"].hash(1))


def _stakeless_runs(rows: pl.DataFrame, table: Table) -> pl.Expr | None:
    """Numbers each row that has a stake together with the legs listed under it, which have none."""
    if "stake" not in rows or not rows["stake"].has_nulls():
        return None
    bare = table.blank("stake") & (where(rows, AMOUNT.fill_null(0) == 0) if "amount" in rows else True)
    parlay = table.says(words.PARLAY, "bet_type", "market", "selection")
    unnamed = table.blank("bet_type") | parlay | table.says(words.LEG, "bet_type")
    runs = rows.select("odds", bare=bare, parlay=parlay, unnamed=unnamed, run=(~bare).cum_sum())
    multiplies = (pl.len() > 2) & near(ODDS.first(), ODDS.slice(1).log().sum().exp())
    declared = pl.col("parlay").first() & pl.col("unnamed")
    is_leg = ~pl.col("bare") | multiplies.over("run") | declared.over("run")
    return pl.lit(runs.select(pl.when(pl.col("run") > 0, is_leg).then(pl.col("run").hash(2))).to_series())


def bare_legs(rows: pl.DataFrame, table: Table, side: str) -> pl.DataFrame:
    """Rows with no type and no stake, `leg`, in a `run` with the row that they stand above or below."""
    leg = table.blank("bet_type") & table.blank("stake")
    return rows.select(
        "odds",
        leg=leg,
        parlay=table.says(words.PARLAY, "bet_type"),
        run=(~leg).cum_sum(reverse=side == "above"),
    )


def shared_rows(rows: pl.DataFrame, table: Table) -> pl.DataFrame:
    """The legs of parlays: rows that share a ticket, or that stand without a stake beside a parlay."""
    keys = []
    for ticket in (_ticket_ids, _numbered_runs, _stakeless_runs):
        if (key := ticket(rows, table)) is not None:
            found = where(rows, pl.when(~is_any(Status.LEG, Status.NOT_A_BET)).then(key))
            if found.drop_nulls().n_unique() < found.count():
                keys.append(pl.when(found.is_duplicated()).then(found))
    if not keys:
        return pl.DataFrame()
    nothing = {name: pl.lit(None, pl.Float64) for name in ("stake", "amount") if name not in rows}
    shared = rows.with_columns(ticket=pl.coalesce(keys), pick=fingerprint(table, PICK_ROLES), **nothing)
    # Rows of one pick are the fills or the history of a single bet, and differing stakes mark separate bets.
    several_picks = (pl.col("pick").n_unique() > 1) | (pl.col("pick").is_null().all() & (ODDS.n_unique() > 1))
    several_picks |= STAKE.count().is_between(1, pl.len() - 1)
    is_parlay = several_picks & (STAKE.filter(STAKE > 0).n_unique() <= 1) & (pl.len() <= MAX_LEGS)
    return shared.with_row_index("row").drop_nulls("ticket").filter(is_parlay.over("ticket"))


def tickets_of(legs: pl.DataFrame) -> pl.DataFrame:
    """Each parlay as one row. Its rows may repeat its price, start with it, or `show` their own."""
    live = ODDS.filter(~is_any(Status.VOID))
    once = legs.filter(pl.struct("ticket", "pick", "odds", "stake", "status").is_first_distinct())
    tickets = once.group_by("ticket").agg(
        pl.col("row").first(),
        STAKE.max(),
        amount=AMOUNT.filter(AMOUNT != 0).first().fill_null(AMOUNT.max()),
        first=ODDS.first(),
        product=pl.when(live.null_count() == 0).then(live.product()),
        varied=ODDS.drop_nulls().n_unique() > 1,
        headed=_first_row_is_ticket(),
        stated=STATUS.first(),
        combined=_combined(),
    )
    product = pl.col("product")
    paid_product = near(AMOUNT, STAKE * (product - 1), COMMISSION) | near(AMOUNT, STAKE * product)
    return tickets.with_columns(show=~pl.col("headed") & (pl.col("varied") | paid_product))


def join_legs(rows: pl.DataFrame, plan: ReadPlan, table: Table) -> pl.DataFrame:
    if side := plan.conventions.bare_legs:
        runs = bare_legs(rows, table, side)
        rows = amend(
            rows, where(runs, pl.col("leg") & pl.col("parlay").any().over("run")), status=code(Status.LEG)
        )
    if (legs := shared_rows(rows, table)).is_empty():
        return rows
    tickets = tickets_of(legs).with_columns(
        odds=pl.when(pl.col("headed") | (not plan.conventions.leg_prices)).then("first").otherwise("product"),
        status=pl.when("headed").then("stated").otherwise("combined"),
        parlay=True,
    )
    rows = rows.with_columns(rows["status"].clone().scatter(legs["row"], Status.LEG), parlay=False)
    changed = (name for name in ("status", "odds", "stake", "amount", "parlay") if name in rows)
    return rows.with_columns(rows[name].clone().scatter(tickets["row"], tickets[name]) for name in changed)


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
        pl.when(STATUS.n_unique() == 1)
        .then(STATUS.first())
        .when(is_any(Status.LOST).any())
        .then(code(Status.LOST))
        .when(is_any(Status.OPEN).any())
        .then(code(Status.OPEN))
        .when(is_any(Status.WON, Status.VOID).all())
        .then(code(Status.WON))
        .otherwise(code(Status.SETTLED))
    )
