"""Posts, and the interactions that they draw.

An interaction has one of three motives, and only the first says anything about closeness: the friend, the topic (a
post in one's favourite field, whoever wrote it), or the habit of liking whatever scrolls by.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from socialrec.datasets.generated import writing
from socialrec.datasets.generated.network import Network
from socialrec.datasets.generated.population import Population
from socialrec.datasets.generated.sampling import DAY, Urns, before_end, columns_by_weight, numbered, texts_at, weighted
from socialrec.datasets.generated.writing import OFF_TOPIC, TOPICS

TYPES = ["like", "comment", "reply", "message"]
LIKE, COMMENT, REPLY, MESSAGE = range(len(TYPES))
FRIEND, TOPIC, HABIT = range(3)
SHARE_FOR_TOPIC = 0.35  # of what is not done out of habit
DAYS = 180


@dataclass(frozen=True)
class Acts:
    """An entry per interaction, in order of time."""

    edge: np.ndarray  # a position in the network's arrays
    post: np.ndarray  # -1 for a message
    type: np.ndarray
    age: np.ndarray  # in seconds
    written: np.ndarray  # the positions of those with text
    topic: np.ndarray  # of each text


class Activity:
    def __init__(self, people: Population, network: Network) -> None:
        self.people, self.network = people, network
        rng, n = people.stream("posts"), people.sizes.posts
        never_posts = rng.random(people.sizes.people) < 0.05
        self.post_ids = numbered("p", n)
        self.author = rng.permutation(weighted(people.energy * ~never_posts, n, rng))
        self.topic = columns_by_weight(people.topic_tastes, self.author, rng)
        aside = rng.integers(OFF_TOPIC, size=n)
        self.aside = np.where((rng.random(n) < 0.25) & (aside != self.topic), aside, -1)
        self.age = np.sort(rng.uniform(0, DAYS * DAY, n))[::-1]

    def posts(self) -> pd.DataFrame:
        people = self.people
        text = writing.posts(people.language[self.author], self.topic, self.aside, people.stream("post texts"))
        user = texts_at(people.ids, self.author)
        return pd.DataFrame({"id": self.post_ids, "user": user, "text": text, "time": before_end(self.age)})

    def interactions(self) -> pd.DataFrame:
        acts, people = self._acts, self.people
        language = people.language[self.author[acts.post[acts.written]]]
        comments = writing.comments(language, acts.topic, people.stream("comment texts"))
        comment_of = np.full(len(acts.edge), -1)
        comment_of[acts.written] = np.arange(len(acts.written))
        return people.named(user=self.network.user[acts.edge], to_user=self.network.friend[acts.edge]).assign(
            type=texts_at(TYPES, acts.type),
            id=numbered("a", len(acts.edge)),
            text=texts_at(comments, comment_of),
            post=texts_at(self.post_ids, acts.post),
            time=before_end(acts.age),
        )

    def document_fields(self) -> pd.DataFrame:
        acts = self._acts
        comment_ids = "i:" + texts_at(numbered("a", len(acts.edge)), acts.written)
        fields = [*TOPICS[:OFF_TOPIC], ""]
        return pd.DataFrame(
            {
                "document": pd.concat([self.post_ids, comment_ids], ignore_index=True),
                "field": texts_at(fields, np.concatenate([self.topic, acts.topic])),
                "also": texts_at(fields, np.concatenate([self.aside, np.full(len(acts.topic), -1)])),
            }
        )

    @cached_property
    def _acts(self) -> Acts:
        rng, people, network = self.people.stream("interactions"), self.people, self.network
        n = people.sizes.people
        by_author = Urns(self.author, np.ones(len(self.author)), n)
        by_topic = Urns(self.author * len(TOPICS) + self.topic, np.ones(len(self.author)), n * len(TOPICS))
        lure = network.friend * len(TOPICS) + people.favourite_topic[network.user]
        pulls = self._pulls(by_topic.sizes[lure], by_author.sizes[network.friend])
        motive, edge = np.divmod(weighted(pulls.ravel(), people.sizes.interactions, rng), len(network.user))

        habit = people.liking_habit[network.user[edge]]
        messages = (motive == FRIEND) & ((rng.random(len(edge)) < 0.15) | (by_author.sizes[network.friend[edge]] == 0))
        post = np.full(len(edge), -1, np.int32)
        any_post = ~messages & (motive != TOPIC)
        post[any_post] = by_author.draw(network.friend[edge[any_post]], rng)
        post[motive == TOPIC] = by_topic.draw(lure[edge[motive == TOPIC]], rng)
        types = np.where(messages & (habit < 1), MESSAGE, LIKE).astype(np.int8)

        # Words cost more than a like, so they go mostly to friends. An exponential race draws them by weight.
        eagerness = np.array([1, 0.3, 0])[motive] * (1 - habit) * ~messages
        if people.sizes.comments > np.count_nonzero(eagerness):
            raise ValueError("There are too few interactions for so many comments.")
        written = np.argsort(-eagerness / rng.exponential(size=len(edge)))[: people.sizes.comments]
        types[written] = np.where(rng.random(len(written)) < 0.75, COMMENT, REPLY)

        age = rng.uniform(0, DAYS * DAY, len(edge))
        age[~messages] = np.maximum(0, self.age[post[~messages]] - rng.exponential(DAY / 4, np.sum(~messages)))
        order = np.argsort(-age)
        edge, post, types, age = edge[order], post[order], types[order], age[order]
        written = np.flatnonzero((types == COMMENT) | (types == REPLY))
        topic = np.where(rng.random(len(written)) < 0.75, self.topic[post[written]], OFF_TOPIC)
        return Acts(edge, post, types, age, written, topic)

    def _pulls(self, posts_in_favourite: np.ndarray, posts: np.ndarray) -> np.ndarray:
        """The expected interactions by motive and edge, up to a constant."""
        user = self.network.user
        habit = 0.6 * self.people.liking_habit[user]
        shares = [(1 - habit) * (1 - SHARE_FOR_TOPIC), (1 - habit) * SHARE_FOR_TOPIC, habit]
        draws = [self.network.closeness**1.5, posts_in_favourite, posts]
        pulls = [share * draw / (draw.mean() or 1) for share, draw in zip(shares, draws, strict=True)]
        return self.people.energy[user] * np.array(pulls)
