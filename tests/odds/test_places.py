from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from railbird.odds.finishing import BENTER, HARVILLE, place_chances, place_strengths, usual_law

fields = st.lists(st.floats(1e-6, 1), min_size=1, max_size=6).map(lambda w: np.array(w) / sum(w))


def one_race(win, places, law=BENTER):
    return place_chances(np.array(win), np.zeros(len(win), int), places, law)


def by_listing_every_order(win, places, law):
    chances = np.zeros(len(win))
    for order in permutations(range(len(win)), min(places, len(win))):
        chance = 1.0
        for place, runner in enumerate(order):
            weight = (win, *place_strengths(win, len(win), law))[min(place, 2)]
            chance *= weight[runner] / np.delete(weight, order[:place]).sum()
        chances[list(order)] += chance
    return chances


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        (HARVILLE, [0.891775, 0.773935, 0.698269, 0.415015, 0.221007]),
        (BENTER, [0.848475, 0.735038, 0.670982, 0.456713, 0.288793]),
    ],
)
def test_worked_example(law, expected):
    assert one_race([0.4, 0.25, 0.2, 0.1, 0.05], 3, law=law) == pytest.approx(expected, abs=1e-6)


@given(win=fields, places=st.integers(1, 6), law=st.sampled_from([HARVILLE, BENTER, usual_law()]))
def test_agrees_with_listing_every_order(win, places, law):
    expected = by_listing_every_order(win, places, law)
    assert one_race(win, places, law=law) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("places", [5, 10, 40])
def test_a_golf_field_fills_exactly_its_places(places):
    win = np.random.default_rng(1).dirichlet(np.ones(156))
    assert one_race(win, places).sum() == pytest.approx(places, abs=1e-7)


def test_runners_with_no_chance_share_the_places_that_are_left():
    assert one_race([1.0, 0, 0, 0, 0], 3) == pytest.approx([1, 0.5, 0.5, 0.5, 0.5])


def test_shuffled_races_of_different_sizes_keep_their_rows():
    rng = np.random.default_rng(2)
    sizes, paid = [4, 9, 9, 16, 2], [1, 3, 3, 4, 2]
    wins = [rng.dirichlet(np.ones(size)) for size in sizes]
    expected = np.concatenate([one_race(win, places) for win, places in zip(wins, paid, strict=True)])
    order = rng.permutation(sum(sizes))
    race = np.repeat(np.arange(5), sizes)[order]
    assert place_chances(np.concatenate(wins)[order], race, np.array(paid)[race], BENTER) == pytest.approx(
        expected[order]
    )
