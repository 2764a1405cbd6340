"""Places people and items in one space, from who has what and who is linked to whom.

Hu, Koren and Volinsky 2008, "Collaborative Filtering for Implicit Feedback Datasets". A link counts as having an
item that stands for the other person, which gives a place to those who have no items.
"""

import numpy as np
from scipy import sparse

from scoring.methods.items.blocks import Rows, in_blocks

DIMENSIONS = 64
CONFIDENCE, PENALTY = 40, 200
ROUNDS, ROUNDS_FROM_EARLIER, GRADIENT_STEPS = 4, 2, 2
ROWS_AT_ONCE = 2048


def embed(
    has: sparse.csr_array,
    links: sparse.csr_array,
    earlier: np.ndarray | None,
    threads: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The people's vectors and the items'. `earlier` are the people's from a fit to much the same data."""
    n_users, n_items = has.shape
    linked = links.astype(bool) + sparse.eye_array(n_users, dtype=bool, format="csr")
    everything = sparse.hstack([has, linked] if links.nnz else [has], format="csr")
    by_user, by_item = Rows.of(everything, bool), Rows.of(everything.T.tocsr(), bool)
    users = 0.03 * random.standard_normal((n_users, DIMENSIONS), np.float32) if earlier is None else earlier
    items = np.zeros((everything.shape[1], DIMENSIONS), np.float32)
    for _ in range(ROUNDS if earlier is None else ROUNDS_FROM_EARLIER):
        items, users = _solve(by_item, items, users, threads)
        users, items = _solve(by_user, users, items, threads)
    return users, items[:n_items].copy()


def _solve(has: Rows, own: np.ndarray, other: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Both sides, turned to the other's principal axes, which spares every row a product with the Gram matrix."""
    from scoring.methods.items.kernels.least_squares import solve_rows

    squares, axes = np.linalg.eigh(other.T @ other)
    own, other = own @ axes, other @ axes
    state = has, own, other, squares + PENALTY, float(CONFIDENCE), GRADIENT_STEPS
    return in_blocks(solve_rows, np.arange(len(own)), *state, threads=threads, block=ROWS_AT_ONCE)[0], other
