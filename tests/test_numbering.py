import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from railbird.numerics.numbering import Numbering


@given(st.lists(st.tuples(st.integers(0, 90_000), st.integers(1, 100_000)), max_size=3), st.booleans())
def test_hashes_are_numbered_as_a_dictionary_would(batches, crowded):
    numbering, expected, rng = Numbering(), {}, np.random.default_rng(0)
    for rows, kinds in batches:
        # Crowded hashes begin their search in few of the slots.
        hashes = rng.integers(0, kinds, rows).astype(np.uint64) * np.uint64(
            8 if crowded else 2**40 + 15_485_863
        )
        known = len(expected)
        numbers, new = numbering.add(hashes)
        assert numbers.tolist() == [expected.setdefault(each, len(expected)) for each in hashes.tolist()]
        assert hashes[new].tolist() == list(expected)[known:]
