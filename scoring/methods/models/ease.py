"""EASE: a ridge regression of each item on all the others, in closed form.

    P = (X'X + regularisation * I)^-1,    B = -P / diag(P) with a zero diagonal,    scores = history @ B

Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data".
"""

import numpy as np
from scipy import sparse

# The regularisation that suits grows with the data. It is this least value, plus the mean of the first so many entries
# on the diagonal of X'X, with 0 for any that a small catalogue lacks. Tuned
LEAST_REGULARISATION, TOP_ITEMS = 5, 100


def ease(interactions: sparse.csr_array) -> np.ndarray:
    """B, from people by items with the most popular items first. It is dense, so give it few items."""
    gram = (interactions.T @ interactions).toarray()
    regularisation = LEAST_REGULARISATION + gram.diagonal()[:TOP_ITEMS].sum() / TOP_ITEMS
    precision = np.linalg.inv(gram + regularisation * np.eye(len(gram), dtype=np.float32))
    weights = np.ascontiguousarray(-precision / precision.diagonal())
    np.fill_diagonal(weights, 0)
    return weights
