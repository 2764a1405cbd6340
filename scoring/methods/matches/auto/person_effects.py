"""How readily each person says yes, and how readily others say yes to them."""

import numpy as np
from scipy import linalg
from scipy.special import expit, logit

from scoring.methods.matches.auto.traits import Traits

PERSON_VARIANCE = 1.5
TRAIT_VARIANCE = 0.11**2
TRAIT_VARIANCE_WEIGHT = 20  # as much as this many well-measured effects
CATEGORY_SCALE, BEND_SCALE = 1.1, 0.15  # against a number's straight line
MOST_PEOPLE = 20_000
SWEEPS = 6


def person_effects(traits: Traits, decider: np.ndarray, other: np.ndarray, said_yes: np.ndarray) -> np.ndarray:
    """Rows of openness and appeal in `logit P(yes) = openness[decider] + appeal[other]`, then what profiles alone say.

    Each effect has a normal prior around a linear function of the profile, so someone with no history gets that.
    """
    n = traits.shares.shape[0]
    overall = logit((said_yes.sum() + 1) / (len(said_yes) + 2))
    effects, expected = np.zeros((2, n)), np.zeros((2, n))
    for sweep in range(SWEEPS):
        for side, people in enumerate((decider, other)):
            chances = expit(overall + effects[0, decider] + effects[1, other])
            slope, curve = np.bincount(people, said_yes - chances, n), np.bincount(people, chances * (1 - chances), n)
            evidence = slope + curve * effects[side]
            if sweep == SWEEPS // 2:
                expected[side] = from_profiles(traits, evidence, curve)
            effects[side] = (evidence + expected[side] / PERSON_VARIANCE) / (curve + 1 / PERSON_VARIANCE)
    effects[0] += overall
    return np.vstack([effects, expected])


def from_profiles(traits: Traits, evidence: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """What each profile predicts of an effect that was measured as `evidence / precision`.

    A weighted ridge regression, in which each attribute's prior variance is learnt too (MacKay's updates).
    """
    if not len(traits):
        return np.zeros(len(evidence))
    weighted_targets, weights = np.array([evidence, precision]) / (1 + PERSON_VARIANCE * precision)
    seen = np.flatnonzero(weights)
    seen = seen[:: len(seen) // MOST_PEOPLE + 1]
    mean_shares = traits.shares.sum(axis=0)
    bases = [_basis(traits.levels[block], mean_shares[block]) for block in traits.blocks]
    basis, owners = linalg.block_diag(*bases), np.repeat(np.arange(len(bases)), [b.shape[1] for b in bases])
    shares = traits.shares[seen].toarray()
    gram = basis.T @ ((shares.T * weights[seen].astype(np.float32)) @ shares) @ basis
    moments = basis.T @ (weighted_targets[seen] @ shares)
    variances = np.full(len(bases), TRAIT_VARIANCE)
    for _ in range(3):
        covariance = np.linalg.inv(gram + np.diag(1 / variances[owners]))
        coefficients = covariance @ moments
        measured = np.bincount(owners, 1 - covariance.diagonal() / variances[owners])
        squares = np.bincount(owners, coefficients**2)
        variances = (squares + TRAIT_VARIANCE_WEIGHT * TRAIT_VARIANCE) / (measured + TRAIT_VARIANCE_WEIGHT)
    return traits.shares @ (basis @ coefficients)


def _basis(levels: np.ndarray, holders: np.ndarray) -> np.ndarray:
    """An attribute's traits by its coefficients, centred so that a missing value counts as an average one."""
    is_category = np.isnan(levels).any()
    basis = CATEGORY_SCALE * np.eye(len(levels)) if is_category else np.column_stack([levels, BEND_SCALE * levels**2])
    return basis - holders @ basis / holders.sum()
