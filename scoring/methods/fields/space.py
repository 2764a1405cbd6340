"""Documents and topics in one vector space: the best that the model, the corpus and the seed words allow."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.corpus import Corpus
from scoring.methods.fields.pretrained import Pretrained, Unreachable, open_pretrained
from scoring.methods.fields.progress import stage
from scoring.methods.fields.topics import Topics
from scoring.methods.fields.vectors import WordVectors, corpus_weight, unit

CHUNK = 20_000
_ADVICE = "For better fields, set SOCIALREC_VECTORS to a model folder, a word2vec file or a model on the hub."
_NOTES = {
    "model and corpus": "Word vectors come from {model}, joined with Word2Vec trained on these documents.",
    "model": "Word vectors come from {model}.",
    "corpus": "With no pretrained model, word vectors come from these documents alone. " + _ADVICE,
    "seeds": "With no pretrained model, and too little text to learn from, only the seed words count. " + _ADVICE,
}


@dataclass(frozen=True)
class Space:
    names: list[str]  # of the fields
    counts: sparse.csr_array  # (documents, words)
    words: np.ndarray  # (words, dimensions)
    topics: np.ndarray  # (fields and then background topics, dimensions)
    source: str  # a key of `_NOTES`
    notes: list[str]

    @classmethod
    def of(cls, data: Community, context: Context) -> Self:
        topics, corpus = Topics.of(data.fields), Corpus.of(data, stage(context, 0, 0.2))
        try:
            pretrained, notes = open_pretrained(stage(context, 0.2, 0.4)), []
        except Unreachable as reason:
            pretrained, notes = None, [str(reason)]
        learns = corpus_weight(len(corpus.tokens), pretrained is not None) > 0
        source = " and ".join(["model"] * bool(pretrained) + ["corpus"] * learns) or "seeds"
        if source == "seeds":
            words, centres = _by_seeds(corpus, topics)
        else:
            words, centres = _by_vectors(corpus, topics, pretrained, stage(context, 0.4, 1))
        notes.append(_NOTES[source].format(model=pretrained and pretrained.title))
        notes += [
            f"No seed word of “{name}” is known, so they place no document in it. Give it words that the documents use."
            for name, centre in zip(topics.names, centres, strict=False)
            if not centre.any()
        ]
        return cls(topics.names, corpus.counts[:, : len(words)], words, centres, source, notes)

    def documents(self, rows: np.ndarray | slice) -> np.ndarray:
        """`sum of tf(w) * vector(w)` at length 1; zeros for a document with no known word."""
        return unit(self.counts[rows] @ self.words)

    def chunks(self, context: Context) -> Iterator[slice]:
        """All the documents, in pieces whose vectors fit in memory."""
        for start in range(0, max(self.counts.shape[0], 1), CHUNK):
            context.progress(start / max(self.counts.shape[0], 1), "Placing documents in fields")
            yield slice(start, start + CHUNK)

    def facts(self) -> dict[str, Any]:
        return {"vectors": self.source, "notes": self.notes}


def _by_vectors(
    corpus: Corpus, topics: Topics, pretrained: Pretrained | None, context: Context
) -> tuple[np.ndarray, np.ndarray]:
    vectors = WordVectors.of(corpus, pretrained, context)
    seeds = vectors.of_words([word for own in topics.seeds for word in own], corpus, pretrained)
    groups = np.split(seeds, np.cumsum([len(own) for own in topics.seeds])[:-1])
    return vectors.table.astype(np.float32), unit(np.stack([group.sum(axis=0) for group in groups]))


def _by_seeds(corpus: Corpus, topics: Topics) -> tuple[np.ndarray, np.ndarray]:
    """Each topic is an axis, on which its seed words lie. No other word is known."""
    vocabulary: pd.Series = corpus.vocabulary["word"]
    seeded = np.column_stack([vocabulary.isin(seeds) for seeds in topics.seeds]).astype(np.float32)
    return unit(seeded), np.diag(seeded.any(axis=0)).astype(np.float32)
