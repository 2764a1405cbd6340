"""Small tables, written as rows."""

import numpy as np
import pandas as pd

from scoring.methods.base import Context
from scoring.methods.community import Community


def links(*rows):
    return pd.DataFrame(rows, columns=["user", "friend", "weight"][: len(rows[0]) if rows else 3])


def ratings(*rows):
    return pd.DataFrame(rows, columns=["user", "item", "rating"][: len(rows[0])])


def fit(method, params=None, context=None, **tables):
    data = Community.from_tables(**tables)
    return data, method.fit(data, method.Params(**params or {}), context or Context(threads=1))


def listed(data, method, user, top=10):
    """The ids in one person's list."""
    lists = method.rank(np.flatnonzero(data.users["id"] == user), top)
    return data.items["id"].iloc[lists.candidate].tolist()


def predicted(data, method, user, item):
    users, items = pd.Index(data.users["id"]).get_indexer([user]), pd.Index(data.items["id"]).get_indexer([item])
    return method.predict(users, items)["score"][0]


# The network of the SRUI paper.
TABLE_1 = links((1, 4, 2), (4, 3, 1), (3, 2, 5), (2, 6, 3), (4, 6, 4), (6, 7, 2))
