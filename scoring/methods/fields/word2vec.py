"""Word vectors learned from the dataset's own text."""

import numpy as np
import pandas as pd

from scoring.methods.arithmetic import lookup
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.corpus import Corpus
from scoring.methods.models.text.cache import array_digest, cached, fingerprint

DIMENSIONS = 100  # gensim's default. Convention
EPOCHS, RATE = 6, 0.1  # as good as twenty passes at gensim's own rate of 0.025. Tuned
# A large corpus is sampled, and read fewer times, so that training takes a bounded time. Bound
SAMPLE_TOKENS = 1_500_000
TRAINED_TOKENS = 3_200_000  # over all passes. Bound
# Binary digits that are kept of the number of documents, so that less than 1% of them wait. Bound
SIGNIFICANT_BITS = 8


def settled_documents(data: Community, corpus: Corpus) -> np.ndarray:
    """Those to learn from: the oldest, rounded down in number, so that most new documents need no training.

    One with no time counts as new, unless none has a time.
    """
    times = data.document_times
    if np.isnat(times).all():
        return np.arange(len(times))
    step = 2 ** max(len(times).bit_length() - SIGNIFICANT_BITS, 0)
    return np.sort(np.lexsort((corpus.digests, times))[: len(times) // step * step])


def vectors(corpus: Corpus, documents: np.ndarray, size: int, context: Context) -> np.ndarray:
    """Skip-gram vectors for the `size` most frequent words; zeros for a word that `documents` use once or never."""
    key = fingerprint([corpus.literals, array_digest(corpus.digests[documents]), context.seed])
    words, learned = cached(context.cache, "word2vec", key, lambda: train(corpus, documents, context))
    return lookup(learned, pd.Index(words["word"]).get_indexer(corpus.vocabulary["word"].head(size)))


def train(corpus: Corpus, documents: np.ndarray, context: Context) -> tuple[pd.DataFrame, np.ndarray]:
    """The words that it learned, and their vectors."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    order = np.random.default_rng(context.seed).permutation(documents)
    sample = order[: np.searchsorted(np.diff(corpus.starts)[order].cumsum(), SAMPLE_TOKENS) + 1]
    numbers = np.arange(len(corpus.vocabulary)).astype(object)  # so that the sentences share one object per word
    sentences = [numbers[corpus.document(position)].tolist() for position in sample]
    epochs = int(np.clip(TRAINED_TOKENS // max(sum(map(len, sentences)), 1), 1, EPOCHS))
    shares = iter(np.arange(epochs) / epochs)

    class Reporter(CallbackAny2Vec):
        def on_epoch_begin(self, model: Word2Vec) -> None:
            context.progress(float(next(shares)), "Learning word vectors from the documents")

    # With more than one worker, the result would depend on their timing.
    model = Word2Vec(
        vector_size=DIMENSIONS, sg=1, alpha=RATE, window=8, min_count=2, workers=1, seed=context.seed % 2**32
    )
    model.build_vocab(sentences)
    if len(model.wv):
        model.train(sentences, total_examples=len(sentences), epochs=epochs, callbacks=[Reporter()])
    return corpus.vocabulary.take(model.wv.index_to_key).reset_index(drop=True), model.wv.vectors
