"""What each post is about, and who has interacted with it when."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.arithmetic import spans, unit, unit_rows
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.placement import NEGATIVE
from scoring.methods.stored_names import stored
from scoring.methods.suggestions.likeness import tf_idf
from scoring.methods.suggestions.paths import strongest
from scoring.methods.ties import CLOCK_SLACK

KEYWORDS = 50  # kept of each post. Bound
EPOCH = pd.Timestamp("1970-01-01")


@stored("feed.posts")
@dataclass(frozen=True)
class Posts:
    """In the order of `Community.posts`."""

    ids: pd.DataFrame  # `id`
    authors: np.ndarray
    days: np.ndarray  # from 1970; NaN with no time, or one in the future
    words: sparse.csr_array  # TF-IDF, in rows of unit length
    fields: np.ndarray  # the scores of the fields that it is in, likewise; no columns without a fit of fields
    field_names: list[str]

    @classmethod
    def of(cls, data: Community, context: Context) -> Self:
        from scoring.methods.fields.corpus import post_words

        context.progress(0, "Reading the posts")
        count, placed = len(data.posts), context.upstream.get("fields")
        words = unit_rows(strongest(tf_idf(post_words(data, context).log1p()), KEYWORDS))
        fields = placed.scores[:count] * (placed.regions[:count] != NEGATIVE) if placed else np.zeros((count, 0))
        days, names = in_days(data.posts["time"], context.now), placed.names if placed else []
        return cls(data.posts[["id"]], data.posts["user"].to_numpy(), days, words, unit(fields).astype("f4"), names)

    def __len__(self) -> int:
        return len(self.authors)

    def positions(self, ids: list[str]) -> np.ndarray:
        """-1 for a post that the fit has not seen."""
        return self._index.get_indexer(ids)

    def likeness(self, post: int) -> tuple[np.ndarray, np.ndarray]:
        """Each post's cosine with this one, by words and by fields."""
        return self.words @ self.words[[post]].toarray()[0], self.fields @ self.fields[post]

    def until(self, day: float) -> np.ndarray:
        """Those that were there on that day, the oldest first. Those with no time are the oldest."""
        order, days = self._by_age
        return order[: np.searchsorted(days, day, "right")]

    def written_by(self, people: np.ndarray) -> np.ndarray:
        order, authors = self._by_author
        return order[spans(np.searchsorted(authors, people), np.searchsorted(authors, people, "right"))[1]]

    @cached_property
    def _by_age(self) -> tuple[np.ndarray, np.ndarray]:
        return _sorted(np.nan_to_num(self.days, nan=-np.inf))

    @cached_property
    def _by_author(self) -> tuple[np.ndarray, np.ndarray]:
        return _sorted(self.authors)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.ids["id"], dtype=object)


def _sorted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(values, kind="stable")
    return order, values[order]


def in_days(times: pd.Series, now: pd.Timestamp) -> np.ndarray:
    return ((times.where(times <= now + CLOCK_SLACK) - EPOCH) / pd.Timedelta(days=1)).to_numpy(float)


def reactions(data: Community, now: pd.Timestamp) -> pd.DataFrame:
    """`user`, `post`, `count` and `day` of the friendly interactions with others' posts, earliest first."""
    rows, posts = data.interactions, data.interaction_posts
    authors = np.append(data.posts["user"], -1)[posts]
    found = rows[["user", "count"]].assign(post=posts, day=in_days(rows["time"], now))
    found = found[(posts >= 0) & (rows["user"] != authors) & (rows["count"] > 0) & ~(rows["weight"] < 0)]
    return found.sort_values(["day", "user", "post"], na_position="first", ignore_index=True)
