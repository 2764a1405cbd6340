"""Who contacted whom, and how it ended."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import days_before, entries, latest, ratio
from scoring.methods.community import Community

POSITIVE, NEGATIVE, UNANSWERED = 1, 0, -1


@dataclass(frozen=True)
class History:
    """One entry per contact."""

    n_users: int
    sender: np.ndarray
    recipient: np.ndarray
    reply: np.ndarray
    age: np.ndarray  # in days, and infinite with no time
    returned: np.ndarray  # whether the recipient contacted the sender too
    pending_days: float
    end: pd.Timestamp  # the moment at which the age is 0

    @classmethod
    def of(cls, data: Community, pending_days: float, now: pd.Timestamp) -> Self:
        """Ages count back from the latest contact up to `now`: a table that ends then cannot hold later replies."""
        contacts = data.contacts[data.contacts["sender"] != data.contacts["recipient"]]
        sender, recipient = contacts["sender"].to_numpy(), contacts["recipient"].to_numpy()
        returned = entries(links(sender, recipient, data.n_users), recipient, sender) > 0
        said = [contacts["reply"] == "positive", contacts["reply"] == "negative", returned]
        reply = np.select(said, [POSITIVE, NEGATIVE, POSITIVE], UNANSWERED).astype(np.int8)
        end = end_of(contacts["time"], now)
        return cls(data.n_users, sender, recipient, reply, ages(contacts["time"], end), returned, pending_days, end)

    def __len__(self) -> int:
        return len(self.sender)

    def take(self, rows: np.ndarray) -> Self:
        columns = ("sender", "recipient", "reply", "age", "returned")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def sample(self, size: int, random: np.random.Generator) -> Self:
        """About `size` contacts, or all if there are no more."""
        return self.take(random.random(len(self)) * len(self) < size)

    @property
    def positive(self) -> np.ndarray:
        return self.reply == POSITIVE

    @property
    def pending(self) -> np.ndarray:
        return (self.reply == UNANSWERED) & (self.age < self.pending_days)

    @cached_property
    def settled(self) -> Self:
        """Without the contacts that may still be answered; any other that is not positive counts as negative."""
        return self.take(~self.pending)

    @property
    def success_rate(self) -> float:
        return float(ratio(self.positive.sum(), len(self)))

    @cached_property
    def sent(self) -> sparse.csr_array:
        return links(self.sender, self.recipient, self.n_users)

    def folds(self, count: int, random: np.random.Generator) -> np.ndarray:
        """A fold for each contact. Two people's contacts with each other share one, as either gives the other away."""
        low, high = np.minimum(self.sender, self.recipient), np.maximum(self.sender, self.recipient)
        pair, pairs = pd.factorize(low.astype(np.int64) * self.n_users + high)
        return (random.permutation(len(pairs)) % count).astype(np.int8)[pair]


def end_of(times: pd.Series, now: pd.Timestamp) -> pd.Timestamp:
    """The latest of the times up to `now`, or `now` if there is none."""
    end = latest(times, now)
    return now if pd.isna(end) else end


def ages(times: pd.Series, end: pd.Timestamp) -> np.ndarray:
    """Days before `end`: 0 for a later time, and infinite for a missing one."""
    days = days_before(end, times)
    return np.where(np.isnan(days), np.inf, days.clip(min=0)).astype(np.float32)


def links(sources: np.ndarray, targets: np.ndarray, n_users: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(sources), np.float32), (sources, targets)), shape=(n_users, n_users))
