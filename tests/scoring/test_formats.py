import tempfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from scoring.methods import storage
from scoring.methods.fit import Keys
from scoring.methods.lists import Lists
from scoring.runs.packing import Unpacker, pack


def saved_and_loaded(value):
    with tempfile.TemporaryFile() as file:
        storage.save(value, file)
        return storage.load(file)


@given(st.lists(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)), max_size=3))
def test_arrays_are_stored_exactly(given_arrays):
    for loaded, original in zip(saved_and_loaded(given_arrays), given_arrays, strict=True):
        np.testing.assert_array_equal(loaded, original, strict=True)


def test_nested_values_are_stored():
    pieces = [pd.DataFrame({"id": ["007"]}), pd.DataFrame({"id": ["张三"]})]
    frame, matrix = pd.concat(pieces, ignore_index=True), sparse.csr_array(np.eye(3))
    loaded = saved_and_loaded({"frame": frame, 4: (matrix, None, np.float32(0.5)), "keys": Keys(np.array([3]))})
    pd.testing.assert_frame_equal(loaded["frame"], frame)
    assert (loaded[4][0].toarray() == np.eye(3)).all()
    assert loaded[4][1:] == (None, 0.5)
    assert loaded["keys"].keys([0]).tolist() == [3]


def test_an_array_of_objects_is_refused_not_pickled():
    with pytest.raises(TypeError):
        saved_and_loaded(np.array([object()]))


@given(st.lists(st.integers(1, 500), unique=True), st.lists(st.integers(0, 600)))
def test_keys_translate_both_ways_and_unknown_ones_are_strangers(stored, asked):
    keys = Keys(np.array(stored, np.int32))
    positions = keys.positions(asked)
    assert positions.tolist() == [stored.index(key) if key in stored else -1 for key in asked]
    assert keys.keys(positions).tolist() == [key if key in stored else 0 for key in asked]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(1, 99), st.floats(allow_nan=False), st.booleans())))
def test_packed_lists_unpack_to_the_same_entries(rows):
    rows.sort(key=lambda row: row[0])
    owners, candidates, scores, flags = (np.array([row[i] for row in rows], t) for i, t in enumerate("iid?"))
    pair = np.stack([candidates, owners], axis=1)
    layout, packed = pack(owners, {"candidate": candidates, "score": scores, "flag": flags, "pair": pair})
    unpacked = [(owner, entry) for owner, content in packed.items() for entry in Unpacker(layout).entries(content)]
    assert [(owner, e.candidate, e.score, e.evidence["flag"]) for owner, e in unpacked] == rows
    assert all(entry.evidence["pair"] == (entry.candidate, owner) for owner, entry in unpacked)
    bare = [entry for content in packed.values() for entry in Unpacker(layout).bare_entries(content)]
    assert [(e.candidate, e.score, e.evidence) for e in bare] == [(row[1], row[2], {}) for row in rows]


def test_the_best_entries_order_equal_scores_by_id():
    best = Lists(np.array([1, 0, 0, 0]), np.array([5, 9, 2, 4]), np.array([1.0, 3.0, 3.0, 1.0])).best(2)
    assert list(zip(best.user, best.candidate, strict=True)) == [(0, 2), (0, 9), (1, 5)]
