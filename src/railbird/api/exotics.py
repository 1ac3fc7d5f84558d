"""Exotic bets: what each ticket's chance is, what it must pay, and what to stake."""

from dataclasses import dataclass
from math import comb, perm
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np
import polars as pl

from railbird.api.fields import Race, races_on
from railbird.api.result import Result
from railbird.errors import InputError, bad_option
from railbird.numerics.arrays import Floats, Ints
from railbird.odds.exotics import POOLS, Pool, blended, every_ticket, winning
from railbird.odds.finishing import fitted
from railbird.options.commands import ExoticsOptions
from railbird.options.declaring import takes
from railbird.options.groups import Reading
from railbird.reading.racing.remarks import FileNotes, Remarks
from railbird.reading.racing.tickets import FIELDS, combinations_in, pool_named, read_tickets
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.wording import Advice, OptionName, Phrase

if TYPE_CHECKING:
    from railbird.api.exotic_stakes import ExoticStakes

MOST_TICKETS = 5_000_000
# Other circuits' pools may be sharper than Hong Kong's, so our chances get only this share of their weight
# there.
SCEPTICISM = 0.5
BOXES = 8

# Boxes are priced for this many races, which is more than any day has.
MOST_BOXED = 60


class Box(TypedDict):
    """Of a race's likeliest runners. Its `cost` is for a stake of 1 on each combination."""

    race: str
    ticket: str
    cost: int
    probability: float
    dividend_needed: float


class ExoticsSummary(FileNotes):
    races: int
    tickets: int
    pools: list[str]
    # Where the win chances came from: "prices", "yours" or "card".
    chances: str
    trust: float | None
    boxes: list[Box]
    stakes: "ExoticStakes | None"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ExoticsResult(Result[ExoticsSummary]):
    """A row for each ticket, and then one for each win or place bet that is staked beside them."""

    kind = "exotics"


class _Priced(NamedTuple):
    table: pl.DataFrame
    # For each row that is one combination, its interests' places in the field.
    singles: dict[int, tuple[int, ...]]


# What tickets that were given one by one are called, in the place of a file.
TYPED = "the tickets given"


@takes(ExoticsOptions)
def price_exotics(options: ExoticsOptions) -> ExoticsResult:
    """Each ticket's chance and fair price, from a card's win prices, its forecast or your own chances.

    The law of finishing order extends those of Harville (1973) and Benter (1994).

    >>> card = {"number": [1, 2, 3], "probability": [0.5, 0.3, 0.2]}
    >>> price_exotics(card, pool="quinella").table["ticket"].to_list()
    ['1-2', '1-3', '2-3']
    """
    pool, remarks = pool_named(options.pool), Remarks()
    options.check_bankroll(options.bankroll)
    if options.ticket and options.tickets is not None:
        raise bad_option(
            "ticket", None, Phrase("cannot go with {}.", OptionName("tickets")), "Add it to that table."
        )
    named = {
        role: each
        for role, each in options.column.items()
        if role.startswith("tickets.") or role in ("ticket", "pool")
    }
    races, source = races_on(
        options, {role: each for role, each in options.column.items() if role not in named}, remarks
    )
    boxes, singles = list[Box](), dict[int, tuple[int, ...]]()
    if options.tickets is None and not options.ticket:
        table, boxes = (
            _every_ticket(races, pool),
            [box for race in list(races.values())[:MOST_BOXED] for box in _boxes(race, POOLS[pool])],
        )
    else:
        reading = split_options(Reading.of(options).but(column=named, sheet=None), (), {"tickets": FIELDS})[1]
        with naming_columns_of("tickets"):
            given = {"ticket": list(options.ticket)} if options.tickets is None else options.tickets
            rows, file = read_tickets(given, pool, reading, remarks)
            if options.bankroll is not None and options.tickets is not None and not rows["odds"].count():
                fix = Phrase("Add them, or {}.", Advice("column", "HEADING", role="odds"))
                raise InputError("stakes need each ticket's odds.", fix, file=file)
            table, singles = _given_tickets(rows, TYPED if options.ticket else file, races, remarks)
    trust = SCEPTICISM * fitted()["trust"] if options.trust is None else options.trust
    if priced := "odds" in table and bool(table["odds"].count()):
        table = _against_the_pools(table, races, trust, options.takeout)
    table = table.with_columns(fair_odds=1 / pl.col("probability"))
    summary: ExoticsSummary = {
        "races": table["race"].n_unique() if singles else len(races),
        "tickets": len(table),
        "pools": table["pool"].unique(maintain_order=True).to_list() if "line" in table else [pool],
        "chances": source,
        "trust": trust if priced else None,
        "boxes": boxes,
        "stakes": None,
        **remarks.summary(),
    }
    if options.bankroll is not None:
        from railbird.api.exotic_stakes import with_stakes

        if not priced:
            raise bad_option(
                "bankroll", None, "needs tickets with their odds.", Phrase("{} too.", Advice("tickets"))
            )
        table, summary["stakes"] = with_stakes(table, singles, races, options, options.bankroll)
    first = ["race", "pool", "ticket", "probability", "fair_odds"]
    spare = [
        name for name in table.columns if name == "line" or (name not in first and not table[name].count())
    ]
    return ExoticsResult(
        table=table.select(*first, pl.exclude(*first, *spare)),
        summary=summary,
        skipped=tuple(remarks.skipped),
    )


