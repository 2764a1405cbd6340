"""What the encoder makes of whole documents: read for a sample, and estimated for the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import linalg

from scoring.methods.arithmetic import unit
from scoring.methods.base import Context
from scoring.methods.fields.space import Space
from scoring.methods.models.text.bert import MAX_TOKENS
from scoring.methods.models.text.cache import encoded_once
from scoring.methods.models.text.geometry import centred, mean_of
from scoring.methods.models.text.pretrained import Encoder
from scoring.methods.models.text.words import prose

RIDGE = 1.0  # in the regression that estimates the unread documents. Convention
# Near enough in English and in Chinese, and it spares loading the model when every document of the sample is stored.
# Convention
BYTES_PER_TOKEN, SPECIAL_TOKENS = 4, 2
# A sample below this share of the text serves only to estimate the rest, and one so many times smaller does as well.
# Tuned
SMALL_SAMPLE, SPARING = 0.1, 4


@dataclass(frozen=True)
class Sentences:
    rows: np.ndarray  # the documents whose text was read
    places: np.ndarray  # beside `rows`: that text's place in the sample
    sample: np.ndarray  # a document for each text that was read
    vectors: np.ndarray  # beside `sample`

    @classmethod
    def of(cls, texts: pd.Series, space: Space, encoder: Encoder, budget: int, context: Context) -> Self:
        """A random sample of about `budget` tokens, with every other document that has one of their texts.

        Each text draws its own lot, so new documents leave most of the sample, and its stored vectors, as they were.
        """
        worded = np.flatnonzero(np.diff(space.corpus.starts))
        lots = pd.util.hash_pandas_object(texts.iloc[worded], index=False, hash_key=f"{context.seed % 2**64:016x}")
        _, firsts, places = np.unique(lots, return_index=True, return_inverse=True)
        distinct = texts.iloc[worded[firsts]]
        costs = np.minimum(
            pc.binary_length(pa.array(distinct)).to_numpy() / BYTES_PER_TOKEN + SPECIAL_TOKENS, MAX_TOKENS
        )
        if budget < SMALL_SAMPLE * costs.sum():
            budget = budget // SPARING
        sample = [prose(text) for text in distinct.iloc[: np.searchsorted(costs.cumsum(), budget) + 1]]
        store = context.cache and context.cache / f"sentences-{encoder.key}.sqlite3"
        vectors = encoded_once(
            store, sample, encoder.encode, lambda share: context.progress(share, "Reading whole documents")
        )
        encoder.unload()
        is_read = places < len(sample)
        return cls(worded[is_read], places[is_read], worded[firsts[: len(sample)]], unit(vectors))

    def cosines(self, space: Space, encoder: Encoder, by_words: np.ndarray, context: Context) -> np.ndarray:
        """Each document's cosine with each topic: `by_words`, moved as far as the sample's sentences differ from it."""
        topics = space.topics.centres(lambda seeds: unit(encoder.words(seeds)))
        exact = self.vectors @ centred(topics, mean_of(topics)).T
        sample = space.documents(self.sample)
        gram = sample.T @ sample + RIDGE * np.eye(sample.shape[1], dtype=np.float32)
        mapping = linalg.solve(gram, sample.T @ (exact - by_words[self.sample]), assume_a="pos")
        cosines = by_words + space.for_all(lambda rows: space.documents(rows) @ mapping, context)
        cosines[self.rows] = exact[self.places]
        return cosines
