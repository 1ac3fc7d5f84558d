import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railbird.odds.margins import remove_margin
from railbird.options.commands import MarginMethod

methods = pytest.mark.parametrize("method", MarginMethod)
books = st.lists(st.floats(1.0001, 1e6) | st.floats(1.01, 30), min_size=2, max_size=20).map(np.array)


def fair(odds, **options):
    return remove_margin(np.array(odds, float), np.zeros(len(odds), int), **options)


# From the documentation of the R package `implied`, whose Shin row is good to 2e-5.
@pytest.mark.parametrize(
    ("method", "expected", "tolerance"),
    [
        (MarginMethod.PROPORTIONAL, [0.2331556, 0.2646631, 0.5021813], 1e-7),
        (MarginMethod.ADDITIVE, [0.2310332, 0.2632083, 0.5057585], 1e-7),
        (MarginMethod.ODDS_RATIO, [0.2320045, 0.2636413, 0.5043542], 1e-6),
        (MarginMethod.POWER, [0.2311414, 0.2630644, 0.5057941], 1e-6),
        (MarginMethod.SHIN, [0.2315811, 0.2635808, 0.5048382], 2e-5),
    ],
)
def test_matches_r_implied(method, expected, tolerance):
    assert fair([4.2, 3.7, 1.95], method=method) == pytest.approx(expected, abs=tolerance)


@methods
def test_a_book_under_100_percent_is_scaled_up(method):
    chances = fair([2.1, 3.6, 4.4], method=method)
    assert chances.sum() == pytest.approx(1)
    assert (chances > 1 / np.array([2.1, 3.6, 4.4])).all()


@methods
def test_six_equal_runners_share_three_places(method):
    assert fair([1.8] * 6, method=method, winners=3) == pytest.approx([0.5] * 6)


@methods
def test_a_fair_book_is_left_alone(method):
    assert fair([2, 4, 4], method=method) == pytest.approx([0.5, 0.25, 0.25])


@methods
def test_a_tote_price_of_one_is_no_certainty(method):
    assert 0.7 < fair([1.0, 8, 12, 30], method=method)[0] < 0.95


def test_additive_removal_stops_a_longshot_at_zero():
    assert fair([1.5, 2, 1000], method=MarginMethod.ADDITIVE) == pytest.approx([7 / 12, 5 / 12, 0])


@methods
@given(odds=books, winners=st.integers(1, 4))
def test_chances_are_ordered_bounded_and_sum_to_the_winners(method, odds, winners):
    chances = fair(np.sort(odds), method=method, winners=winners)
    assert chances.sum() == pytest.approx(min(winners, len(odds)))
    assert ((chances >= 0) & (chances <= 1)).all()
    assert (np.diff(chances) <= 1e-12).all()


@methods
@given(one=books, other=books)
def test_markets_do_not_affect_each_other(method, one, other):
    market = np.repeat([0, 2], [len(one), len(other)])
    order = np.random.default_rng(0).permutation(len(market))
    together = remove_margin(np.r_[one, other][order], market[order], method=method)
    apart = np.r_[fair(one, method=method), fair(other, method=method)]
    assert together == pytest.approx(apart[order], abs=1e-10)
