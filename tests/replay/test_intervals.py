import numpy as np
import polars as pl
import pytest
from scipy import stats

from railbird.replay.intervals import ratio, return_on_stakes


def test_one_row_a_day_gives_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    got = ratio(pl.DataFrame({"date": range(12), "x": values}), pl.col("x"), pl.lit(1.0))
    assert (got.low, got.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_repeating_a_days_rows_adds_no_evidence():
    rows = pl.DataFrame({"date": range(12), "x": np.random.default_rng(0).normal(size=12)})
    once, often = (ratio(pl.concat([rows] * n), pl.col("x"), pl.lit(1.0)) for n in (1, 9))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_twenty_losing_longshots_do_not_prove_a_loss():
    got = return_on_stakes(pl.DataFrame({"date": range(20), "odds": 30.0, "stake": 1.0, "profit": -1.0}))
    assert got.value == got.low == -1
    assert got.high > 0


def test_intervals_cover_the_true_return_when_a_days_bets_share_their_luck():
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        won = rng.random((60, 8)) < rng.choice([0.1, 0.45], (60, 1))
        bets = pl.DataFrame(
            {"date": np.repeat(range(60), 8), "odds": 4.0, "stake": 1.0, "profit": 4.0 * won.ravel() - 1}
        )
        got = return_on_stakes(bets)
        covered.append(got.low <= 0.1 <= got.high)
    assert 0.9 <= np.mean(covered) <= 0.99
