"""A card's bets, settled from the day's results into a ledger."""

from dataclasses import dataclass

import polars as pl

from railbird.api.result import Result
from railbird.betting.payoffs import payout
from railbird.betting.schemas import SELECTION
from railbird.betting.settlement import cut_for_non_runners, net_profits, place_payout, place_share, win_share
from railbird.betting.statements import as_statement
from railbird.forecasting.contests import Contests
from railbird.options.commands import SettleOptions
from railbird.options.declaring import takes
from railbird.reading.racing import results, saved_bets
from railbird.reading.racing.remarks import FileNotes, Remarks
from railbird.reading.racing.user_forecasts import KEYS, runs_of
from railbird.reading.tables.pairs import naming_columns_of, split_options
from railbird.replay.offers import book_of


class SettlementSummary(FileNotes):
    bets: int
    open_bets: int
    void_bets: int
    staked: float
    profit: float
    # The mean value of the prices taken against the final ones, with their margin removed.
    clv: float | None
    settle: str
    commission: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Settlement(Result[SettlementSummary]):
    """The table is a ledger that `rank_bettors` reads, closing prices and all."""

    kind = "settle"


@takes(SettleOptions)
def settle_bets(options: SettleOptions) -> Settlement:
    """Settle the stakes of saved cards from a file of results. A bet with no result yet stays open.

    >>> bets = {"date": ["2025-03-01"], "horse": ["Kite"], "odds": [3.5], "stake": [10]}
    >>> day = {"date": ["2025-03-01"] * 2, "race": [1, 1], "horse": ["Kite", "Fox"], "position": [1, 2]}
    >>> settle_bets(bets, day).table.select("selection", "result", "profit").row(0)
    ('Kite', 'won', 25.0)
    """
    remarks = Remarks()
    of_bets, of_results = split_options(options, saved_bets.FIELDS, {"results": results.FIELDS})
    rows, files = saved_bets.read_saved_bets(options.bets, of_bets, Remarks(remarks.skipped))
    with naming_columns_of("results"):
        runs = results.read_results(options.results, of_results, Remarks(remarks.skipped, remarks.notes)).runs
    rows = rows.with_columns(run=runs_of(rows, runs.select(KEYS), anywhere=True))
    staked = pl.sum_horizontal("stake", "place_stake") > 0
    for (file,), lost in rows.filter(staked, pl.col("run").is_null()).group_by("file", maintain_order=True):
        remarks.leave_out(
            files[file], lost["line"], lost["horse"] + " has no one result in the file, so the bet is open"
        )
    outcomes = _outcomes(runs, rows)
    bets = pl.concat(
        _bets(rows.join(outcomes, "run", "left", maintain_order="left"), market, options)
        for market in ("win", "place")
    )
    bets = bets.filter(pl.col("stake") > 0).sort("file", "line", maintain_order=True)
    if bets["unpriced"].any():
        remarks.note("The results lack the final prices or dividends of some bets, which stay open.")
    bets = bets.with_columns(
        profit=net_profits(
            pl.col("stake"),
            pl.col("payout"),
            market=["date", "event", "market"],
            commission=options.commission,
        )
    )
    table = as_statement(
        bets.with_columns(profit=pl.when(~pl.col("open")).then("profit")),
        with_closing=options.settle == "early",
    )
    settled = bets.drop_nulls("payout")
    summary: SettlementSummary = {
        "bets": len(settled),
        "open_bets": int(bets["open"].sum()),
        "void_bets": len(bets) - len(settled) - int(bets["open"].sum()),
        "staked": float(settled["stake"].sum()),
        "profit": float(settled["profit"].sum()),
        "clv": settled.select((pl.col("odds") * pl.col("closing") - 1).mean()).item(),
        "settle": options.settle,
        "commission": options.commission,
        **remarks.summary(),
    }
    return Settlement(table=table, summary=summary, skipped=tuple(remarks.skipped))


def _outcomes(runs: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """For each `run`: its shares of a win and a place on the card's terms, and its final prices."""
    contests = Contests.of(runs)
    fair = contests.table.select(SELECTION).with_columns(
        win_chance=pl.Series(contests.market, nan_to_null=True)
    )
    terms = (
        rows.drop_nulls("run")
        .group_by("run")
        .agg(pl.first("places"), card_win=pl.first("odds"), card_place=pl.first("place_odds"))
    )
    runs = runs.with_row_index("run").join(fair, SELECTION, "left").join(terms, "run", "left")
    places, ordered = pl.col("places").max().over("event"), pl.col("position").count().over("event") > 1
    # Where the card paid other places than the results say, the finishing order decides.
    other = (places != pl.col("places_paid")).fill_null(False)
    runs = runs.with_columns(
        placed=pl.when(~other)
        .then("placed")
        .when(ordered & pl.col("ran"))
        .then((pl.col("position") <= places).fill_null(False)),
        places_paid=pl.coalesce(places, "places_paid"),
        place_odds=pl.when(~other).then("place_odds"),
    )
    place_book = (1 / pl.col("place_odds")).filter("ran").sum() / pl.col("places_paid")
    return runs.select(
        "run",
        "win_chance",
        day="date",
        race_id="event",
        decided=pl.col("won").any().over("event") | ~pl.col("ran"),
        win_share=win_share(),
        place_share=place_share(),
        win_final=payout(pl.col("win_odds"), win_share()),
        place_final=place_payout(pl.coalesce("place_dividend", "place_odds")),
        win_price="win_odds",
        place_price=pl.coalesce("place_dividend", "place_odds"),
        place_chance=pl.when(
            book_of(pl.col("place_odds").fill_null(pl.when(~pl.col("ran")).then(1e9))) > 0
        ).then(1 / pl.col("place_odds") / place_book.over("event")),
        win_cut=cut_for_non_runners(pl.col("card_win"), pl.lit(1)) / pl.col("card_win"),
        place_cut=cut_for_non_runners(pl.col("card_place"), pl.col("places_paid")) / pl.col("card_place"),
    )


def _bets(rows: pl.DataFrame, market: str, options: SettleOptions) -> pl.DataFrame:
    kind, at_final = "place_" * (market == "place"), options.settle == "final"
    taken = pl.col(f"{kind}odds") * pl.col(f"{market}_cut").fill_null(1)
    paid = pl.col(f"{market}_final") if at_final else payout(taken, pl.col(f"{market}_share"))
    unpriced = paid.is_null() & pl.col(f"{market}_share").is_not_null()
    return rows.select(
        "file",
        "line",
        date=pl.coalesce("day", "date"),
        bettor=pl.lit(options.bettor),
        event=pl.coalesce("race_id", "race"),
        market=pl.lit(market),
        selection="horse",
        probability=f"p_{market}",
        odds=pl.coalesce(f"{market}_price", taken) if at_final else taken,
        stake=f"{kind}stake",
        payout=paid,
        won=paid > 0,
        closing=f"{market}_chance",
        open=~pl.col("decided").fill_null(False) | unpriced,
        unpriced=unpriced,
    )
