"""Linear summaries of who has what."""

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import with_values

OVERSAMPLING = 8


def scaled(matrix: sparse.csr_array, rows: np.ndarray | float = 1, columns: np.ndarray | float = 1) -> sparse.csr_array:
    """Each entry times its row's and its column's factor."""
    by_row, by_column = (
        np.broadcast_to(np.float32(f), size) for f, size in zip((rows, columns), matrix.shape, strict=True)
    )
    values = matrix.data * np.repeat(by_row, np.diff(matrix.indptr)) * by_column[matrix.indices]
    return with_values(matrix, values.astype(np.float32, copy=False))


def sizes(matrix: sparse.csr_array) -> np.ndarray:
    """The number of entries in each row."""
    return np.diff(matrix.indptr).astype(np.float32)


def brevity(has: sparse.csr_array) -> np.ndarray:
    """A weight per person that falls with their items: someone who has everything says little about any two."""
    return (sizes(has) + 10) ** -0.5


def reserve(links: sparse.csr_array) -> np.ndarray:
    """A weight per person that falls with their links: a link to someone who is linked to everyone says little."""
    return (sizes(links) + 3) ** -0.5


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def leading_vectors(matrix: sparse.csr_array, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The right singular vectors, as columns, and their values. Both are 0 beyond the matrix's rank.

    Randomised subspace iteration (Halko, Martinsson and Tropp 2011), orthogonalised through the small Gram matrix.
    """
    vectors = random.standard_normal((matrix.shape[1], count + OVERSAMPLING), np.float32)
    for _ in range(3):
        vectors = matrix.T @ (matrix @ vectors)
        lengths, axes = _principal_axes(vectors)
        vectors = vectors @ (axes * np.where(lengths > 1e-3 * lengths[0], 1 / (lengths + 1e-12), 0))
    values, axes = _principal_axes(matrix @ vectors)
    return vectors @ axes[:, :count], values[:count]


def _principal_axes(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares, axes = np.linalg.eigh(vectors.T @ vectors)
    return np.sqrt(np.maximum(squares[::-1], 0)), axes[:, ::-1]


def ease(matrix: sparse.csr_array) -> np.ndarray:
    """The weights by which the other columns predict each column: B = -P / diag(P), P = (X'X + penalty I)^-1.

    Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data".
    """
    gram = (matrix.T @ matrix).toarray()
    # The columns are in order of popularity, and the penalty that suits grows with that of the first.
    penalty = 5 + gram.diagonal()[:100].sum() / 100
    precision = np.linalg.inv(gram + penalty * np.eye(len(gram), dtype=np.float32))
    weights = np.ascontiguousarray(-precision / precision.diagonal())
    np.fill_diagonal(weights, 0)
    return weights
