"""A logistic correction to each field's log-odds, learned from labels as far as cross-validation bears it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import optimize
from scipy.special import expit, logit

from scoring.methods.arithmetic import ratio
from scoring.methods.base import Context

Features = Sequence[Any]  # dense or sparse matrices, each with a row per document

FOLDS = 5
# Prior standard deviations of a weight, to choose from.
FREEDOMS = (1.0, 2.0, 4.0)
# By how many standard errors a correction must beat the uncorrected odds, on labels that it did not see.
MARGIN = 1.0
# A field needs this many labels on each side.
FEWEST = 3


@dataclass(frozen=True)
class Correction:
    weights: list[np.ndarray]  # for each matrix of features, (its columns, fields)

    def __call__(self, features: Features) -> np.ndarray:
        return np.sum([matrix @ weights for matrix, weights in zip(features, self.weights, strict=True)], axis=0)

    @classmethod
    def fit(cls, features: Features, odds: np.ndarray, targets: np.ndarray, freedom: float) -> Self:
        """The most probable weights under a normal prior around 0. A target of NaN is no label."""
        ends = np.cumsum([matrix.shape[1] for matrix in features])

        def unpack(flat: np.ndarray) -> Any:
            return cls(np.split(freedom * flat.reshape(ends[-1], -1).astype(np.float32), ends[:-1]))

        def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
            corrected = odds + unpack(flat)(features)
            errors = np.nan_to_num(expit(corrected) - targets).astype(np.float32)
            slope = freedom * np.concatenate([matrix.T @ errors for matrix in features]).ravel()
            return log_loss(corrected, targets).sum() + flat @ flat / 2, slope + flat

        start = np.zeros(ends[-1] * odds.shape[1])
        return unpack(optimize.minimize(cost, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x)


def log_loss(odds: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Per label, and 0 where there is none."""
    return np.nan_to_num(np.logaddexp(0, odds, dtype=float) - targets * odds)


def learn(features: Features, odds: np.ndarray, targets: np.ndarray, context: Context) -> tuple[Correction, np.ndarray]:
    """The correction, and for which fields it is kept. Its weights are 0 for the others.

    It is kept if it clearly helps over all, and then for the fields that it helps. There it must also beat the field's
    base rate: labels that nothing in the text predicts would otherwise "help" by moving every document the same way.
    """
    folds = np.random.default_rng(context.seed).permutation(len(odds)) % FOLDS
    losses = []
    for done, freedom in enumerate(FREEDOMS):
        context.progress(done / len(FREEDOMS), "Learning from the votes")
        losses.append(log_loss(_unseen_odds(features, odds, targets, freedom, folds), targets))
    best = int(np.argmin([loss.sum() for loss in losses]))

    base_rate = logit((np.nansum(targets, axis=0) + 0.5) / (np.isfinite(targets).sum(axis=0) + 1))
    kept = np.minimum((targets > 0).sum(axis=0), (targets < 1).sum(axis=0)) >= FEWEST
    kept &= log_loss(base_rate, targets).sum(axis=0) > losses[best].sum(axis=0)
    gains = (log_loss(odds, targets) - losses[best]) * kept
    kept &= (gains.sum(axis=0) > 0) & (_standard_errors(gains.sum(axis=1)) > MARGIN)
    return Correction.fit(features, odds, np.where(kept, targets, np.nan), FREEDOMS[best]), kept


def _unseen_odds(
    features: Features, odds: np.ndarray, targets: np.ndarray, freedom: float, folds: np.ndarray
) -> np.ndarray:
    """Each document's odds, as corrected by the labels of the other folds."""
    unseen = odds.copy()
    for fold in np.unique(folds):
        hidden = folds == fold
        correction = Correction.fit(features, odds, np.where(hidden[:, None], np.nan, targets), freedom)
        unseen[hidden] += correction(features)[hidden]
    return unseen


def _standard_errors(gains: np.ndarray) -> float:
    """How far their mean lies above 0."""
    return float(ratio(gains.sum(), np.linalg.norm(gains - gains.mean())))
