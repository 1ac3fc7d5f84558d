"""A day's bets, or the output of `card`."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import polars as pl

from railbird.arrays import Floats
from railbird.errors import InputError
from railbird.reading import limits
from railbird.reading.options import ReadOptions
from railbird.reading.runners import prices
from railbird.reading.skipped import Skipped
from railbird.reading.sources import Source
from railbird.reading.table import Field, Layout, Table, read_table
from railbird.staking.bets import Bets
from railbird.staking.doubt import toward_prices

MAX_BETS = 20_000
MAX_BETS_IN_MARKET = 500
MAX_PLACES = 20
MAX_ODDS = 1e9
# How far rounding may take a market's chances past their total.
ROUNDING = 0.0025

FIELDS = (
    Field("market", [], ["market id", "market name"]),
    Field("event", [], ["race id", "race", "event id", "match", "game", "fixture"]),
    Field("selection", [], ["horse", "runner", "pick", "outcome", "team", "name", "horse id"]),
    Field("odds", ["price", "win odds", "decimal odds"], ["dec", "sp", "bsp"], required=True),
    Field("probability", [], ["p win", "win probability", "win chance", "prob", "chance", "p"]),
    Field("side", ["back lay", "back or lay"]),
    Field("bet", ["bet type"]),
    Field("p_place", ["place probability", "place chance"]),
    Field("places", ["places paid"]),
    Field("place_fraction", ["place terms", "each way terms", "ew terms"]),
    Field("place_odds", ["place price"]),
    Field("max_stake", ["maximum stake", "max bet"], ["cap", "limit"]),
    Field("held", ["already placed", "already staked"]),
    Field("stake", [], ["proposed", "my stake", "proposed stake"]),
    Field("place_stake"),
    Field("confidence"),
    Field("date"),
    Field("course", ["track", "venue"], ["meeting"]),
)
CARD = Layout(name="Railbird card", signature=["horse", "p_form", "p_win"])
LAYOUTS = (CARD,)

SIDES = {"back": "back", "lay": "lay", "b": "back", "l": "lay"}
KINDS = {"win": "win", "place": "place"} | dict.fromkeys(
    ["each_way", "each way", "each-way", "eachway", "ew", "e/w"], "each_way"
)
RUNNER = ("market_key", "selection_key")


@dataclass(frozen=True)
class Slate:
    """`bets` has an item for each row, then one for each of `extra_places`: the rows with `place_odds`."""

    rows: pl.DataFrame
    bets: Bets
    extra_places: pl.Series
    has_proposal: bool
    skipped: tuple[Skipped, ...]


def read_slate(source: Source, **options: Unpack[ReadOptions]) -> Slate:
    table = read_table(source, FIELDS, layouts=LAYOUTS, **options)
    if len(table) > MAX_BETS:
        raise limits.too_large("the slate", MAX_BETS, "bets", "Give one day at a time.", file=table.file)
    table, skipped = _without_totals(table)
    if table.header.layout is CARD:
        table.decisions.update({(role, "odds format"): "decimal" for role in ("odds", "place_odds")})
    rows = pl.DataFrame([*_names(table), *_money(table)])
    rows = rows.hstack(_prices(table, rows)).with_columns(
        market_key=pl.col("market").str.to_lowercase().rank("dense") - 1,
        selection_key=pl.col("selection").str.to_lowercase().rank("dense") - 1,
    )
    _check_listing(table, rows)
    rows = _with_chances(table, rows)
    extra = rows.select(pl.arg_where(pl.col("place_odds").is_not_null())).to_series()
    bets = _bets(rows, extra)
    if "confidence" in table:
        trust = table.chance("confidence").fill_null(1)
        bets = toward_prices(bets, pl.concat([trust, trust[extra]]).to_numpy())
        rows = rows.with_columns(confidence=trust, shrunk_probability=bets.probability[: len(rows)])
    has_proposal = bool(rows["proposed"].count() or rows["place_proposed"].count())
    return Slate(rows.drop(RUNNER), bets, extra, has_proposal, skipped)


def _without_totals(table: Table) -> tuple[Table, tuple[Skipped, ...]]:
    """A market may be called Total, but then it has a selection."""
    if "market" not in table or "selection" not in table or table.blank("selection").all():
        return table, table.skipped
    totals = table.blank("selection") & table.text("market").str.contains(r"(?i)^(grand )?totals?:?$")
    found = [
        Skipped(file=table.file, line=line, reason="a totals row") for line in table.lines.filter(totals)
    ]
    return table.filter(~totals.fill_null(False)), (*table.skipped, *found)


def _absent(table: Table, role: str, dtype: type[pl.DataType] = pl.Float64) -> pl.Series:
    return pl.Series(role, dtype=dtype).clear(len(table))


def _names(table: Table) -> list[pl.Series]:
    """`market`, `selection`, `side` and `bet`."""
    kinds = table.words("bet", KINDS) if "bet" in table else _absent(table, "bet", pl.String)
    roles = [
        role
        for role in ("date", "course", "event", "market")
        if role in table and not table.blank(role).all()
    ]
    # Beside a race, a column headed Market often says only win or place.
    if {"event", "market"} <= {*roles} and not table.words("market", KINDS, strict=False).has_nulls():
        kinds = kinds.fill_null(table.words(roles.pop(), KINDS))
    if {"event", "market"} & {*roles}:
        # In many sheets a name stands only on its market's first row.
        parts = [table.text(role).forward_fill() for role in roles]
        table.refuse(parts[-1].is_null(), roles[-1], "is empty. Name the race or market.")
        market = pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
    elif len(table) == 1 or ("probability" in table and table.header.heading("probability") == "p_win"):
        market = pl.repeat("1", len(table), eager=True)
    else:
        raise InputError(
            "there is no market column, so these could be rivals in one race or separate bets. Add one that "
            "names each row's race or market, or pass --column market=HEADING.",
            file=table.file,
        )
    if "selection" in table:
        table.refuse(table.blank("selection"), "selection", "is empty. Name it.")
    selection = table.text("selection").fill_null("line " + table.lines.cast(pl.String))
    side = table.words("side", SIDES) if "side" in table else _absent(table, "side", pl.String)
    return [market.alias("market"), selection, side.fill_null("back"), kinds.fill_null("win")]


def _money(table: Table) -> list[pl.Series]:
    names = {"max_stake": "max_stake", "held": "held", "stake": "proposed", "place_stake": "place_proposed"}
    amounts = {role: table.number(role) if role in table else _absent(table, role) for role in names}
    for role, amount in amounts.items():
        table.refuse(amount < 0, role, "must be an amount of money, 0 or more. Correct it.")
    return [amount.alias(names[role]) for role, amount in amounts.items()]


def _prices(table: Table, rows: pl.DataFrame) -> list[pl.Series]:
    """`odds`, `place_odds` and `place_fraction`. A runner with no price, or a tote's 1.0, is never staked."""
    closed = (rows["max_stake"] == 0).fill_null(False) | (table.header.layout is CARD)
    quoted = []
    for role, money in (("odds", ["held", "proposed"]), ("place_odds", ["place_proposed"])):
        odds = prices(table, role) if role in table else _absent(table, role)
        table.refuse((odds == 1) & ~closed, role, "must be above 1. Correct the price, or leave it empty.")
        table.refuse(odds > MAX_ODDS, role, f"is past the limit of {MAX_ODDS:,.0f}. Correct it.")
        staked = rows.select(money).sum_horizontal() > 0
        problem = "must be above 1 for a bet with money on it. Give the price."
        table.refuse(staked & (odds.fill_null(1) == 1), role, problem)
        quoted.append(odds)
    # Only a win back brings its place price with it as a second bet.
    plain = (rows["bet"] == "win") & (rows["side"] == "back")
    table.refuse(
        (rows["bet"] == "place") & quoted[1].is_not_null() & quoted[0].ne_missing(quoted[1]),
        "place_odds",
        "differs from the odds of this place bet. Put its price under odds alone.",
    )
    return [quoted[0], quoted[1].set(~plain, None), _place_fraction(table, rows["bet"] == "each_way")]