def count_tickets(pool: Pool, runners: int) -> int:
    return (perm if pool.ordered else comb)(runners, pool.runners) * (runners >= pool.places)


def _every_ticket(races: dict[str, Race], name: str) -> pl.DataFrame:
    pool, parts = POOLS[name], []
    if (count := sum(count_tickets(pool, race.runners.size) for race in races.values())) > MOST_TICKETS:
        fix = Phrase("Give fewer races, or {}.", Advice("tickets"))
        raise InputError(f"the card has {count:,} tickets, past the limit of {MOST_TICKETS:,}.", fix)
    for race in (race for race in races.values() if race.runners.size >= pool.places):
        tickets, size = every_ticket(race.runners.size, pool.runners, ordered=pool.ordered), race.runners.size
        # Runners are named two at a time, which halves the work of joining them.
        pairs = pl.Series([f"{first}-{second}" for first in race.numbers for second in race.numbers])
        halves = [
            pairs.gather(tickets[:, at] * size + tickets[:, at + 1])
            if at + 1 < pool.runners
            else pl.Series(race.numbers).gather(tickets[:, at])
            for at in range(0, pool.runners, 2)
        ]
        parts.append(
            pl.select(
                race=pl.lit(race.name),
                pool=pl.lit(name),
                ticket=pl.concat_str(halves, separator="-"),
                probability=race.runners.chances(pool, tickets),
            )
        )
    if not parts:
        raise InputError(
            f"no race has the {pool.places} runners that this pool needs.", "Choose another pool."
        )
    return pl.concat(parts)


def _boxes(race: Race, pool: Pool) -> list[Box]:
    likeliest, boxes = np.argsort(-race.runners.strengths[0], kind="stable")[:BOXES], []
    if race.runners.size < pool.places:
        return []
    tickets = every_ticket(len(likeliest), pool.runners, ordered=False)
    each = race.runners.chances(pool._replace(ordered=False), likeliest[tickets])
    for size in range(pool.runners, len(likeliest) + 1):
        inside, cost = tickets[:, -1] < size, count_tickets(pool._replace(places=0), size)
        chance = _any_wins(race, pool, likeliest[tickets[inside]], each[inside])
        ticket = "box " + "-".join(race.numbers[at] for at in likeliest[:size])
        boxes.append(
            Box(
                race=race.name,
                ticket=ticket,
                cost=cost,
                probability=chance,
                dividend_needed=cost / float(each[inside].sum()),
            )
        )
    return boxes


def _any_wins(race: Race, pool: Pool, tickets: Ints, chances: Floats) -> float:
    if pool.winners == 1 or len(tickets) == 1:
        return float(chances.sum())
    orders = every_ticket(race.runners.size, pool.places, ordered=True)
    return float(
        race.runners.in_order(orders) @ (winning(pool, tickets, orders, race.runners.size) >= 0).any(axis=1)
    )


