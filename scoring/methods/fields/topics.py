"""A dataset's fields and the background topics, each as its seed words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.methods.fields.geometry import unit
from scoring.methods.fields.seeds import BUILT_IN, DEFAULT_FIELDS
from scoring.methods.fields.words import words

BUILT_IN_WORDS = sorted({word for seeds in BUILT_IN.values() for word in seeds})


@dataclass(frozen=True)
class Topics:
    names: list[str]  # of the fields
    seeds: list[list[str]]  # the fields' first, then the background's

    @classmethod
    def of(cls, fields: pd.DataFrame) -> Self:
        """A field with no seeds takes the built-in ones of its name, or else the name itself."""
        given = dict(zip(fields["name"], fields["seeds"], strict=True)) or dict.fromkeys(DEFAULT_FIELDS, "")
        own = [words(seeds) or BUILT_IN.get(name.lower()) or words(name) for name, seeds in given.items()]
        taken = {name.lower() for name in given}
        background = [seeds for name, seeds in BUILT_IN.items() if name not in taken]
        return cls(list(given), [sorted(set(seeds)) for seeds in own + background])

    def centres(self, vectors_of: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """The direction of each topic's seed words."""
        vectors = vectors_of([word for seeds in self.seeds for word in seeds])
        groups = np.split(vectors, np.cumsum([len(seeds) for seeds in self.seeds])[:-1])
        return unit(np.stack([group.sum(axis=0) for group in groups]))

    def among(self, vocabulary: pd.Series) -> np.ndarray:
        """1 where a word (row) is a seed of a topic (column)."""
        return np.column_stack([vocabulary.isin(seeds) for seeds in self.seeds]).astype(np.float32)
