"""Prices of one market or of many."""

from collections.abc import Sequence

import polars as pl

from railbird.options.groups import AS_FOUND, Reading
from railbird.reading.formats.sources import Source
from railbird.reading.matches import match_header, match_table, offers_in
from railbird.reading.racing.fields import every
from railbird.reading.racing.prices import prices
from railbird.reading.racing.runners import race_labels
from railbird.reading.skipped import Skipped
from railbird.reading.tables.headings import Header
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import Table, read_header, read_table, table_of
from railbird.wording import Advice, Phrase

# With a point and no am or pm, a time may be a dog's seconds.
_CLOCK = r"\d\d?:\d\d(:00)?|\d\d?([:.]\d\d)? ?[ap]m"
# The columns that say which event a market belongs to.
NAMING = (
    Role(
        "event",
        [],
        [
            *("race id", "race", "race no", "race number", "race name"),
            *("event id", "event name", "match", "game", "fixture", "matchup"),
        ],
    ),
    Role("date"),
    Role("course", ["track", "venue"], ["meeting"]),
    Role("off", ["off time", "race time", "post time"], ["time"], fits=every(_CLOCK)),
)
FIELDS = (
    Role("market", [], ["market id", "market name", "market key"]),
    *NAMING,
    Role(
        "selection",
        [],
        [
            "horse",
            "runner",
            "pick",
            "outcome",
            "team",
            "selection name",
            "horse name",
            "runner name",
            "name",
            "horse id",
        ],
    ),
    Role("bookmaker", ["bookie", "sportsbook"], ["bookmaker title", "bookmaker name", "bookmaker key"]),
    Role("line", [], ["point", "line", "handicap"]),
    *(Role(side, [], [f"{side} team"]) for side in ("home", "away")),
    Role("odds", ["price", "win odds", "decimal odds"], ["dec", "sp", "bsp", "decimal"], required=True),
)


def carried_down(table: Table, role: str) -> pl.Series:
    """A column of names, which in many sheets stand only on a market's first row."""
    names = table.text(role)
    return names.forward_fill() if names.has_nulls() else names


def without_totals(table: Table) -> tuple[Table, tuple[Skipped, ...]]:
    """A market may be called Total, but then it has a selection."""
    if not 0 < table.text("selection").null_count() < len(table):
        return table, table.skipped
    totals = table.blank("selection") & table.says(r"^(grand )?totals?:?$", "event", "market")
    found = [
        Skipped(file=table.file, line=line, reason="a totals row") for line in table.lines.filter(totals)
    ]
    return table.filter(~totals.fill_null(False)), (*table.skipped, *found)


def read_markets(source: Source, options: Reading = AS_FOUND) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """`market`, `selection` and `odds` from a row for each selection. With no market column there is one."""
    header = read_header(source, FIELDS, (), options, nested=True)
    if "odds" not in header.positions and (matches := match_header([header.grid])):
        return _markets_of_matches(matches, options)
    table, skipped = without_totals(table_of(header, FIELDS, options))
    names = pl.DataFrame([carried_down(table, role) for role in ("event", "market", "date", "course", "off")])
    event = pl.coalesce(pl.format("{} v {}", table.text("home"), table.text("away")), "event")
    # The sides of a handicap have opposite lines.
    parts = event, "market", table.text("line").str.strip_chars("+-"), table.text("bookmaker")
    race = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
    market = race_labels(names.with_columns(race=race, course_name="course").drop("market"))
    rows = pl.select(market=market, selection=table.text("selection"), odds=prices(table, "odds"))
    repeated = rows.select(~pl.struct("market", "selection").is_first_distinct()).to_series()
    table.refuse(
        repeated & rows["selection"].is_not_null(),
        "selection",
        "is listed twice in its market.",
        Phrase("Remove one or, to name the markets, {}.", Advice("column", "HEADING", role="market")),
    )
    number = pl.int_range(1, pl.len() + 1).over("market").cast(pl.String)
    return rows.with_columns(pl.col("selection").fill_null(number)), skipped


def _markets_of_matches(header: Header, options: Reading) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """A market for each match and each bookmaker that has priced it."""
    (table, match), offers = match_table(header, options), offers_in(header)
    match = race_labels(pl.DataFrame({"race": match, "date": table.text("date")}))
    sides = [
        pl.select(
            line=table.lines,
            market=match + f" {offer.name}{' closing' * offer.closing}".rstrip() * (len(offers) > 1),
            selection=pl.lit(side.title()) if side == "draw" or side not in table else table.text(side),
            odds=prices(table, str(at)),
        )
        for offer in offers
        if not offer.are_chances
        for side, at in offer.columns.items()
    ]
    if not sides:
        raise header.missing("odds")
    rows = pl.concat(sides).sort("line", maintain_order=True).drop("line")
    return rows.filter(pl.col("odds").count().over("market") > 0), table.skipped


def read_markets_across(
    source: Source, headings: Sequence[str], options: Reading = AS_FOUND
) -> tuple[pl.DataFrame, tuple[Skipped, ...]]:
    """The same from a row for each market, named by its line, with a price under each of the headings."""
    table = read_table(source, [Role(heading, required=True) for heading in headings], options=options)
    columns = [
        pl.select(market=table.lines, selection=pl.lit(heading), odds=prices(table, heading))
        for heading in headings
    ]
    return pl.concat(columns).sort("market", maintain_order=True).cast({"market": pl.String}), table.skipped