def _given_tickets(rows: pl.DataFrame, file: str, races: dict[str, Race], remarks: Remarks) -> _Priced:
    """Combinations that name a non-runner are refunded, and so are left out of their ticket."""
    if rows["race"].has_nulls():
        if len(races) > 1:
            raise InputError(
                "the card has several races, and a ticket names none.",
                "Give the tickets a race column.",
                file=file,
            )
        rows = rows.with_columns(pl.col("race").fill_null(next(iter(races))))
    figures, singles = np.full((3, len(rows)), np.nan), dict[int, tuple[int, ...]]()
    groups = (
        rows.with_row_index()
        .group_by("race", "pool", maintain_order=True)
        .agg("index", "ticket", "line", "odds")
    )
    for name, kind, *columns in groups.iter_rows():
        race, pool, owner, tickets = races.get(name), POOLS[kind], list[int](), list[tuple[int, ...]]()
        place = (
            {number: at for at, number in enumerate(race.numbers)}
            if race and race.runners.size >= pool.places
            else {}
        )
        for row, text, line, odds in zip(*columns, strict=True):
            try:
                written = combinations_in(text, pool, [*place] or "1234")
                if odds is not None and len(written) > 1:
                    raise InputError("is several tickets, which have no one price.", "Give each a row.")
            except InputError as error:
                raise InputError(
                    error.problem, error.fix, subject="ticket", value=text, file=file, line=line
                ) from None
            running = [tuple(map(place.__getitem__, each)) for each in written if place.keys() >= {*each}]
            if len(running) < len(written):
                why = (
                    "names a runner that is not in its race"
                    if place
                    else "is in no race of the card that has this pool"
                )
                remarks.skipped.append({"file": file, "line": line, "reason": f'ticket "{text:.40}" {why}'})
            owner += [row] * len(running)
            tickets += running
            singles |= {row: running[0]} if len(running) == 1 else {}
        if race and tickets:
            each, owners = race.runners.chances(pool, found := np.array(tickets)), np.array(owner)
            mine, starts, counts = np.unique(owners, return_index=True, return_counts=True)
            figures[:2, mine], figures[2, mine] = np.add.reduceat(each, starts), counts
            for row in mine[counts > 1] if pool.winners > 1 else ():
                figures[0, row] = _any_wins(race, pool, found[owners == row], each[owners == row])
    chance, wins, count = (pl.Series(each, nan_to_null=True) for each in figures)
    return _Priced(
        rows.with_columns(probability=chance, cost=count.cast(pl.Int64), dividend_needed=count / wins),
        singles,
    )


def _against_the_pools(
    table: pl.DataFrame, races: dict[str, Race], trust: float, takeout: float | None
) -> pl.DataFrame:
    """`probability` becomes the blend of `p_model` with the pool's own `p_pool`."""
    ours, odds = table["probability"].to_numpy(), table["odds"].to_numpy()
    blend, implied = ours.copy(), np.full(len(table), np.nan)
    for race, kind, rows in (
        table.with_row_index()
        .drop_nulls(["odds", "probability"])
        .group_by("race", "pool")
        .agg("index")
        .iter_rows()
    ):
        pool = POOLS[kind]
        whole = pool.winners * (len(rows) == count_tickets(pool, races[race].runners.size))
        implied[rows] = (
            whole / odds[rows] / np.sum(1 / odds[rows])
            if whole
            else (1 - (pool.takeout if takeout is None else takeout)) / odds[rows]
        )
        blend[rows] = np.minimum(blended(ours[rows], implied[rows], trust, whole=whole), 1)
    chances = {"probability": blend, "p_model": ours, "p_pool": implied}
    table = table.with_columns(pl.Series(name, each, nan_to_null=True) for name, each in chances.items())
    return table.with_columns(
        edge=pl.col("probability") * pl.col("odds") - 1,
        dividend_needed=pl.col("dividend_needed") * pl.col("p_model") / pl.col("probability"),
    )
