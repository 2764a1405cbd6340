"""What the item methods share: the rules that every list obeys."""

from abc import abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

import numpy as np

from scoring.methods.base import Params as AnyParams
from scoring.methods.base import Ranker
from scoring.methods.items.feedback import Feedback
from scoring.methods.items.params import RatingParams
from scoring.methods.lists import Lists, places

SPARE = 5  # proposed beyond the length of a list, to make up for those that are predicted to be poor. Convention


@dataclass(frozen=True)
class ItemMethod(Ranker):
    Params: ClassVar[type[AnyParams]] = RatingParams

    feedback: Feedback

    @abstractmethod
    def propose(self, users: np.ndarray, top: int, threads: int) -> tuple[Lists, np.ndarray]:
        """Each user's best items, none of them hidden or already theirs, and their normalised ratings."""

    @abstractmethod
    def rate(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The predicted rating on the scale from 0 to 1, unclipped."""

    @abstractmethod
    def affinity(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """What `predict` gives on data that has no ratings: higher for a likelier pair."""

    @property
    def most_popular(self) -> np.ndarray:
        """Every item, in the order for someone of whom nothing is known."""
        return self.feedback.by_popularity

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        """The evidence includes `rating`, the predicted rating, if the data has ratings."""
        lists, normalised = self.propose(users, top + SPARE, threads)
        kept = np.arange(len(normalised))
        if (scale := self.feedback.scale).has_values:
            lists = replace(lists, numbers=lists.numbers | {"rating": scale.denormalise(normalised).astype(np.float32)})
            kept = np.flatnonzero(~self.is_poor(normalised) & ~self.feedback.rejected[lists.candidate])
        return lists.take(kept[places(lists.user[kept]) < top])

    def is_poor(self, normalised: np.ndarray) -> np.ndarray:
        """Such items are left to the end of the fallback."""
        return normalised.clip(0, 1) < self.feedback.poor

    def notes(self) -> list[str]:
        return self.feedback.notes

    def report(self) -> dict[str, Any]:
        """With what reading a list needs, so that it need not open the fit."""
        feedback = self.feedback
        scale = {"scale": asdict(feedback.scale)}
        return {"notes": self.notes(), **scale, "commas": feedback.categories.commas}

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        if (scale := self.feedback.scale).has_values:
            return {"score": scale.denormalise(self.rate(users, candidates))}
        return {"score": self.affinity(users, candidates).astype(float)}
