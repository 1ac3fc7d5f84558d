"""Who won and who placed, from whatever part of a result is given."""

import polars as pl


def usual_places(runners: pl.Expr) -> pl.Expr:
    """The places that bookmakers pay: three from eight runners, two from five, or else the win alone."""
    return 1 + (runners >= 5).cast(pl.Int64) + (runners >= 8).cast(pl.Int64)


def complete_results(rows: pl.DataFrame) -> pl.DataFrame:
    """Fill in who won and placed. In a race with no winner, nobody lost."""
    ran, position, won = pl.col("ran"), pl.col("position"), pl.col("won")
    # Where the file is silent, flags show the places paid, and otherwise the size of the field does.
    flags = pl.col("placed").sum()
    paid = pl.coalesce(
        pl.col("places_paid").max(),
        pl.when(flags > 0, position.count() == 0).then(flags.cast(pl.Int64)),
        usual_places(ran.sum()),
    ).over("event")
    decided = ran & won.any().over("event")
    # The winner alone does not show who else placed.
    shown = ((position.count() > 1) | (pl.col("places_paid") == 1)).over("event")
    by_order = pl.when(shown).then((position <= pl.col("places_paid")).fill_null(False))
    placed = pl.when(flags.over("event") > 0).then(pl.col("placed").fill_null(False)).otherwise(by_order)
    return (
        rows.with_columns(position=pl.when(ran).then(position), places_paid=paid)
        # After a dead heat for first the next horse is third, though some files call it second.
        .with_columns(position=pl.max_horizontal(position, position.rank("min").over("event").cast(pl.Int64)))
        .with_columns(won=ran & won.fill_null(position == 1).fill_null(False))
        .with_columns(won=pl.when(decided).then(won), placed=pl.when(decided).then(won | placed))
    )
