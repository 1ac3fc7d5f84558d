"""What became of each bet once its event was decided."""

import polars as pl

from railbird.betting.payoffs import after_commission, payout, profit

EVENT = "event"
LOWEST_CUT_PRICE, LARGEST_FACTOR = 1.01, 0.95


def cut_for_non_runners(odds: pl.Expr, winners: pl.Expr) -> pl.Expr:
    """Prices after withdrawals. A priced non-runner takes its share of the book out of every other price."""
    # A place market's factors add up to its places, and not to 100%.
    factor = (winners / odds / (1 / odds).sum()).clip(upper_bound=LARGEST_FACTOR).filter(~pl.col("ran"))
    withdrawn = (
        pl.when(winners > 1)
        .then((1 - (1 - factor).product()).over(EVENT))
        .otherwise(factor.sum().over(EVENT))
    )
    # With several winners only the winnings are cut, as a short place price would otherwise fall under 1.
    cut = pl.when(winners > 1).then(1 + (odds - 1) * (1 - withdrawn)).otherwise(odds * (1 - withdrawn))
    return pl.when(withdrawn > 0).then(cut.clip(odds.clip(upper_bound=LOWEST_CUT_PRICE))).otherwise(odds)


def win_share() -> pl.Expr:
    """The part of a win stake that is paid: 1, 0, or a dead heat's share. Null voids the bet."""
    winners = pl.col("won").sum().over(EVENT)
    return pl.when(pl.col("ran") & (winners > 0)).then(pl.col("won") / winners)


def places_known() -> pl.Expr:
    """Whether the race's result says of every runner if it placed."""
    return (pl.col("placed").is_not_null() | ~pl.col("ran")).all().over(EVENT)


def place_share() -> pl.Expr:
    """The same for a place stake: runners who tie divide the places that those ahead have left."""
    position = pl.col("position")
    ahead = position.rank("min").over(EVENT) - 1
    share = ((pl.col("places_paid").cast(pl.Float64) - ahead) / pl.len().over(EVENT, position)).clip(0, 1)
    # A full order overrules nobody who was settled as placed, as after a disqualification.
    paid = pl.when(pl.col("placed") & (share > 0)).then(share).otherwise(pl.col("placed").cast(pl.Float64))
    return pl.when(pl.col("ran") & places_known() & pl.col("placed").any().over(EVENT)).then(paid)


def place_payout(dividend: pl.Expr) -> pl.Expr:
    """What a unit place stake returns from a pool, whose dividends already allow for dead heats.

    If any placed runner has no dividend the whole market is void, or only its losers would be settled.
    """
    placed = place_share() > 0
    declared = (~placed | dividend.is_not_null()).all().over(EVENT)
    return pl.when(declared & placed).then(dividend).when(declared & ~placed).then(0.0)


def net_profits(stake: pl.Expr, returned: pl.Expr, *, market: list[str], commission: float) -> pl.Expr:
    """Each bet's profit, from what a unit stake returns. A lay is a negative stake. A null payout is void.

    Commission is charged on each market's net win, and borne by its winning bets in proportion.
    """
    gross = profit(stake, returned).fill_null(0)
    winnings, net = gross.clip(0), gross.sum().over(market)
    charge = net - after_commission(net, commission)
    return gross - pl.when(gross > 0).then(charge * winnings / winnings.sum().over(market)).otherwise(0)


def with_profit(tickets: pl.DataFrame) -> pl.DataFrame:
    """A ledger's tickets with a `profit` on every row. Where there is none, it is that of one whole bet.

    >>> with_profit(pl.DataFrame({"odds": 2.5, "wins": [1, 0], "staked": 10.0}))["profit"].to_list()
    [15.0, -10.0]
    """
    if "profit" in tickets and not tickets["profit"].has_nulls():
        return tickets
    made = profit(pl.col("staked"), payout(pl.col("odds"), pl.col("wins")))
    return tickets.with_columns(
        profit=pl.col("profit").fill_null(made) if "profit" in tickets.columns else made
    )
