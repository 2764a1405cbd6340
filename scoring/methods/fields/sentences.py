"""What the encoder makes of whole documents: read for a sample, and estimated for the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import linalg

from scoring.methods.base import Context
from scoring.methods.fields.cache import cached, fingerprint
from scoring.methods.fields.geometry import centred, mean_of, unit
from scoring.methods.fields.pretrained import Encoder
from scoring.methods.fields.space import Space
from scoring.methods.fields.words import prose

READ_TOGETHER = 200
RIDGE = 1.0


@dataclass(frozen=True)
class Sentences:
    rows: np.ndarray  # positions in the documents
    vectors: np.ndarray

    @classmethod
    def of(cls, texts: pd.Series, space: Space, encoder: Encoder, budget: int, context: Context) -> Self:
        """A random sample of about `budget` tokens."""
        key = fingerprint([space.corpus.key, encoder.key, context.seed, budget])
        return cached(context.cache, "sentences", key, lambda: cls._read(texts, space, encoder, budget, context))

    @classmethod
    def _read(cls, texts: pd.Series, space: Space, encoder: Encoder, budget: int, context: Context) -> Self:
        order = np.random.default_rng(context.seed).permutation(np.flatnonzero(np.diff(space.corpus.starts)))
        vectors: list[np.ndarray] = []
        spent = 0
        while spent < budget and len(vectors) < len(order):
            context.progress(max(spent / budget, len(vectors) / len(order)), "Reading whole documents")
            batch = [prose(text) for text in texts.iloc[order[len(vectors) : len(vectors) + READ_TOGETHER]]]
            spent += sum(map(len, encoder.model.tokenize(batch)))
            # The same documents always make the same batches, so single precision is reproducible here.
            vectors.extend(encoder.model.encode(batch, context.threads, np.float32))
        del encoder.model  # most of a gigabyte, which the steps after this need for the documents
        return cls(order[: len(vectors)], unit(np.stack(vectors)))

    def cosines(self, space: Space, encoder: Encoder, by_words: np.ndarray, context: Context) -> np.ndarray:
        """Each document's cosine with each topic: `by_words`, moved as far as the sample's sentences differ from it."""
        topics = space.topics.centres(lambda seeds: unit(encoder.words(seeds)))
        exact = self.vectors @ centred(topics, mean_of(topics)).T
        sample = space.documents(self.rows)
        gram = sample.T @ sample + RIDGE * np.eye(sample.shape[1], dtype=np.float32)
        mapping = linalg.solve(gram, sample.T @ (exact - by_words[self.rows]), assume_a="pos")
        cosines = by_words + np.concatenate([space.documents(rows) @ mapping for rows in space.chunks(context)])
        cosines[self.rows] = exact
        return cosines