def _place_fraction(table: Table, each_way: pl.Series) -> pl.Series:
    if not each_way.any():
        return _absent(table, "place_fraction")
    role = "place_fraction"
    table.require(role)
    divisor = table.text(role).str.extract(r"^1\s*/\s*([1-9][0-9]?)$").cast(pl.Float64)
    fraction = table.chance(role, strict=False).fill_null(1 / divisor)
    problem = "must be the share of the odds paid for a place, like 0.2 or 1/5. Correct it."
    table.refuse(each_way & (fraction.fill_null(0) == 0), role, problem)
    return fraction


def _refuse(table: Table, rows: pl.DataFrame, fault: pl.Expr, problem: str) -> None:
    """Refuse the first row with a fault. The problem may name its cells in braces."""
    mask = rows.select(fault.fill_null(False)).to_series()
    if mask.any():
        table.refuse(mask, None, problem.format(**rows.filter(mask).row(0, named=True)))


def _check_listing(table: Table, rows: pl.DataFrame) -> None:
    # A row that only records money held at an earlier price may repeat a bet.
    record = (pl.col("max_stake").eq_missing(0) & (pl.col("held") > 0)).fill_null(False)
    _refuse(
        table,
        rows,
        ~pl.struct(*RUNNER, "side", "bet", record.alias("record")).is_first_distinct() & ~record,
        '"{selection:.60}" is listed twice as a {bet} {side} in market "{market:.60}". '
        "Keep the better price.",
    )
    if len(rows) > MAX_BETS_IN_MARKET:
        _refuse(
            table,
            rows,
            pl.len().over("market_key") > MAX_BETS_IN_MARKET,
            f'market "{{market:.60}}" is past the limit of {MAX_BETS_IN_MARKET} bets. '
            "Check the market column.",
        )


