"""A dataset's fields and the background topics, each as its seed words."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from scoring.methods.fields.seeds import BACKGROUND, DEFAULT_FIELDS
from scoring.methods.fields.words import words

_BUILT_IN = {name: seeds.split() for name, seeds in (DEFAULT_FIELDS | BACKGROUND).items()}
BUILT_IN_WORDS = sorted({word for seeds in _BUILT_IN.values() for word in seeds})


@dataclass(frozen=True)
class Topics:
    names: list[str]  # of the fields
    seeds: list[list[str]]  # the fields' first, then the background's

    @classmethod
    def of(cls, fields: pd.DataFrame) -> Self:
        """A field with no seeds takes the built-in ones of its name, or else the name itself."""
        given = dict(zip(fields["name"], fields["seeds"], strict=True)) or dict.fromkeys(DEFAULT_FIELDS, "")
        own = [words(seeds) or _BUILT_IN.get(name.lower()) or words(name) for name, seeds in given.items()]
        taken = {name.lower() for name in given}
        background = [seeds for name, seeds in _BUILT_IN.items() if name not in taken]
        return cls(list(given), [sorted(set(seeds)) for seeds in own + background])
