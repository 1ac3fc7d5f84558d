"""What an earlier release wrote opens whole. The files were written by it, from the simulated examples."""

import polars as pl
import pytest

import railbird


@pytest.fixture(params=["1"])
def stored(request, data):
    return data / "stored" / request.param


def test_a_ledger(stored):
    rows, ranking = pl.read_csv(stored / "ledger.csv"), railbird.rank_bettors(stored / "ledger.csv")
    settled = rows.filter(pl.col("result").is_in(["won", "lost"]))
    expected = len(settled), (rows["result"] == "won").sum(), settled["stake"].sum(), rows["profit"].sum()
    assert ranking.table.select("bets", "wins", "staked", "profit").row(0) == pytest.approx(expected)
    assert not ranking.skipped


def test_predictions(stored, examples):
    rows = pl.read_csv(stored / "predictions.csv")
    replayed = railbird.backtest(examples / "results.csv.gz", forecasts=stored / "predictions.csv")
    assert replayed.predictions["p_win"].to_numpy() == pytest.approx(rows["p_win"].to_numpy())
    assert not replayed.skipped


def test_a_card(stored):
    rows, slate = pl.read_csv(stored / "card.csv"), railbird.size_slate(stored / "card.csv", 1000)
    assert slate.table["probability"].to_numpy() == pytest.approx(rows["p_win"].to_numpy())
    assert slate.summary["proposed"]["outlay"] == pytest.approx(
        rows["stake"].sum() + rows["place_stake"].sum()
    )
    assert not slate.skipped
