"""Corrects the blend's weights from people's own 1-10 scores, as far as cross-validation shows that it helps.

Only these few weights, which everybody shares, are learned. Nothing is learned about a person or a pair, because a list
ordered by it would tell people how their friends scored them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import stdtrit

from scoring.methods.arithmetic import ratio
from scoring.methods.metrics import ndcg

FEWEST_SCORERS = 5  # fewer cannot be cross-validated, and the weights would reflect one person's answers. Convention
FOLDS = 10  # Convention
# How hard the weights are held to the fixed ones, counted in scorers' worth of evidence. Cross-validation chooses one
RIDGES = (100, 30, 10, 3, 1, 0.3, 0.1)
# The fixed blend is presumed to be at least this good. Otherwise careless scores would leave nothing to be held to.
# Convention
EXPECTED_CORRELATION = 0.5
LEAST_CORRELATION = 0.1  # below this the scores look like noise, which any weights may fit by luck. Tuned
CONFIDENCE = 0.9  # that learned weights must do better. Tuned


@dataclass(frozen=True)
class Evidence:
    """By scorer, the sums that least squares needs. TieFeatures and scores are centred on that scorer's own."""

    gram: np.ndarray  # (scorers, signals, signals)
    moment: np.ndarray  # (scorers, signals)

    @classmethod
    def of(cls, scorer: np.ndarray, signals: np.ndarray, scores: np.ndarray) -> Self:
        grams, moments = [], []
        for rows in pd.Series(scorer).groupby(scorer).indices.values():
            x, y = signals[rows] - signals[rows].mean(axis=0), scores[rows] - scores[rows].mean()
            # Someone who scores 2,000 friends counts hardly more than someone who scores 50.
            weight = 1 / (len(rows) + 10)
            grams.append(weight * x.T @ x)
            moments.append(weight * x.T @ y / y.std())
        return cls(np.array(grams), np.array(moments))

    def weights(self, scorers: np.ndarray, fixed: np.ndarray, ridge: float) -> np.ndarray:
        """Ridge regression toward a multiple of `fixed`, with no negative weight, scaled to add up to 1."""
        gram, moment = self.gram[scorers].sum(axis=0), self.moment[scorers].sum(axis=0)
        spread = fixed @ gram @ fixed
        scale = np.maximum(ratio(moment @ fixed, spread), EXPECTED_CORRELATION * np.sqrt(ratio(scorers.sum(), spread)))
        penalty = ridge * np.trace(gram) / len(fixed) / scorers.sum() + 1e-12
        root = np.linalg.cholesky(gram + penalty * np.eye(len(fixed)))
        found = nnls(root.T, solve_triangular(root, moment + penalty * scale * fixed, lower=True))[0]
        return found / found.sum() if found.any() else fixed

    def agreement(self, weights: np.ndarray) -> np.ndarray:
        """Each scorer's correlation between their scores and the blend, given a row of weights for each."""
        spread = np.einsum("si,sij,sj->s", weights, self.gram, weights)
        return ratio((weights * self.moment).sum(axis=1), np.sqrt(spread.clip(0)))


def learn(fixed: np.ndarray, scored: pd.DataFrame, signals: np.ndarray, seed: int) -> tuple[np.ndarray, str]:
    """The weights to use, and a sentence that says why. `scored` has a `user` and a `score` per row of `signals`."""
    telling = (scored.groupby("user")["score"].transform("nunique") > 1).to_numpy()
    scorer, scorers = pd.factorize(scored["user"][telling])
    signals, scores, n = signals[telling], scored["score"].to_numpy()[telling], len(scorers)
    if n < FEWEST_SCORERS:
        return fixed, f"The weights are the fixed ones. Learning them takes friend scores from {FEWEST_SCORERS} people."

    evidence = Evidence.of(scorer, signals, scores)
    folds = np.random.default_rng(seed).permutation(n) % FOLDS

    def quality(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        blend = (signals * weights[scorer]).sum(axis=1)
        return evidence.agreement(weights), ndcg(scorer, scores, blend, 10).to_numpy()

    agreement_before, ndcg_before = quality(np.tile(fixed, (n, 1)))
    surest_gain, best_ridge = 0.0, None
    for ridge in RIDGES:
        held_out = np.array([evidence.weights(folds != fold, fixed, ridge) for fold in np.unique(folds)])
        agreement, ranking = quality(held_out[folds])
        # The top of the lists must gain, and the whole order too: either test alone passes by luck too often.
        agrees = _at_least(agreement - agreement_before) > 0 and _at_least(agreement) > LEAST_CORRELATION
        if agrees and (gain := _at_least(ranking - ndcg_before)) > surest_gain:
            surest_gain, best_ridge = gain, ridge
    if best_ridge is None:
        return (
            fixed,
            f"The weights are the fixed ones: learning from {n} people's scores did no better on held-out people.",
        )
    learned = evidence.weights(np.ones(n, bool), fixed, best_ridge)
    return learned, f"The weights were learned from {n} people's scores, as that did better on held-out people."


def _at_least(values: np.ndarray) -> float:
    """The lower confidence bound of the mean, by Student's t."""
    return values.mean() - stdtrit(len(values) - 1, CONFIDENCE) * values.std(ddof=1) / np.sqrt(len(values))
