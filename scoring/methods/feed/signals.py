"""What is known of the readers and of the discussions at one moment, and the features that follow from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import entries, lookup, positions_of, unit, unit_rows
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.feed.blend import Candidates, Features, age_features, ages
from scoring.methods.feed.posts import Posts
from scoring.methods.stored_names import stored
from scoring.methods.suggestions.graph import Graph, ones
from scoring.methods.suggestions.paths import strongest
from scoring.methods.ties.strengths import strengths_among

KEYWORDS = 300  # kept of each reader's interests. Bound


@stored("feed.discussions")
@dataclass(frozen=True)
class Discussions:
    counts: np.ndarray  # of each post's interactions
    last_days: np.ndarray  # of its last one, or else its own
    latest: float = np.nan  # the day of the last of all

    @classmethod
    def of(cls, posts: Posts, reactions: pd.DataFrame) -> Self:
        return cls(np.zeros(len(posts)), posts.days).after(reactions)

    def after(self, reactions: pd.DataFrame) -> Self:
        counts, last_days, posts = self.counts.copy(), self.last_days.copy(), reactions["post"].to_numpy()
        np.add.at(counts, posts, reactions["count"].to_numpy())
        np.fmax.at(last_days, posts, reactions["day"].to_numpy())
        latest = np.fmax.reduce(reactions["day"].to_numpy(), initial=self.latest)
        return replace(self, counts=counts, last_days=last_days, latest=float(latest))


@stored("feed.readers")
@dataclass(frozen=True)
class Readers:
    """A reader's interests are the sum of the posts that they wrote or interacted with, at unit length."""

    graph: Graph
    closeness: sparse.csr_array  # to friends, and to those they are in touch with
    seen: sparse.csr_array  # people by those posts
    words: sparse.csr_array
    fields: np.ndarray

    @classmethod
    def of(cls, data: Community, posts: Posts, reactions: pd.DataFrame, context: Context) -> Self:
        """`posts` may hold later ones too, which are not in `data`."""
        graph, written = Graph.of(data, context.now), positions_of(data.posts["id"], posts.ids["id"])
        cells = np.r_[reactions["user"], posts.authors[written]], np.r_[reactions["post"], written]
        seen = ones(sparse.csr_array((np.ones(len(cells[0])), cells), shape=(data.n_users, len(posts))))
        closeness = strengths_among(ones(graph.friends + graph.contacts), data, context)
        words = unit_rows(strongest(seen @ posts.words, KEYWORDS))
        return cls(graph, closeness, seen, words, unit(seen @ posts.fields))


@stored("feed.signals")
@dataclass(frozen=True)
class Signals:
    posts: Posts
    readers: Readers
    discussions: Discussions
    newest: float  # the day of the newest post

    @classmethod
    def of(cls, data: Community, posts: Posts, reactions: pd.DataFrame, context: Context) -> Self:
        newest = float(np.fmax.reduce(posts.days, initial=np.nan))
        return cls(posts, Readers.of(data, posts, reactions, context), Discussions.of(posts, reactions), newest)

    def candidates(self, reader: int, posts: np.ndarray) -> Candidates:
        authors = self.posts.authors[posts]
        by_friend = entries(self.readers.graph.friends, np.full(len(posts), reader), authors) > 0
        return Candidates(posts, authors, self.posts.days[posts], by_friend, self.newest)

    def features(self, reader: int, found: Candidates) -> Features:
        """Reader -1 is a stranger. A new post is taken to be about its author's interests."""
        readers, is_new = self.readers, found.posts < 0
        last_days = np.fmax(found.days, lookup(self.discussions.last_days, found.posts, np.nan))
        words, fields = np.zeros((2, len(is_new)))
        if reader >= 0:
            interests = readers.words[[reader]].toarray()[0]
            guessed = is_new & (found.authors >= 0)
            for rows, about, at in ((~is_new, self.posts, found.posts), (guessed, readers, found.authors)):
                words[rows] = about.words[at[rows]] @ interests
                fields[rows] = about.fields[at[rows]] @ readers.fields[reader]
        return {
            "friend": found.by_friend.astype(float),
            "closeness": entries(readers.closeness, np.full(len(is_new), reader), found.authors),
            "words": words,
            "fields": fields,
            **age_features(ages(found.days, found.newest)),
            "liveliness": -np.log1p(ages(last_days, np.fmax(self.discussions.latest, found.newest))),
            "discussion": np.log1p(lookup(self.discussions.counts, found.posts)),
            "seen": entries(readers.seen, np.full(len(is_new), reader), found.posts),
        }
