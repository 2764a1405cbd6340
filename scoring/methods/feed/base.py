"""What all feeds share: a weighted sum of features over one pool of posts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy import sparse

from scoring.methods.arithmetic import columns_in
from scoring.methods.base import Context, Ranker
from scoring.methods.community import Community
from scoring.methods.feed.blend import FLOOD_ROUNDS, FLOOD_SHARE, SEEN, Candidates, Features, blended, chances, spread
from scoring.methods.feed.posts import Posts, reactions
from scoring.methods.feed.signals import Signals
from scoring.methods.lists import Lists

POOL = 300  # of the latest posts, and half as many of the most discussed, which anyone may be shown. Bound
FROM_FRIENDS = 1000  # the newest posts of a reader's friends. Bound
TELLING_FIELD = 0.5  # the part of a cosine that one field must give for a reason to name it. Convention
FIELD_SHARE = 0.1  # what a shared field counts in similar posts, beside the cosine of their words. Convention


@dataclass(frozen=True)
class Feed(Ranker):
    signals: Signals
    weights: dict[str, float]  # by feature
    note: str = ""

    @classmethod
    def weighted(cls, data: Community, weights: dict[str, float], context: Context) -> Self:
        return cls(Signals.of(data, Posts.of(data, context), reactions(data, context.now), context), weights)

    @property
    def posts(self) -> Posts:
        return self.signals.posts

    def features(self, reader: int, found: Candidates) -> Features:
        return self.signals.features(reader, found)

    def positions(self, ids: list[str]) -> np.ndarray:
        return self.posts.positions(ids)

    def ids(self, posts: np.ndarray) -> list[str]:
        return self.posts.ids["id"].take(posts).tolist()

    def odds(self, reader: int, found: Candidates) -> np.ndarray:
        return blended(self.weights | SEEN, self.features(reader, found))

    def rank(self, users: np.ndarray, top: int, threads: int = 1) -> Lists:
        return self.rank_without(self.signals.readers.graph.distrusted, users, top)

    def rank_without(self, authors: sparse.csr_array, users: np.ndarray, top: int) -> Lists:
        """Without the posts of the `authors` in each reader's row."""
        rows = [(user, *entry) for user in users.tolist() for entry in self._feed(user, columns_in(authors, user), top)]
        user, post, score = np.array(rows).reshape(-1, 3).T
        return Lists(user.astype(int), post.astype(int), score)

    def predict(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """The score that a post has unless it must wait for other authors'. An unknown post scores 0."""
        scores = np.zeros(len(users))
        known = np.flatnonzero(candidates >= 0)
        known = known[np.argsort(users[known], kind="stable")]
        for rows in np.split(known, np.flatnonzero(np.diff(users[known])) + 1) if len(known) else []:
            reader = int(users[rows[0]])
            scores[rows] = chances(self.odds(reader, self.signals.candidates(reader, candidates[rows])))
        return {"score": scores}

    def similar(self, post: int, top: int) -> Lists:
        """The posts most like this one, with the cosine of their `words`. None for an unknown post."""
        if post < 0:
            return Lists(np.zeros(0, int), np.zeros(0, int), np.zeros(0), {"words": np.zeros(0)})
        words, fields = self.posts.likeness(post)
        scores = (1 - FIELD_SHARE) * words + FIELD_SHARE * fields
        scores[post] = 0
        best = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))]
        return Lists(np.full(len(best), post), best, scores[best], {"words": words[best]})

    def shared_field(self, reader: int, post: int) -> str:
        """The field that most joins a post to the reader's interests, or ""."""
        if min(reader, post) < 0 or not self.weights.get("fields", 0) > 0:
            return ""
        shared = self.posts.fields[post] * self.signals.readers.fields[reader]
        return self.posts.field_names[shared.argmax()] if shared.max(initial=0) >= TELLING_FIELD else ""

    def interactions(self, post: int) -> int:
        return int(self.signals.discussions.counts[post]) if post >= 0 else 0

    @cached_property
    def pool(self) -> np.ndarray:
        everything = self.posts.until(np.inf)
        return pool_of(self.signals, everything, everything)

    @cached_property
    def pool_ids(self) -> list[str]:
        return self.ids(self.pool)

    def report(self) -> dict[str, Any]:
        return {"weights": self.weights, "notes": [self.note] if self.note else []}

    def _feed(self, reader: int, unwanted: np.ndarray, top: int) -> list[tuple[int, float]]:
        posts = offered(self.signals, reader, self.pool, np.inf)
        posts = posts[~np.isin(self.posts.authors[posts], unwanted)]
        found = self.signals.candidates(reader, posts)
        return [(posts[at], score) for at, score in islice(spread(self.odds(reader, found), found.authors), top)]


def pool_of(signals: Signals, posts: np.ndarray, contenders: np.ndarray) -> np.ndarray:
    """What anyone may be shown: the last of the `posts`, and the latest and most discussed of the `contenders`."""
    keys = {POOL // 3: signals.discussions.last_days, POOL // 2: signals.discussions.counts}
    discussed = [_highest(contenders, values, count) for count, values in keys.items()]
    return np.unique(np.concatenate([*_newest(signals.posts, posts), *discussed]))


def offered(signals: Signals, reader: int, pool: np.ndarray, day: float) -> np.ndarray:
    """The pool and the reader's friends' newest posts on that day, less their own and those of the unwanted."""
    graph, authors, days = signals.readers.graph, signals.posts.authors, signals.posts.days
    by_friends = signals.posts.written_by(columns_in(graph.friends, reader))
    found = np.union1d(pool, _highest(by_friends[~(days[by_friends] > day)], days, FROM_FRIENDS))
    is_distrusted = np.isin(authors[found], columns_in(graph.distrusted, reader))
    return found[graph.active[authors[found]] & (authors[found] != reader) & ~is_distrusted]


def _newest(known: Posts, posts: np.ndarray) -> Iterator[np.ndarray]:
    """If some authors flood them, also the newest of everyone else."""
    for _ in range(FLOOD_ROUNDS):
        latest = posts[-POOL:]
        yield latest
        authors, counts = np.unique(known.authors[latest], return_counts=True)
        flooders = authors[counts > FLOOD_SHARE * POOL]
        if not len(flooders):
            return
        posts = posts[~np.isin(known.authors[posts], flooders)]


def _highest(posts: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """NaN is lowest."""
    return posts if len(posts) <= count else posts[np.argpartition(-values[posts], count)[:count]]
