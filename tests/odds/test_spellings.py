import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railbird.odds.spellings import as_american, as_fraction, from_fraction, from_number

prices = st.floats(1.0001, 1e6)


@given(odds=prices)
def test_a_fraction_reads_back(odds):
    read = pl.select(from_fraction(pl.lit(as_fraction(odds)))).item()
    assert read - 1 == pytest.approx(odds - 1, rel=1.01e-3)


@given(odds=prices)
def test_a_moneyline_reads_back(odds):
    read = pl.select(from_number(pl.lit(float(as_american(odds))), "american")).item()
    assert read - 1 == pytest.approx(odds - 1, rel=5.1e-3)
