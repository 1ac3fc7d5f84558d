"""How prediction markets ended: a plain list of winners, or Polymarket's or Kalshi's own answer."""

import polars as pl

from railbird.errors import InputError
from railbird.options.groups import Reading
from railbird.reading.formats.sources import Sources
from railbird.reading.tables.roles import Role
from railbird.reading.tables.table import Table, read_tables

_MARKETS = [
    "condition id",
    "ticker",
    "market ticker",
    "market id",
    "market",
    "slug",
    "market name",
    "title",
    "question",
]
FIELDS = (
    Role("market", [], _MARKETS, required=True),
    Role(
        "winner",
        [],
        ["winner", "winning outcome", "resolution", "resolved to", "market result", "result", "outcome"],
    ),
    Role("outcomes"),
    Role("payouts", ["outcome prices"]),
    Role("dollars", ["settlement value dollars"]),
    Role("cents", [], ["value", "settlement value"]),
    Role("status", [], ["uma resolution status", "status"]),
    Role("closed"),
)
_FINAL = "^(?:resolved|finalized|settled|determined|closed)$"
_WORDS = {
    "1": "yes",
    "true": "yes",
    "0": "no",
    "false": "no",
    "cancelled": "void",
    "canceled": "void",
    "invalid": "void",
}
_NO_WINNER = ["", "scalar", "unresolved", "open", "pending", "tbd"]


def read_resolutions(sources: Sources, options: Reading) -> pl.DataFrame:
    """Each resolved `market` with its `winner` or the `value` of its `first` outcome, in lower case."""
    tables = read_tables(sources, FIELDS, options=options)
    rows = pl.concat(map(_resolved, tables)).unique(maintain_order=True)
    for market in rows.filter(pl.col("market").is_duplicated())["market"].head(1):
        raise InputError(
            "is resolved in two ways.", "Keep one.", subject="market", value=market, file=tables[-1].file
        )
    return rows


def _resolved(table: Table) -> pl.DataFrame:
    if "payouts" not in table:
        table.require("winner")
    market, winner, outcomes, payouts = (
        pl.lit(table.text(role)).cast(pl.String).str.to_lowercase()
        for role in ("market", "winner", "outcomes", "payouts")
    )
    paid = payouts.str.extract_all(r"[0-9][0-9.e-]*").list.eval(pl.element().cast(pl.Float64, strict=False))
    share = (paid.list.first() / paid.list.sum()).round(4).fill_nan(None)
    # Without a status, prices that are not a payout may be those of a market that is still to be resolved.
    share = pl.when(paid.list.len() == 2, share.is_in([0.0, 0.5, 1.0]) | table.says(_FINAL, "status")).then(
        share
    )
    scalar = pl.coalesce(table.number("dollars", strict=False), table.number("cents", strict=False) / 100)
    rows = pl.select(
        market=market,
        winner=pl.when(~winner.is_in([*_NO_WINNER, "50-50", "50/50"])).then(winner.replace(_WORDS)),
        first=outcomes.str.extract(r"""^\[\s*(?:"([^"]*)"|'([^']*)')""", 0).str.strip_chars("""[ "'"""),
        value=pl.when(winner == "scalar")
        .then(scalar)
        .when(winner.str.starts_with("50"))
        .then(0.5)
        .otherwise(share),
    )
    final = (table.blank("status") | table.says(_FINAL, "status")) & table.flag(
        "closed", strict=False
    ).fill_null(True)
    known = pl.col("winner").is_not_null() | pl.col("value").is_between(0, 1)
    return rows.filter(final, known).with_columns(
        pl.when(pl.col("winner").is_null()).then(pl.col("first", "value"))
    )
