"""Documents and topics in one vector space: the best that the model, the corpus and the seed words allow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import unit
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.corpus import Corpus
from scoring.methods.fields.seed_words import refusal, refused_seeds
from scoring.methods.fields.topics import Topics
from scoring.methods.fields.vectors import WordVectors, corpus_weight
from scoring.methods.models.text.pretrained import Pretrained, Unreachable, open_pretrained
from scoring.methods.threads import on_threads

CHUNK = 5000  # documents at once. Bound
_ADVICE = "For better fields, set SOCIALREC_VECTORS to a model folder, a word2vec file or a model on the hub."
_NOTES = {
    "model and corpus": "Word vectors come from {model}, joined with Word2Vec trained on these documents.",
    "model": "Word vectors come from {model}.",
    "corpus": "With no pretrained model, word vectors come from these documents alone. " + _ADVICE,
    "seeds": "With no pretrained model, and too little text to learn from, only the seed words count. " + _ADVICE,
}


@dataclass(frozen=True)
class Space:
    corpus: Corpus
    topics: Topics
    pretrained: Pretrained | None
    words: np.ndarray  # (the corpus's most frequent words, dimensions)
    centres: np.ndarray  # (topics, dimensions); zeros for a topic with no known seed
    pretrained_columns: int  # the first dimensions; the corpus or the seed words give the rest
    source: str  # a key of `_NOTES`
    notes: list[str]

    @classmethod
    def of(cls, data: Community, context: Context) -> Self:
        topics, corpus = Topics.of(data.fields), Corpus.of(data, context.part(0, 0.2))
        try:
            pretrained, notes = open_pretrained(context.part(0.2, 0.4)), []
        except Unreachable as reason:
            pretrained, notes = None, [str(reason)]
        learns = corpus_weight(len(corpus.tokens), pretrained is not None) > 0
        source = " and ".join(["model"] * bool(pretrained) + ["corpus"] * learns) or "seeds"
        if source == "seeds":
            # Each topic is an axis, on which its seed words lie. No other word is known.
            seeded = topics.among(corpus.vocabulary["word"])
            words, centres, columns = unit(seeded), np.diag(seeded.any(axis=0)).astype(np.float32), 0
        else:
            vectors = WordVectors.of(data, corpus, pretrained, context.part(0.4, 1))
            centres = topics.centres(lambda seeds: vectors.of_words(seeds, corpus, pretrained))
            words, columns = vectors.table.astype(np.float32), len(vectors.centre)
        notes.append(_NOTES[source].format(model=pretrained and pretrained.title))
        notes += pretrained.notes if pretrained else []
        notes += [
            f"No seed word of “{name}” is known, so they place no document in it. Give it words that the documents use."
            for name, centre in zip(topics.names, centres, strict=False)
            if not centre.any()
        ]
        notes += [
            f"As seed words of the field {name}, {refusal(refused)}"
            for name, seeds in zip(data.fields["name"], data.fields["seeds"], strict=True)
            if (refused := refused_seeds(seeds))
        ]
        return cls(corpus, topics, pretrained, words, centres, columns, source, notes)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """How often each document uses each of `words`."""
        return self.corpus.counts()[:, : len(self.words)]

    def documents(self, rows: np.ndarray | slice) -> np.ndarray:
        """`sum of tf(w) * vector(w)` at length 1; zeros for a document with no known word."""
        return unit(self.counts[rows] @ self.words)

    def for_all(self, work: Callable[[slice], np.ndarray], context: Context) -> np.ndarray:
        """A row of `work` for each document. It is given pieces whose vectors fit in memory."""
        chunks = [slice(start, start + CHUNK) for start in range(0, max(self.counts.shape[0], 1), CHUNK)]
        (found,) = on_threads(
            lambda rows: (work(rows),),
            chunks,
            context.threads,
            lambda share: context.progress(share, "Placing documents in fields"),
        )
        return found

    def facts(self) -> dict[str, Any]:
        return {"vectors": self.source, "notes": self.notes}
