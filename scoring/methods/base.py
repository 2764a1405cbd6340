"""What every method is: a frozen dataclass of fitted arrays.

`fit` runs in a worker, and its result is saved field by field (see `storage`). `predict` also runs in web workers,
so a method's module imports numba, gensim and jieba only inside `fit` and `rank`.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from scoring.methods.community import Community
from scoring.methods.lists import Lists


class CannotFit(Exception):
    """The data or the parameters do not allow this method. The message is for the user."""


class Params(BaseModel):
    """A method's parameters. An unknown name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def among(cls, settings: Mapping[str, Any]) -> Self:
        """From a task's settings, which its methods share: each takes only its own."""
        return cls.model_validate({name: value for name, value in settings.items() if name in cls.model_fields})


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Context:
    """What a fit may use besides the data."""

    seed: int = 0
    threads: int = field(default_factory=usable_cores)
    # The moment of the fit, in UTC with no zone. A row dated after it is a mistake, and must not make the others old.
    now: pd.Timestamp = field(default_factory=lambda: pd.Timestamp.now("UTC").tz_localize(None))
    # Called with the share done, from 0 to 1, and what is going on. It raises if the job was cancelled.
    progress: Callable[[float, str], None] = lambda share, message: None
    # Fitted methods by task: `fields` for a ties method and `ties` for an items method, where the data has them.
    upstream: Mapping[str, Any] = field(default_factory=dict)
    # A folder for work that later fits on this dataset may reuse. It can be emptied at any time between fits.
    cache: Path | None = None
    # A model on the Hugging Face hub, a model folder or a word2vec file; None for no pretrained vectors.
    word_vectors: str | None = None

    def part(self, start: float, end: float) -> Self:
        """The context for a stage that takes progress from `start` to `end`."""
        return replace(self, progress=lambda share, message: self.progress(start + share * (end - start), message))


class Method(ABC):
    Params: ClassVar[type[Params]] = Params

    @classmethod
    @abstractmethod
    def fit(cls, data: Community, params: Any, context: Context) -> Self: ...

    def report(self) -> dict[str, Any]:
        """Small facts about the fit, as JSON. Pages show the sentences under `notes`."""
        return {}


class Ranker(Method):
    """A method of `ties`, `items` or `matches`: it gives each person a list."""

    @abstractmethod
    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        """Up to `top` candidates for each of `users` (ascending), whoever else is ranked in the same call."""

    @abstractmethod
    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """A finite `score`, and any further columns, for each pair. Position -1 stands for a stranger."""


class Tabulator(Method):
    """A method of `fields` or `influence`: it gives one table for the whole dataset."""

    @abstractmethod
    def table(self, top: int | None = None) -> pd.DataFrame:
        """The columns that `socialrec results` prints. A `user` column holds positions."""
