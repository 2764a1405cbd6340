"""Small communities for the tie-strength tests."""

import numpy as np
import pandas as pd

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.fields.three_way import ThreeWay
from scoring.methods.ties import TASK

IN, EDGE, OUT = 0.9, 0.75, 0.1


def links(*pairs):
    return pd.DataFrame(map(tuple, pairs), columns=["user", "friend"])


def interactions(*rows):
    """From rows of user, recipient, type and count."""
    return pd.DataFrame(rows, columns=["user", "to_user", "type", "count"])


def placement(data, scores):
    scores = np.array(scores, np.float32)
    return ThreeWay([f"field {n}" for n in range(scores.shape[1])], data.documents[["id"]], scores, 0.8, 0.7, {})


def fit(method, data, fields=None, **params):
    implementation = TASK.implementation(method)
    context = Context(upstream={"fields": fields} if fields else {})
    return implementation.fit(data, implementation.Params(**params), context)


def ranked(method, data, user):
    """The ids of a person's friends, best first."""
    ids = data.users["id"]
    return ids[method.rank(np.flatnonzero(ids == user), 100).candidate].tolist()


def all_pairs(data):
    return np.nonzero(~np.eye(data.n_users, dtype=bool))


def worked_example():
    """Four people and the fields diet and sports, small enough to check by hand."""
    posts = {"a1": (IN, EDGE), "a2": (IN, OUT), "b1": (IN, OUT), "b2": (OUT, IN), "c1": (OUT, IN), "d1": (IN, OUT)}
    written = {"i:2": (EDGE, IN), "i:4": (OUT, EDGE), "i:5": (0, 0)}
    data = Community.from_tables(
        friendships=links("AB", "AC", "AD", "BC", "CD"),
        posts=pd.DataFrame({"id": list(posts), "user": list("AABBCD"), "text": "words"}),
        interactions=pd.DataFrame(
            [
                ("1", "A", "B", "like", 6, "b1", ""),
                ("2", "A", "B", "comment", 1, "b1", "words"),
                ("3", "A", "C", "like", 2, "c1", ""),
                ("4", "A", "C", "comment", 2, "c1", "words"),
                ("5", "A", "C", "reply", 1, "c1", "words"),
            ],
            columns=["id", "user", "to_user", "type", "count", "post", "text"],
        ),
    )
    return data, placement(data, [(posts | written)[document] for document in data.documents["id"]])


def random_community(seed):
    """Twelve people and every awkward case: no links, one-way links, self-replies, lost posts, and the silent."""
    random = np.random.default_rng(seed)

    def people(n):
        return random.integers(10, size=n)

    rows, posts = random.integers(1, 60), random.integers(1, 15)
    sizes = {kind: random.choice([0, 15]) for kind in ("friendships", "follows")}
    data = Community.from_tables(
        users=pd.DataFrame({"id": range(12)}),
        posts=pd.DataFrame({"id": range(posts), "user": people(posts), "text": "words"}),
        interactions=pd.DataFrame(
            {
                "user": people(rows),
                "to_user": people(rows),
                "type": random.choice(["like", "comment", "poke"], rows, p=[0.7, 0.2, 0.1]),
                "count": random.integers(0, 5, rows),
                "post": random.integers(posts + 3, size=rows),
                "text": random.choice(["", "words"], rows),
            }
        ),
        **{kind: pd.DataFrame({"user": people(n), "friend": people(n)}) for kind, n in sizes.items()},
    )
    return data, placement(data, random.choice([IN, EDGE, OUT], (len(data.documents), 3)))
