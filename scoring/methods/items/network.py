"""The directed, weighted network between people."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.methods.community import Community

ENDS = ["user", "friend"]
# Someone with more links than this is a hub. Paths through a hub take time with the square of its links, and say little
# of the two at their ends. It lies above the busiest people of the public trust networks, such as Epinions. Bound
HUB = 3000


def social_network(data: Community, ties: Any = None) -> sparse.csr_array:
    """One edge per ordered pair: follows, friendships both ways, and interactions from initiator to recipient.

    The weight is the imported one (a follow's, else a friendship's, else the sum of the interactions'); else
    1 + 4 * tie strength where the two interact; else 1. There are no self-loops and no weights of 0 or less.
    """
    acts = data.interactions.rename(columns={"to_user": "friend"}).groupby(ENDS)["weight"].sum(min_count=1)
    edges = pd.concat([data.links, acts.reset_index()]).groupby(ENDS)["weight"].first()
    edges = edges[~edges.index.isin(pd.MultiIndex.from_frame(data.distrust))]
    user, friend = (edges.index.get_level_values(end).to_numpy(np.int32) for end in ENDS)
    weight = np.ones(len(edges))
    if ties is not None and len(acts):
        interact = edges.index.isin(acts.index) | edges.index.isin(acts.index.swaplevel())
        weight[interact] += 4 * ties.strengths(user[interact], friend[interact])
    weight = np.where(edges.isna(), weight, edges)
    kept = (user != friend) & (weight > 0)
    return sparse.csr_array((weight[kept], (user[kept], friend[kept])), shape=(data.n_users, data.n_users))


def hubs_of(network: sparse.csr_array) -> np.ndarray:
    """Per person, whether over `HUB` edges leave them or reach them."""
    return np.maximum(np.diff(network.indptr), np.bincount(network.indices, minlength=network.shape[0])) > HUB


def without(network: sparse.csr_array, people: np.ndarray) -> sparse.csr_array:
    """Less every edge at one of the people marked."""
    edges = network.tocoo()
    kept = ~people[edges.row] & ~people[edges.col]
    return sparse.csr_array((edges.data[kept], (edges.row[kept], edges.col[kept])), shape=network.shape)
