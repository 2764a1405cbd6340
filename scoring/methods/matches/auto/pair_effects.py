"""Which traits go well together: the table `T` in `logit P(yes) = offset + traits[decider] @ T @ traits[other]`.

The table has far more cells than the data can fill, so each step keeps only what stands out from noise. Three kinds of
effect are looked for: likeness within one attribute, a relation between two attributes throughout, and one cell alone.
Each is shrunk by the non-negative garrote of Breiman 1995, `1 - threshold / z^2`, or by empirical Bayes.
"""

import numpy as np
from scipy import sparse
from scipy.special import expit

from scoring.methods.arithmetic import ratio
from scoring.methods.matches.auto.traits import Traits, centred

ROUNDS = 3  # of a Newton step per cell, shrunk, and then a line search along their sum. Tuned
LONGEST_STEP = 1.5  # of that search, in Newton steps. Convention
CELL_PRECISION = 1.0  # of a cell's normal prior. Convention
LIKENESS_THRESHOLD = 3  # z^2 that an attribute's likeness must pass. Tuned
# Standard errors by which a block of cells must pass chance: within one attribute, and between two. Tuned
WITHIN_MARGIN, BETWEEN_MARGIN = 2, 4
EXTRA_TESTS = 10  # added to the number of cells, so that a tiny table has a threshold too. Convention
PEOPLE_AT_ONCE = 10_000  # Bound


def pair_effects(
    traits: Traits, decider: np.ndarray, other: np.ndarray, said_yes: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    table = np.zeros((len(traits), len(traits)))
    if not table.size or not len(said_yes):
        return table
    logits, chances = offset, expit(offset)
    curvatures = _sums(traits.shares.power(2), decider, other, chances * (1 - chances))
    for _ in range(ROUNDS):
        errors = said_yes - chances
        step = _shrunk_step(traits, _sums(traits.shares, decider, other, errors), curvatures)
        change = traits.pair_values(step, decider, other)
        # The overall rate is the callers' business, and would only hold the search back.
        change -= change.mean()
        length = np.clip(ratio(change @ errors, change**2 @ (chances * (1 - chances))), 0, LONGEST_STEP)
        table += length * step
        logits = logits + length * change
        chances = expit(logits)
    return table


def _sums(shares: sparse.csr_array, decider: np.ndarray, other: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each two traits, the sum of `values` over the pairs who hold them."""
    n_people = shares.shape[0]
    pairs = sparse.csr_array((values.astype(np.float32), (decider, other)), shape=(n_people, n_people))
    blocks = (slice(start, start + PEOPLE_AT_ONCE) for start in range(0, n_people, PEOPLE_AT_ONCE))
    return np.sum([shares[block].T @ (pairs[block] @ shares).toarray() for block in blocks], axis=0, dtype=float)


def _shrunk_step(traits: Traits, gradients: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
    step = np.zeros_like(gradients)
    for block in traits.blocks:
        step[block, block] = _likeness_step(traits.likeness(block), gradients[block, block], curvatures[block, block])
    gradients = gradients - curvatures * step
    precisions = curvatures + CELL_PRECISION
    z_squared = ratio(gradients**2, precisions)  # about 1 on average where there is no effect
    kept = np.maximum(_kept_with_its_block(traits, z_squared, curvatures), _kept_alone(traits, z_squared))
    return step + kept * gradients / precisions


def _likeness_step(likeness: np.ndarray, gradients: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
    """One effect for a whole attribute: of having the same value, or of numbers being close."""
    likeness = centred(likeness, curvatures)
    gradient = (likeness * gradients).sum()
    precision = (likeness**2 * curvatures).sum() + CELL_PRECISION
    kept = 1 - LIKENESS_THRESHOLD / max(gradient**2 / precision, LIKENESS_THRESHOLD)
    return likeness * gradient / precision * kept


def _kept_with_its_block(traits: Traits, z_squared: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
    """Per cell, the share of its step that is kept if the cells of its two attributes pass chance together."""
    starts = [block.start for block in traits.blocks]

    def block_sums(cells: np.ndarray) -> np.ndarray:
        sums = np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)
        return sums[np.ix_(traits.attribute_of, traits.attribute_of)]

    # By chance the sum of z^2 is chi-squared: its mean is the degrees of freedom, and its variance twice those.
    freedom = block_sums(curvatures / (curvatures + CELL_PRECISION))
    margin = np.where(traits.attribute_of[:, None] == traits.attribute_of, WITHIN_MARGIN, BETWEEN_MARGIN)
    excess = block_sums(z_squared) - freedom - margin * np.sqrt(2 * freedom)
    effect_variance = ratio(excess.clip(min=0), block_sums(curvatures))
    return curvatures * effect_variance / (1 + curvatures * effect_variance)


def _kept_alone(traits: Traits, z_squared: np.ndarray) -> np.ndarray:
    """The same for a cell by itself, or a negative number.

    The largest of n chance values of z^2 is about 2 log n: the universal threshold of Donoho and Johnstone 1994, "Ideal
    Spatial Adaptation by Wavelet Shrinkage". A cell within one attribute is tested only against others such.
    """
    is_within = traits.attribute_of[:, None] == traits.attribute_of
    tests = np.where(is_within, is_within.sum(), is_within.size)
    return 1 - 2 * np.log(tests + EXTRA_TESTS) / np.maximum(z_squared, 1)
