"""Who won and who placed, from whatever part of a result is given."""

import polars as pl

from railbird.betting.frames import beside

# The prices show the places if their book is this near a whole number of win books.
NEAR = 0.3
# A number of places that fewer than this share of like fields pay is taken for a dead heat or a gap in the
# file.
RARE = 0.05
# No smaller field pays four places.
FOUR_PLACES = 12


def usual_places(runners: pl.Expr, in_hong_kong: pl.Expr) -> pl.Expr:
    """Three from eight runners, two from five, or else the win alone. Hong Kong needs one runner fewer."""
    return 1 + (runners + in_hong_kong >= 5).cast(pl.Int64) + (runners + in_hong_kong >= 8).cast(pl.Int64)


def places_in_prices() -> pl.Expr:
    """The places that a whole field's place prices are for, if they hold the margin of its win prices."""
    place, win = 1 / pl.col("place_odds"), 1 / pl.col("win_odds")
    margin = pl.when(win.count() == place.count()).then(win.sum().clip(1, 1.3)).otherwise(1.0)
    places = place.sum() / margin
    whole = (place.count() >= pl.col("ran").sum()) & ((places - places.round()).abs() < NEAR)
    return pl.when(whole, places.round().is_between(2, pl.col("ran").sum() - 1)).then(
        places.round().cast(pl.Int64)
    )


def places_paid(rows: pl.DataFrame) -> pl.DataFrame:
    """Each `event`'s `places_paid`: as stated, as its prices, flags or dividends show, or as is usual.

    A dead heat for the last place adds a flag and a dividend, but no place.
    """
    position, runners = pl.col("position"), pl.col("runners")
    partly_priced = pl.col("place_odds").count() < pl.col("ran").sum() / 2 + 1
    rewarded = pl.col("placed").fill_null(False) | pl.col("place_dividend").is_not_null()
    rows = rows.with_columns(
        rewarded=rewarded
        | (partly_priced.over("event") & (position <= 4) & pl.col("place_odds").is_not_null())
    )
    races = rows.group_by("event").agg(
        stated=pl.max("places_paid"),
        priced=places_in_prices(),
        flags=pl.col("placed").sum().cast(pl.Int64),
        most=pl.col("rewarded").sum().cast(pl.Int64).replace(0, None),
        least=position.filter("rewarded").max(),
        runners=pl.col("ran").sum(),
        usual=usual_places(pl.col("ran").sum(), pl.col("in_hong_kong").any()),
    )
    most = pl.when(runners < FOUR_PLACES).then(pl.col("most").clip(upper_bound=3)).otherwise("most")
    shown = (
        pl.when(pl.col("least") > 0)
        .then(pl.col("usual").clip(pl.min_horizontal("least", "most"), "most"))
        .otherwise(most)
    )
    races = races.with_columns(shown=pl.when(pl.col("most") > 0).then(shown))
    alike, usual = pl.len().over(runners, "shown"), pl.col("usual")
    # One dividend may be missing, so too few must be a habit.
    common = (alike >= RARE * pl.col("shown").count().over(runners)) & (
        (pl.col("shown") >= usual) | (pl.col("flags") > 0) | (alike > 2)
    )
    habit = pl.col("shown").drop_nulls().mode().max().over(runners)
    counted_flags = (pl.col("stated") == pl.col("flags")) & (pl.col("stated") == pl.col("priced") + 1)
    paid = pl.coalesce(
        pl.when(counted_flags).then("priced").otherwise("stated"),
        # Prices from a thin market can mislead, so they only choose among what the result allows.
        pl.when(
            (pl.col("most") - pl.col("priced")).is_between(0, 1).fill_null(True),
            (pl.col("least") <= pl.col("priced")).fill_null(True),
        ).then("priced"),
        pl.when(common).then("shown").when(pl.col("shown") > usual).then(habit),
        usual,
    )
    return races.select("event", places_paid=paid)


def complete_results(rows: pl.DataFrame) -> pl.DataFrame:
    """Fill in the places paid, and who won and placed. In a race with no winner, nobody lost."""
    ran, position, won = pl.col("ran"), pl.col("position"), pl.col("won")
    # Races are grouped many times over, which is sooner done by a number than by a name.
    names, rows = (
        rows["event"],
        rows.with_columns(position=pl.when(ran).then(position), event=pl.col("event").hash()),
    )
    rows = beside(rows, places_paid(rows), "event")
    decided = ran & won.any().over("event")
    # The winner alone does not show who else placed.
    shown = ((position.count() > 1) | (pl.col("places_paid") == 1)).over("event")
    by_order = pl.when(shown).then((position <= pl.col("places_paid")).fill_null(False))
    placed = (
        pl.when(pl.col("placed").any().over("event"))
        .then(pl.col("placed").fill_null(False))
        .otherwise(by_order)
    )
    return (
        # After a dead heat for first the next horse is third, though some files call it second.
        rows.with_columns(
            position=pl.max_horizontal(position, position.rank("min").over("event").cast(pl.Int64))
        )
        .with_columns(won=ran & won.fill_null(position == 1).fill_null(False))
        .with_columns(won=pl.when(decided).then(won), placed=pl.when(decided).then(won | placed), event=names)
    )
