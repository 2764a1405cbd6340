"""A dataset's fields and the background topics, each as its seed words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scoring.methods.arithmetic import unit
from scoring.methods.fields.seed_words import is_usable, plain, split_seeds
from scoring.methods.fields.seeds import BUILT_IN, DEFAULT_FIELDS
from scoring.methods.models.text.words import survives_splitting, words

BUILT_IN_WORDS = sorted({word for seeds in BUILT_IN.values() for word in seeds})


@dataclass(frozen=True)
class Topics:
    names: list[str]  # of the fields
    seeds: list[list[str]]  # the fields' first, then the background's
    literals: frozenset[str]  # the seeds, such as c++, that documents are searched for as they stand

    @classmethod
    def of(cls, fields: pd.DataFrame) -> Self:
        """A field with no seeds takes the built-in ones of its name, or else the name itself."""
        given = dict(zip(fields["name"], fields["seeds"], strict=True)) or dict.fromkeys(DEFAULT_FIELDS, "")
        own = [_read(seeds) or BUILT_IN.get(name.lower()) or _read(name) for name, seeds in given.items()]
        written = {plain(seed) for text in [*given, *given.values()] for seed in split_seeds(text)}
        literals = frozenset(
            seed for seeds in own for seed in seeds if seed in written and not survives_splitting(seed)
        )
        taken = {name.lower() for name in given}
        background = [seeds for name, seeds in BUILT_IN.items() if name not in taken]
        return cls(list(given), [sorted(set(seeds)) for seeds in own + background], literals)

    def centres(self, vectors_of: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """The direction of each topic's seed words."""
        vectors = vectors_of([word for seeds in self.seeds for word in seeds])
        groups = np.split(vectors, np.cumsum([len(seeds) for seeds in self.seeds])[:-1])
        return unit(np.stack([group.sum(axis=0) for group in groups]))

    def among(self, vocabulary: pd.Series) -> np.ndarray:
        """1 where a word (row) is a seed of a topic (column)."""
        return np.column_stack([vocabulary.isin(seeds) for seeds in self.seeds]).astype(np.float32)


def _read(text: str) -> list[str]:
    """The words that stand for these seeds."""
    seeds = [plain(seed) for seed in split_seeds(text) if is_usable(seed)]
    return [word for seed in seeds for word in (words(seed) if survives_splitting(seed) else [seed])]
