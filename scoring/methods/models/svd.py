"""The truncated singular value decomposition, `matrix ≈ U S V'`, by SciPy's ARPACK."""

import numpy as np
from scipy import sparse

TOLERANCE = 0.1  # loose, since the vectors only feed a regression. Convention
NEGLIGIBLE = 1e-3  # a singular value below this share of the largest is rounding error. Convention


def left_singular_vectors(matrix: sparse.csr_array, count: int, random: np.random.Generator) -> np.ndarray:
    """U, with `count` columns. Those beyond the matrix's rank are 0.

    >>> abs(left_singular_vectors(sparse.csr_array([[3.0, 0], [4, 0]]), 2, np.random.default_rng(0))).round(2)
    array([[0.6, 0. ],
           [0.8, 0. ]], dtype=float32)
    """
    from scipy.sparse.linalg import svds

    found = np.zeros((matrix.shape[0], count), np.float32)
    if not matrix.nnz:
        return found
    if min(matrix.shape) > 2 * count:
        vectors, values, _ = svds(matrix, count, tol=TOLERANCE, return_singular_vectors="u", rng=random)
    else:  # ARPACK needs room beyond the vectors that it looks for
        vectors, values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    largest = np.argsort(-values)[:count]
    largest = largest[values[largest] > NEGLIGIBLE * values.max()]
    found[:, : len(largest)] = vectors[:, largest]
    # An empty row has no direction, and rounding error must not give it one.
    found[np.diff(matrix.indptr) == 0] = 0
    return found
