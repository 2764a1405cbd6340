"""A plug-in for each task. The last has no entry point."""

from dataclasses import dataclass

import numpy as np

import socialrec


@dataclass(frozen=True)
class Rarest(socialrec.Scorer):
    """What fewest people have."""

    task, title = "items", "Rarest first"

    class Params(socialrec.Params):
        sign: float = -1

    scores: np.ndarray

    @classmethod
    def fit(cls, data, params, context):
        return cls(params.sign * np.bincount(data.ratings["item"], minlength=data.n_items))

    def score(self, users, candidates):
        return self.scores[candidates]


@dataclass(frozen=True)
class Chattiest(socialrec.Scorer):
    """The friends who write most."""

    task = "ties"
    scores: np.ndarray

    @classmethod
    def fit(cls, data, params, context):
        sent = np.bincount(data.interactions["user"], minlength=data.n_users)
        return cls(sent - sent.mean())

    def score(self, users, candidates):
        return self.scores[candidates]


@dataclass(frozen=True)
class Sought(socialrec.Scorer):
    task = "matches"
    scores: np.ndarray

    @classmethod
    def fit(cls, data, params, context):
        return cls(np.bincount(data.contacts["recipient"], minlength=data.n_users))

    def score(self, users, candidates):
        return self.scores[candidates]
