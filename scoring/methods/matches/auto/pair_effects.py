"""Which traits go well together: one table over all traits, holding only what stands out from noise."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.traits import Traits, centred

ROUNDS = 3
PEOPLE_PER_BLOCK = 10_000
CELL_VARIANCE = 1.0
LIKENESS_THRESHOLD = 3  # in squared standard errors


def pair_effects(
    traits: Traits, decider: np.ndarray, other: np.ndarray, said_yes: np.ndarray, logits: np.ndarray
) -> np.ndarray:
    """The table `T` in `logit P(yes) = logits + shares[decider] @ T @ shares[other]`.

    Each round takes a Newton step per cell, shrinks it by how far it stands out, and searches along the sum.
    """
    table = np.zeros((len(traits), len(traits)))
    if not table.size or not len(said_yes):
        return table
    chances = expit(logits)
    curves = _sums(traits.shares.power(2), decider, other, chances * (1 - chances))
    for _ in range(ROUNDS):
        step = _shrunk_step(traits, _sums(traits.shares, decider, other, said_yes - chances), curves)
        change = traits.pair_values(step, decider, other)
        # The overall rate is the callers' business, and would only hold the search back.
        change -= change.mean()
        size = np.clip(ratio(change @ (said_yes - chances), change**2 @ (chances * (1 - chances))), 0, 1.5)
        table += size * step
        logits = logits + size * change
        chances = expit(logits)
    return table


def _sums(shares: sparse.csr_array, decider: np.ndarray, other: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each two traits, the sum of `values` over the pairs who hold them."""
    n = shares.shape[0]
    pairs = sparse.csr_array((values.astype(np.float32), (decider, other)), shape=(n, n))
    blocks = (slice(start, start + PEOPLE_PER_BLOCK) for start in range(0, n, PEOPLE_PER_BLOCK))
    return np.sum([shares[block].T @ (pairs[block] @ shares).toarray() for block in blocks], axis=0, dtype=float)


def _shrunk_step(traits: Traits, slopes: np.ndarray, curves: np.ndarray) -> np.ndarray:
    step = np.zeros_like(slopes)
    for block in traits.blocks:
        step[block, block] = _likeness_step(traits.likeness(block), slopes[block, block], curves[block, block])
    slopes = slopes - curves * step
    surprise = ratio(slopes**2, curves + 1 / CELL_VARIANCE)  # about 1 on average where there is no effect

    def by_block(cells: np.ndarray) -> np.ndarray:
        starts = [block.start for block in traits.blocks]
        sums = np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)
        return sums[np.ix_(traits.owners, traits.owners)]

    # Two attributes may be related throughout, which shows in their cells together, or in one cell alone.
    is_within = traits.owners[:, None] == traits.owners
    cells = by_block(curves / (curves + 1 / CELL_VARIANCE))
    excess = by_block(surprise) - cells - np.where(is_within, 2, 4) * np.sqrt(2 * cells)
    variance = ratio(excess.clip(min=0), by_block(curves))
    together = curves * variance / (1 + curves * variance)
    rivals = np.where(is_within, is_within.sum(), is_within.size)
    alone = 1 - 2 * np.log(rivals + 10) / np.maximum(surprise, 1)
    return step + np.maximum(together, alone) * slopes / (curves + 1 / CELL_VARIANCE)


def _likeness_step(likeness: np.ndarray, slopes: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """One effect for a whole attribute: of having the same value, or of numbers being close."""
    likeness = centred(likeness, curves)
    slope, curve = (likeness * slopes).sum(), (likeness**2 * curves).sum() + 1 / CELL_VARIANCE
    return likeness * slope / curve * (1 - LIKENESS_THRESHOLD / max(slope**2 / curve, LIKENESS_THRESHOLD))
