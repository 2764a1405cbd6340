"""The second stage: an MLP corrects each candidate's first score.

    chance of being the person's next item = softmax over the candidates of (log first score + MLP(features))

It learns from the dataset itself. Each fold holds out some ratings, the first stage is fitted to the rest, and the MLP
is trained to find those among the candidates: low ratings too, but not plain noes. The loss is the softmax
cross-entropy of ListNet: Cao, Qin, Liu, Tsai and Li 2007, "Learning to Rank: From Pairwise Approach to Listwise
Approach".
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special

from scoring.methods.arithmetic import entries
from scoring.methods.base import Context
from scoring.methods.items.auto.candidates import CandidateModel, Candidates, Queries
from scoring.methods.items.auto.features import LOG_FLOOR, Features
from scoring.methods.items.auto.folds import TRAINING_LISTS, Fold, folds
from scoring.methods.items.auto.timeline import Timeline
from scoring.methods.items.feedback import Feedback
from scoring.methods.models.blocks import in_blocks
from scoring.methods.models.mlp import BATCH, MLP
from scoring.methods.stored_names import stored

# How long and how fast the MLP is trained. Tuned
EPOCHS, MOST_STEPS, LEARNING_RATE, WEIGHT_DECAY = 4, 700, 0.01, 0.3
USERS_AT_ONCE = 128  # Bound
# The best DCG@10 for someone with 1 to 10 items to find.
IDEAL_DCG = np.cumsum(1 / np.log2(np.arange(2, 12)))


class Examples(NamedTuple):
    """Training examples: one list of candidates each."""

    features: np.ndarray  # in half precision, to save memory
    log_first_scores: np.ndarray
    targets: np.ndarray  # a weight for each held-out item, and 0 for any other candidate


@stored("items.reranker")
@dataclass(frozen=True)
class Reranker:
    """People with no items have an MLP of their own, since their features mean something else."""

    first_stage: CandidateModel
    for_regulars: MLP
    for_newcomers: MLP

    @classmethod
    def fit(
        cls,
        feedback: Feedback,
        timeline: Timeline | None,
        friends: sparse.csr_array,
        circle: sparse.csr_array,
        context: Context,
    ) -> Self:
        random, threads = np.random.default_rng(context.seed), context.threads
        of_regulars, of_newcomers, factors = [], [], None
        for done, fold in folds(feedback, timeline, random):
            context.progress(0.6 * done, "Making training examples")
            # Each fold starts afresh: factors from another would have seen what this one holds out.
            model = CandidateModel.fit(feedback, fold.known, timeline, friends, circle, None, threads, random)
            regulars, newcomers = _examples(feedback, fold, model, threads, random)
            of_regulars.append(regulars)
            of_newcomers.append(newcomers)
            factors = model.user_factors
            del model, fold, regulars, newcomers
        context.progress(0.6, "Training the re-ranker")
        everything = np.ones(feedback.ratings.nnz, bool)
        with ThreadPoolExecutor(1) as aside:  # training keeps only one core busy
            # From `factors` it draws no random numbers, so the two do not compete for them.
            first_stage = aside.submit(
                CandidateModel.fit, feedback, everything, timeline, friends, circle, factors, threads, random
            )
            for_regulars, for_newcomers = train(of_regulars, random), train(of_newcomers, random)
            del of_regulars, of_newcomers
            context.progress(0.7, "Finding similar items")
        return cls(first_stage.result(), for_regulars, for_newcomers)

    def logits(self, queries: Queries, newcomers: bool, wanted: np.ndarray | None) -> tuple[Candidates, np.ndarray]:
        """The candidates, and their logits: -inf for padding."""
        found = self.first_stage.propose(queries, newcomers, wanted)
        network = self.for_newcomers if newcomers else self.for_regulars
        return found, _log_first_scores(found) + network(self._features.stacked(found))

    @cached_property
    def _features(self) -> Features:
        return Features(self.first_stage)


def _log_first_scores(found: Candidates) -> np.ndarray:
    return np.where(found.items < 0, -np.inf, np.log(found.signals["first_score"] + LOG_FLOOR))


def _examples(
    feedback: Feedback, fold: Fold, model: CandidateModel, threads: int, random: np.random.Generator
) -> tuple[Examples, Examples]:
    """One fold's examples: of people who have items in it, and of those who have none."""
    held_out, features = feedback.matrix(fold.held_out & ~feedback.noes), Features(model)
    to_find = held_out.sum(axis=1)
    users = np.sort(random.permutation(np.flatnonzero(to_find))[:TRAINING_LISTS])
    is_new = feedback.matrix(fold.known).sum(axis=1)[users] == 0

    def of_block(users: np.ndarray, newcomers: bool) -> Examples:
        found = model.propose(model.queries(users), newcomers)
        items = model.positions(found.items)
        hits = entries(held_out, np.repeat(users, items.shape[1]), items.ravel()).reshape(items.shape)
        targets = hits * weight_of_a_hit(hits.sum(axis=1), to_find[users])[:, None]
        useful = np.flatnonzero(hits.any(axis=1))
        found, targets = found.take(useful), targets[useful].astype(np.float32)
        return Examples(features.stacked(found).astype(np.float16), _log_first_scores(found), targets)

    def of_group(newcomers: bool) -> Examples:
        group = users[is_new == newcomers]
        return Examples(*in_blocks(of_block, group, newcomers, threads=threads, block=USERS_AT_ONCE))

    return of_group(False), of_group(True)


def weight_of_a_hit(hits: np.ndarray, to_find: np.ndarray) -> np.ndarray:
    """As in NDCG, a hit is worth more to someone with few to find. The root steadies the training."""
    hits = np.maximum(hits, 1)
    ideal = IDEAL_DCG[np.minimum(to_find, len(IDEAL_DCG)) - 1]
    return np.sqrt(hits / ideal) / hits


def train(by_fold: list[Examples], random: np.random.Generator) -> MLP:
    features, log_first_scores, targets = (
        by_fold[0] if len(by_fold) == 1 else map(np.concatenate, zip(*by_fold, strict=True))
    )

    def gradient(lists: np.ndarray, corrections: np.ndarray) -> np.ndarray:
        chances = special.softmax(log_first_scores[lists] + corrections, axis=1)
        return chances * targets[lists].sum(axis=1, keepdims=True) - targets[lists]

    steps = min(EPOCHS * len(features) // BATCH, MOST_STEPS)
    return MLP.fit(features, gradient, steps, LEARNING_RATE, WEIGHT_DECAY, random)
