"""A logistic correction to each field's log-odds, learned from labels as far as cross-validation bears it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logit

from scoring.methods.arithmetic import ratio
from scoring.methods.base import Context
from scoring.methods.models.logistic import fit_logistic, log_loss, predict_logits

Features = Sequence[Any]  # dense or sparse matrices, each with a row per document

FOLDS = 5  # Convention
PRIOR_DEVIATIONS = (1.0, 2.0, 4.0)  # prior standard deviations of a weight, to choose from. Convention
# By how many standard errors a correction must beat the uncorrected odds, on labels that it did not see. Convention
MARGIN = 1.0
FEWEST = 3  # a field needs this many labels on each side. Convention
TOLERANCE = 1e-5  # of each search, of which there are sixteen. Convention


@dataclass(frozen=True)
class Correction:
    weights: np.ndarray  # the features' columns by fields

    def __call__(self, features: Features) -> np.ndarray:
        return predict_logits(features, self.weights)

    @classmethod
    def fit(cls, features: Features, odds: np.ndarray, targets: np.ndarray, deviation: float) -> Self:
        """A target of NaN is no label."""
        return cls(fit_logistic(features, targets, deviation, offset=odds, tolerance=TOLERANCE))


def learn(features: Features, odds: np.ndarray, targets: np.ndarray, context: Context) -> tuple[Correction, np.ndarray]:
    """The correction, and for which fields it is kept. Its weights are 0 for the others.

    It is kept if it clearly helps over all, and then for the fields that it helps. There it must also beat the field's
    base rate: labels that nothing in the text predicts would otherwise "help" by moving every document the same way.
    """
    folds = np.random.default_rng(context.seed).permutation(len(odds)) % FOLDS
    losses = []
    for done, deviation in enumerate(PRIOR_DEVIATIONS):
        context.progress(done / len(PRIOR_DEVIATIONS), "Learning from the votes")
        losses.append(log_loss(_unseen_odds(features, odds, targets, deviation, folds), targets))
    best = int(np.argmin([loss.sum() for loss in losses]))

    base_rate = logit((np.nansum(targets, axis=0) + 0.5) / (np.isfinite(targets).sum(axis=0) + 1))
    kept = np.minimum((targets > 0).sum(axis=0), (targets < 1).sum(axis=0)) >= FEWEST
    kept &= log_loss(base_rate, targets).sum(axis=0) > losses[best].sum(axis=0)
    gains = (log_loss(odds, targets) - losses[best]) * kept
    kept &= (gains.sum(axis=0) > 0) & (_standard_errors(gains.sum(axis=1)) > MARGIN)
    return Correction.fit(features, odds, np.where(kept, targets, np.nan), PRIOR_DEVIATIONS[best]), kept


def _unseen_odds(
    features: Features, odds: np.ndarray, targets: np.ndarray, deviation: float, folds: np.ndarray
) -> np.ndarray:
    """Each document's odds, as corrected by the labels of the other folds."""
    unseen = odds.copy()
    for fold in np.unique(folds):
        hidden = folds == fold
        correction = Correction.fit(features, odds, np.where(hidden[:, None], np.nan, targets), deviation)
        unseen[hidden] += correction(features)[hidden]
    return unseen


def _standard_errors(gains: np.ndarray) -> float:
    """How far their mean lies above 0."""
    return float(ratio(gains.sum(), np.linalg.norm(gains - gains.mean())))
