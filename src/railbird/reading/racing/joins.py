"""Rows that belong together: a race and its runners, a runner's markets and bookmakers, and copies."""

import polars as pl

from railbird.betting.frames import in_order
from railbird.betting.payoffs import lay_as_back
from railbird.betting.schemas import PRICES
from railbird.errors import InputError
from railbird.reading.racing.runners import OF_RACE, RACE_NAMES

_AS_PLACE = {
    "won": "placed",
    "win_odds": "place_odds",
    "early_odds": "early_place_odds",
    "volume": "place_volume",
}
OTHER_SIDE = "(it loses)"
# Among fewer horses than this, the same field may well finish in the same order again.
SMALL_STABLE = 50


def with_races(rows: pl.DataFrame, races: pl.DataFrame, file: str) -> pl.DataFrame:
    """The runners, with whatever they lack filled in from their races' own table."""
    key = [name for name in RACE_NAMES if rows[name].count() and races[name].count()]
    facts = [name for name in (*RACE_NAMES, *OF_RACE) if name not in key]
    races = races.select(*key, *facts).unique(maintain_order=True)
    if not key or races.select(key).is_duplicated().any():
        raise InputError(
            "its races cannot be told apart by what the runners say of them.",
            "Give both tables a race_id.",
            file=file,
        )
    joined = rows.join(races, key, "left", maintain_order="left")
    return joined.with_columns(pl.coalesce(name, f"{name}_right") for name in facts).select(rows.columns)


def with_place_markets(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of win markets, with their place markets' results and prices; and place rows with none."""
    if not rows["in_place_market"].any():
        return rows, rows.clear()
    wins, places = rows.filter(~pl.col("in_place_market")), rows.filter("in_place_market")
    key = ["stamp", "identity"]
    joined = wins.join(
        places.select(*key, *_AS_PLACE).unique(key, keep="first"),
        key,
        "left",
        maintain_order="left",
        nulls_equal=True,
    )
    filled = joined.with_columns(
        pl.coalesce(name, f"{of_win}_right").alias(name) for of_win, name in _AS_PLACE.items()
    )
    return filled.select(rows.columns), places.join(wins, key, "anti", nulls_equal=True)


def with_best_prices(rows: pl.DataFrame, race: str) -> pl.DataFrame:
    """A row for each runner, from one for each of its bookmakers."""
    if not rows["bookmaker"].count():
        return rows
    runner = pl.struct(race, "identity")
    return rows.with_columns(pl.col(*PRICES).max().over(runner)).filter(runner.is_first_distinct())


def repeats(rows: pl.DataFrame) -> pl.Series:
    """Whether a runner is listed again. Files may give a race different ids, but a horse runs once a day.

    The listing that counts is the first to have a result.
    """
    again = ~pl.struct("event", "identity").is_first_distinct()
    if rows["file"].n_unique() > 1:
        days, races = (pl.struct("file", each, "identity").n_unique() for each in ("date", "event"))
        again |= (days > 0.9 * races) & (pl.col("file") != pl.col("file").first().over("date", "identity"))
    blank = pl.col("position").is_null() & pl.col("won").is_null()
    keys = rows.select("file", "date", pl.col("event").hash(), "identity", blank=blank).with_row_index("row")
    return in_order(keys, "blank").select("row", again=again).sort("row")["again"]


def early_copies(rows: pl.DataFrame) -> pl.DataFrame:
    """Each `event` that is there again under a `later` date, with its field and its result.

    The latest is the one to keep, since an earlier copy would give its result away.
    """
    ran = rows.filter("ran")
    if ran["identity"].n_unique() < SMALL_STABLE:
        return pl.DataFrame(schema={"event": pl.String, "later": pl.Date})
    ordered, priced = pl.col("position").count() >= 6, (pl.col("win_odds").count() >= 4) & pl.col("won").any()
    by_order = pl.when(ordered).then((pl.struct("identity", "position").hash() // 512).sum())
    mark = by_order.when(priced | (pl.col("position").count() >= 4)).then(
        (pl.struct("identity", "position", "won", "win_odds").hash() // 512).sum()
    )
    races = ran.group_by("event").agg(pl.first("date"), mark=mark).drop_nulls("mark")
    return (
        races.with_columns(later=pl.max("date").over("mark"))
        .filter(pl.col("date") < pl.col("later"))
        .select("event", "later")
    )


def are_picks(rows: pl.DataFrame) -> bool:
    """Whether the rows are parts of markets, so that many events have flags and prices but no winner."""
    if rows["position"].count() or not rows["win_odds"].count():
        return False
    events = (
        rows.drop_nulls("won")
        .group_by("event")
        .agg(pl.col("won").any(), book=(1 / pl.col("win_odds")).sum(), size=pl.len())
    )
    return bool(
        len(events)
        and events.select(
            ((pl.median("book") < 0.75) | (pl.median("size") == 1)) & (pl.mean("won") < 0.9)
        ).item()
    )


def with_other_sides(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row as a market of its own, whose other side has the price that makes a book of 100%."""
    rows = rows.with_columns(event=pl.format("{}: {}", "event", "horse"))
    prices = [
        pl.when(pl.col(name) > 1).then(lay_as_back(pl.col(name))).alias(name)
        for name in ("win_odds", "early_odds")
    ]
    other = pl.lit(OTHER_SIDE)
    return pl.concat(
        [
            rows,
            rows.with_columns(
                *prices, won=~pl.col("won"), horse=other, selection=other, identity=-pl.col("identity")
            ),
        ]
    )
