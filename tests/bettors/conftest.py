import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from railbird.bettors.records import add_up
from railbird.numerics.arrays import one_blas_thread


@pytest.fixture(autouse=True)
def blas_held():
    with one_blas_thread:
        yield


@pytest.fixture(scope="session")
def simulate():
    """Simulated bets: so many for each bettor, whose true insights are given."""

    def bets(counts, insights, seed=0):
        rng = np.random.default_rng(seed)
        bettor = np.repeat(np.arange(len(insights)), counts)
        odds = 1 + np.round(rng.lognormal(0.4, 0.8, len(bettor)), 2).clip(0.01)
        won = rng.random(len(bettor)) < expit(np.asarray(insights)[bettor] - np.log(odds - 1))
        return pl.DataFrame({"bettor": bettor, "odds": odds, "won": won})

    return bets


@pytest.fixture(scope="session")
def records_of():
    """The records of a table of bets that are `won` or not, or counted as `bets` and `wins`."""

    def records(bets):
        bets = pl.DataFrame(bets)
        if "won" in bets.columns:
            bets = bets.with_columns(bets=1.0, wins=pl.col("won").cast(pl.UInt8))
        return add_up(bets, bets["bettor"].max() + 1)[0]

    return records
