import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from scoring.methods.ties import network


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([1, 7, 64, 1 << 20]), st.integers(0, 60))
def test_row_products_equal_dense_ones_however_they_are_cut_into_blocks(seed, block, pairs):
    random = np.random.default_rng(seed)
    dense = random.random((9, 13)) * (random.random((9, 13)) < random.random((9, 1)) ** 2)
    first, second = random.integers(9, size=(2, pairs))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(network, "DENSE_CELLS", block)
        patch.setattr(network, "LONG_ROW", 2)
        found = network.row_products(sparse.csr_array(dense), first, second)
    assert found == pytest.approx((dense[first] * dense[second]).sum(axis=1))
