"""How strongly each document points to each topic, before any votes.

    evidence = cosine + 0.5 * standout + 0.1 * (1 if it holds a seed word) + 0.12 * co-occurrence / sqrt(n)
    standout = cbrt(sum over its n distinct words of max(cos(word, topic), 0)^3 / sqrt(n))

The cosine is a weighted mean over the sources of vectors: the encoder on the whole text and on its words, and Word2Vec.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from scoring.methods.arithmetic import unit
from scoring.methods.base import Context
from scoring.methods.fields.sentences import Sentences
from scoring.methods.fields.space import Space
from scoring.methods.fields.vectors import FULL_WEIGHT, corpus_weight
from scoring.methods.models.text.geometry import centred, mean_of
from scoring.methods.models.text.pretrained import Encoder

# Word2Vec's cosines spread wider than the encoder's, and those of the seed words alone wider still. Tuned
OWN_SCALE = 0.7
SENTENCE_WEIGHT = 3.0  # of a whole document's encoding, against the mean of its words. Tuned
# Of the three terms that `evidence` adds to the cosine. Tuned
STANDOUT_WEIGHT, SEED_WEIGHT, CO_OCCURRENCE_WEIGHT = 0.5, 0.1, 0.12
# Of the softmax over topics, and the shrinkage in `co_occurrence`. Tuned
CO_OCCURRENCE_TEMPERATURE, CO_OCCURRENCE_PRIOR = 0.06, 6
FULL_LENGTH = 16  # up to this many words, more words are more evidence. Past it, only their mix counts. Tuned


def evidence(texts: pd.Series, space: Space, sentence_tokens: int, context: Context) -> np.ndarray:
    """Of shape (documents, topics), and on the scale of a cosine."""
    by_document, by_word = _cosines(texts, space, sentence_tokens, context)
    uses = space.counts.sign()
    lengths = np.diff(uses.indptr).astype(np.float32).clip(1)[:, None]
    damping = np.maximum(lengths**0.5, lengths / FULL_LENGTH**0.5)
    seeds = space.topics.among(space.corpus.vocabulary["word"].head(len(space.words)))

    # One telling word should not drown in a document's mean, so the words also count by their cubes.
    by_document += STANDOUT_WEIGHT * np.cbrt(uses @ by_word.clip(0) ** 3 / damping)
    by_document += SEED_WEIGHT * (uses @ seeds / damping * lengths**0.5).clip(max=1)
    by_document += CO_OCCURRENCE_WEIGHT * co_occurrence(uses, by_document) / damping
    return by_document


def _cosines(texts: pd.Series, space: Space, sentence_tokens: int, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Each document's and each word's cosine with each topic, averaged over the sources of vectors."""
    general, own = slice(space.pretrained_columns), slice(space.pretrained_columns, None)
    own_weight = corpus_weight(len(space.corpus.tokens), True) / FULL_WEIGHT if space.pretrained else 1
    by_document, by_word = _view(space, general, context.part(0, 0.1))
    weight = float(space.pretrained is not None)
    if isinstance(space.pretrained, Encoder) and sentence_tokens and len(space.corpus.tokens):
        sample = Sentences.of(texts, space, space.pretrained, sentence_tokens, context.part(0.1, 0.8))
        whole = sample.cosines(space, space.pretrained, by_document, context.part(0.8, 0.9))
        by_document = (by_document + SENTENCE_WEIGHT * whole) / (1 + SENTENCE_WEIGHT)
    for total, part in zip((by_document, by_word), _view(space, own, context.part(0.9, 1)), strict=True):
        total += own_weight * OWN_SCALE * part
        total /= weight + own_weight
    return by_document, by_word


def _view(space: Space, columns: slice, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Cosines within some dimensions. What all topics share says nothing about which one, so it is taken out."""
    words, topics = np.ascontiguousarray(space.words[:, columns]), unit(space.centres[:, columns])
    if space.source != "seeds":
        topics = centred(topics, mean_of(topics))
    by_document = space.for_all(lambda rows: unit(space.counts[rows] @ words) @ topics.T, context)
    return by_document, unit(words) @ topics.T


def co_occurrence(uses: sparse.csr_array, cosines: np.ndarray) -> np.ndarray:
    """What the other documents that use a document's words are about. It teaches names and slang to the topics.

    `sum over words of idf(w) * (mean topic shares of w's other documents - those of all documents)`, each mean
    shrunk by `CO_OCCURRENCE_PRIOR` average documents.
    """
    shares = softmax(cosines / CO_OCCURRENCE_TEMPERATURE, axis=1)
    shares -= mean_of(shares)
    users = uses.sum(axis=0).clip(1)
    weights = np.log(len(shares) / users) / (users - 1 + CO_OCCURRENCE_PRIOR)
    return uses @ (uses.T @ shares * weights[:, None]) - (uses @ weights)[:, None] * shares
