"""How readily each person says yes (openness), and how readily others say yes to them (appeal).

    logit P(yes) = openness[decider] + appeal[other],    each effect ~ Normal(linear function of the profile, variance)

These are the actor and partner effects of the social relations model (Kenny and La Voie 1984), as random effects. So
someone with no history gets what their profile predicts.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import expit, logit

from scoring.methods.matches.auto.traits import Traits

PERSON_VARIANCE = 1.5  # of an effect, around what the profile predicts. Tuned
SWEEPS = 6  # Newton steps for each side. The profiles are fitted once, halfway. Tuned
# The prior variance of an attribute's coefficients starts here, and is held there as by so many measured ones. Tuned
TRAIT_VARIANCE, TRAIT_VARIANCE_WEIGHT = 0.11**2, 20
VARIANCE_UPDATES = 3  # Convention
# The prior deviation of a category's value, and of a number's square, against that of the number itself. Tuned
CATEGORY_SCALE, SQUARE_SCALE = 1.1, 0.15
MOST_PEOPLE = 20_000  # in the regression on profiles. Bound


class PersonEffects(NamedTuple):
    """Each ends with a stranger."""

    openness: np.ndarray  # with the overall rate in it
    appeal: np.ndarray
    openness_from_profile: np.ndarray
    appeal_from_profile: np.ndarray


def person_effects(traits: Traits, decider: np.ndarray, other: np.ndarray, said_yes: np.ndarray) -> PersonEffects:
    n_people = traits.shares.shape[0]
    overall = logit((said_yes.sum() + 1) / (len(said_yes) + 2))
    openness, appeal, openness_prior, appeal_prior = np.zeros((4, n_people))
    for sweep in range(SWEEPS):
        for people, effect, prior in ((decider, openness, openness_prior), (other, appeal, appeal_prior)):
            chances = expit(overall + openness[decider] + appeal[other])
            gradient = np.bincount(people, said_yes - chances, n_people)
            precision = np.bincount(people, chances * (1 - chances), n_people)
            evidence = gradient + precision * effect
            if sweep == SWEEPS // 2:
                prior[:] = from_profiles(traits, evidence, precision)
            effect[:] = (evidence + prior / PERSON_VARIANCE) / (precision + 1 / PERSON_VARIANCE)
    return PersonEffects(openness + overall, appeal, openness_prior, appeal_prior)


def from_profiles(traits: Traits, evidence: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """What each profile predicts of an effect that was measured as `evidence / precision`.

    A weighted ridge regression, in which each attribute's prior variance is learnt too, by the updates of MacKay 1992,
    "Bayesian Interpolation".
    """
    if not len(traits):
        return np.zeros(len(evidence))
    # However well a person is measured, they still differ from their profile by `PERSON_VARIANCE`.
    weighted_targets, weights = np.array([evidence, precision]) / (1 + PERSON_VARIANCE * precision)
    seen = np.flatnonzero(weights)
    seen = seen[:: len(seen) // MOST_PEOPLE + 1]

    holders = traits.shares.sum(axis=0)
    bases = [_basis(traits.levels[block], holders[block]) for block in traits.blocks]
    basis = linalg.block_diag(*bases)
    attribute_of = np.repeat(np.arange(len(bases)), [one.shape[1] for one in bases])
    shares = traits.shares[seen].toarray()
    gram = basis.T @ ((shares.T * weights[seen].astype(np.float32)) @ shares) @ basis
    moments = basis.T @ (weighted_targets[seen] @ shares)

    variances = np.full(len(bases), TRAIT_VARIANCE)
    for _ in range(VARIANCE_UPDATES):
        covariance = np.linalg.inv(gram + np.diag(1 / variances[attribute_of]))
        coefficients = covariance @ moments
        well_measured = np.bincount(attribute_of, 1 - covariance.diagonal() / variances[attribute_of])
        squares = np.bincount(attribute_of, coefficients**2)
        variances = (squares + TRAIT_VARIANCE_WEIGHT * TRAIT_VARIANCE) / (well_measured + TRAIT_VARIANCE_WEIGHT)
    return traits.shares @ (basis @ coefficients)


def _basis(levels: np.ndarray, holders: np.ndarray) -> np.ndarray:
    """An attribute's traits by its coefficients, centred so that a missing value counts as an average one."""
    if np.isnan(levels).any():
        basis = CATEGORY_SCALE * np.eye(len(levels))
    else:
        basis = np.column_stack([levels, SQUARE_SCALE * levels**2])
    return basis - holders @ basis / holders.sum()
