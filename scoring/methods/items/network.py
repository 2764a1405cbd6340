"""The directed, weighted network between people."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.community import Community

ENDS = ["user", "friend"]


def social_network(data: Community, ties: Any = None) -> sparse.csr_array:
    """One edge per ordered pair: follows, friendships both ways, and interactions from initiator to recipient.

    The weight is the imported one (a follow's, else a friendship's, else the sum of the interactions'); else
    1 + 4 * tie strength where the two interact; else 1. There are no self-loops and no weights of 0 or less.
    """
    acts = data.interactions.rename(columns={"to_user": "friend"}).groupby(ENDS)["weight"].sum(min_count=1)
    edges = pd.concat([data.links, acts.reset_index()]).groupby(ENDS)["weight"].first()
    user, friend = (edges.index.get_level_values(end).to_numpy(np.int32) for end in ENDS)
    weight = np.ones(len(edges))
    if ties is not None and len(acts):
        interact = edges.index.isin(acts.index) | edges.index.isin(acts.index.swaplevel())
        weight[interact] += 4 * ties.strengths(user[interact], friend[interact])
    weight = np.where(edges.isna(), weight, edges)
    kept = (user != friend) & (weight > 0)
    return sparse.csr_array((weight[kept], (user[kept], friend[kept])), shape=(data.n_users, data.n_users))
