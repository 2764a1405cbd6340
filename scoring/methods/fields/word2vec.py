"""Word vectors learned from the dataset's own text."""

import numpy as np

from scoring.methods.base import Context
from scoring.methods.fields.corpus import Corpus

DIMENSIONS = 100  # gensim's default. Convention
EPOCHS, RATE = 6, 0.1  # as good as twenty passes at gensim's own rate of 0.025. Tuned
# A large corpus is sampled, and read fewer times, so that training takes a bounded time. Bound
SAMPLE_TOKENS = 1_500_000
TRAINED_TOKENS = 3_200_000  # over all passes. Bound


def train(corpus: Corpus, size: int, context: Context) -> np.ndarray:
    """Skip-gram vectors for the `size` most frequent words; zeros for a word used only once."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    order = np.random.default_rng(context.seed).permutation(len(corpus.starts) - 1)
    sample = order[: np.searchsorted(np.diff(corpus.starts)[order].cumsum(), SAMPLE_TOKENS) + 1]
    numbers = np.arange(len(corpus.vocabulary)).astype(object)  # so that the sentences share one object per word
    sentences = [numbers[corpus.document(position)].tolist() for position in sample]
    epochs = int(np.clip(TRAINED_TOKENS // sum(map(len, sentences)), 1, EPOCHS))
    shares = iter(np.arange(epochs) / epochs)

    class Reporter(CallbackAny2Vec):
        def on_epoch_begin(self, model: Word2Vec) -> None:
            context.progress(float(next(shares)), "Learning word vectors from the documents")

    # With more than one worker, the result would depend on their timing.
    model = Word2Vec(
        vector_size=DIMENSIONS, sg=1, alpha=RATE, window=8, min_count=2, workers=1, seed=context.seed % 2**32
    )
    model.build_vocab(sentences)
    vectors = np.zeros((size, DIMENSIONS), np.float32)
    if len(model.wv):
        model.train(sentences, total_examples=len(sentences), epochs=epochs, callbacks=[Reporter()])
        words = np.array(model.wv.index_to_key)
        vectors[words[words < size]] = model.wv.vectors[words < size]
    return vectors