def _with_chances(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """`probability`, `p_place` and `places`, the same on every row of a runner."""
    rows = rows.with_columns(table.chance("probability"))
    if ((rows["bet"] != "win") | rows["place_odds"].is_not_null()).any():
        rows = _with_places(table, rows)
    else:
        rows = rows.with_columns(p_place=pl.lit(None, pl.Float64), places=pl.lit(None, pl.Int64))
    if rows["probability"].has_nulls() or rows["selection_key"].n_unique() < len(rows):
        rows = _shared(table, rows, "probability", RUNNER)
        if (missing := rows["probability"].is_null() & rows["odds"].is_not_null()).any():
            table.require("probability")
            table.refuse(missing, "probability", "is empty. Give the chance that the selection wins.")
    once = pl.struct(RUNNER).is_first_distinct()
    totals = rows.with_columns(total=(pl.col("probability") * once).sum().over("market_key"))
    _refuse(
        table,
        totals,
        pl.col("total") > 1 + ROUNDING,
        'the chances in market "{market:.60}" sum to {total:.4g}, but only one selection can win. '
        "Lower them, or give separate markets separate names.",
    )
    return rows.with_columns(pl.col("probability") / totals["total"].clip(1))


def _with_places(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    on_place = (rows["bet"] != "win") | rows["place_odds"].is_not_null()
    table.require("p_place", "places")
    places = table.count("places")
    table.refuse(on_place & ~places.is_between(1, MAX_PLACES), "places", f"must be from 1 to {MAX_PLACES}.")
    rows = rows.with_columns(table.chance("p_place"), places.set(~on_place, None).cast(pl.Int64))
    rows = _shared(table, _shared(table, rows, "p_place", RUNNER), "places", RUNNER[:1])
    rows = _shared(table, rows, "probability", RUNNER)
    for role in ("p_place", "places"):
        table.refuse(on_place & rows[role].is_null(), role, "is empty, but a place bet needs it. Fill it in.")
    # With nothing said of the win, a placed runner is as likely to be first as in any other place.
    guess = pl.when((pl.col("bet") == "place").all().over(RUNNER)).then(pl.col("p_place") / pl.col("places"))
    rows = rows.with_columns(pl.col("probability").fill_null(guess))
    minor = pl.when(on_place).then(pl.col("p_place") - pl.col("probability"))
    problem = "is below the chance of winning, which it includes. Correct it."
    table.refuse(rows.select(minor < -ROUNDING).to_series(), "p_place", problem)
    once = pl.struct(*RUNNER, pl.lit(on_place).alias("on_place")).is_first_distinct()
    _refuse(
        table,
        rows.with_columns(total=minor * once).with_columns(pl.col("total").sum().over("market_key")),
        pl.col("total") > pl.col("places") * (1 + ROUNDING) - 1,
        'in market "{market:.60}" the chances of a place without a win sum to {total:.4g}, which is '
        "more than {places} places allow. Lower p_place.",
    )
    return rows


def _shared(table: Table, rows: pl.DataFrame, role: str, keys: tuple[str, ...]) -> pl.DataFrame:
    """Fill the blanks of a column whose value must be the same throughout a runner or a market."""
    first = pl.col(role).drop_nulls().first().over(keys)
    _refuse(
        table,
        rows.with_columns(first=first),
        (pl.col(role) - pl.col("first")).abs() > 1e-6,
        f'{role} {{{role}:g}} of "{{selection:.60}}" differs from the {{first:g}} above it in market '
        '"{market:.60}". Make them agree: they describe the runner and the race, whatever the bet.',
    )
    return rows.with_columns(first)


def _bets(rows: pl.DataFrame, extra_places: pl.Series) -> Bets:
    if len(extra_places):
        places = rows[extra_places].with_columns(
            bet=pl.lit("place"), odds="place_odds", held=0.0, proposed="place_proposed"
        )
        rows = pl.concat([rows, places])

    def column(name: str, blank: float = 0) -> Floats:
        return rows[name].fill_null(blank).to_numpy()

    probability = column("probability")
    return Bets.of(
        rows["market_key"].to_numpy().astype(np.intp),
        column("odds", 1),
        probability,
        selection=rows["selection_key"].to_numpy().astype(np.intp),
        lay=(rows["side"] == "lay").to_numpy(),
        place=(rows["bet"] == "place").to_numpy(),
        each_way=(rows["bet"] == "each_way").to_numpy(),
        p_place=np.maximum(column("p_place"), probability),
        places=rows["places"].fill_null(1).to_numpy(),
        place_fraction=column("place_fraction"),
        max_stake=column("max_stake", np.inf),
        held=column("held"),
        proposed=column("proposed"),
    )
