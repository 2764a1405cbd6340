"""Goes through the past again: what could each reader have been shown, just before they interacted with a post?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.evaluation.splits import until
from scoring.methods.feed.base import offered, pool_of
from scoring.methods.feed.blend import Features
from scoring.methods.feed.posts import EPOCH, Posts
from scoring.methods.feed.signals import Discussions, Readers, Signals

# Closeness and interests are worked out afresh so many times, or less often if that would read more rows. Bound
MOST_PERIODS, MOST_ROWS = 12, 600_000
SECOND = 1 / 86_400  # in days


class Visit(NamedTuple):
    reader: int
    post: int  # the one that they went on to interact with
    posts: np.ndarray  # the candidates, which may lack it
    features: Features


def first_reactions(posts: Posts, reactions: pd.DataFrame) -> pd.DataFrame:
    """Each reader's first dated interaction with each post that was there before it."""
    rows = reactions.drop_duplicates(["user", "post"])
    return rows[rows["day"].notna() & ~(posts.days[rows["post"]] > rows["day"])]


def replay(data: Community, posts: Posts, rows: pd.DataFrame, asked: pd.DataFrame, context: Context) -> Iterator[Visit]:
    """A visit for each of some `first_reactions` among the `rows`, in their order. No feature knows of a later row."""
    days, discussed = rows["day"].fillna(-np.inf).to_numpy(), rows["post"].to_numpy()
    discussions, told = Discussions.of(posts, rows[:0]), 0
    pool = there = posts.until(np.inf)[:0]
    by_user = rows.groupby("user").indices
    periods = int(np.clip(MOST_ROWS // (len(data.interactions) + len(data.links) + 1), 1, MOST_PERIODS))
    for number, period in enumerate(filter(len, np.array_split(asked[["user", "post", "day"]].to_numpy(), periods))):
        context.progress(number / periods, "Replaying the interactions")
        start = period[0, 2] - SECOND
        past = until(data, EPOCH + pd.Timedelta(days=start))
        readers = Readers.of(past, posts, rows[days <= start], context)
        for user, post, day in period:
            reader, earlier = int(user), int(np.searchsorted(days, day))
            seen, there = len(there), posts.until(day)
            # A discussion only grows, so a post can come into the pool only when it is new or has just been discussed.
            contenders = np.union1d(np.r_[pool, there[seen:]], discussed[told:earlier])
            discussions, told = discussions.after(rows[told:earlier]), earlier
            signals = Signals(posts, readers, discussions, posts.days[there[-1]])
            pool = pool_of(signals, there, contenders[~(posts.days[contenders] > day)])
            own = by_user[reader]
            candidates = np.setdiff1d(offered(signals, reader, pool, day), discussed[own[own < earlier]])
            yield Visit(reader, int(post), candidates, signals.features(reader, signals.candidates(reader, candidates)))
