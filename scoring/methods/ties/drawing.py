"""Lays out someone's friends on rings, the closest innermost, with those who know each other side by side.

A force layout turns a few hundred friends into a tangle. On rings nobody overlaps, and distance means one thing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from scoring.methods.arithmetic import ratio
from scoring.methods.lists import Lists
from scoring.methods.ties.base import TieMethod

FIRST_RING, RING_GROWTH = 7, 10  # people on the first ring, and more on each further one. Convention
SMALLEST_GROUP = 3  # to get a colour. Convention
TIES_EACH = 8  # drawn per friend. Bound


@dataclass(frozen=True)
class Drawing:
    """People are numbered by their place among the friends."""

    points: list[list[float]]  # within the unit circle
    groups: list[int]  # from 1 for the largest; 0 for none
    ties: list[tuple[int, int, float]]  # from, to and score; each friend's strongest first


def draw(method: TieMethod, friends: np.ndarray, linked: np.ndarray) -> Drawing:
    """`friends` are positions, closest first, with -1 for someone whom the fit does not know.

    `linked` is 1 where one of them has another for a friend.
    """
    groups, order = _circles(np.maximum(linked, linked.T))
    return Drawing(_rings(order).round(4).tolist(), groups.tolist(), _ties(method, friends, linked))


def _circles(linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Groups, and each person's place round the circle: average linkage, cut where modularity is highest."""
    n = len(linked)
    if not linked.any():
        return np.zeros(n, int), np.arange(n)
    tree = hierarchy.linkage(pdist(linked + np.eye(n), "cosine").clip(0), "average")
    cuts = [hierarchy.fcluster(tree, height, "distance") for height in np.arange(0.3, 1, 0.02)]
    clusters = max(cuts, key=lambda cut: _modularity(linked, cut))
    sizes = np.bincount(clusters)
    number = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    groups = np.where(sizes >= SMALLEST_GROUP, number, 0)[clusters]
    return groups, np.argsort(np.lexsort((np.argsort(hierarchy.leaves_list(tree)), groups)))


def _modularity(linked: np.ndarray, clusters: np.ndarray) -> float:
    """Newman's Q: the share of links inside clusters, less what chance would put there."""
    total = linked.sum()
    inside = linked[clusters[:, None] == clusters].sum()
    return inside / total - ((np.bincount(clusters, linked.sum(axis=1)) / total) ** 2).sum()


def _rings(order: np.ndarray) -> np.ndarray:
    n = len(order)
    ends = np.cumsum(FIRST_RING + RING_GROWTH * np.arange(n))
    rings = np.split(np.arange(n), ends[ends < n])
    points = np.zeros((n, 2))
    for number, ring in enumerate(rings):
        # Seats are evenly spaced and taken in order, each as near to its person's own angle as the others allow.
        seats, ring = min(n, FIRST_RING + RING_GROWTH * number), ring[np.argsort(order[ring])]
        turn = np.arange(len(ring))
        spare = np.clip(np.round(ratio(order[ring] * seats, n)) - turn, 0, seats - len(ring))
        angles = 2 * np.pi * ratio(turn + np.maximum.accumulate(spare) + number % 2 / 2, seats)
        points[ring] = ((number + 1) / len(rings)) ** 0.75 * np.column_stack([np.sin(angles), -np.cos(angles)])
    return points


def _ties(method: TieMethod, friends: np.ndarray, linked: np.ndarray) -> list[tuple[int, int, float]]:
    """Only each friend's busiest links are scored: 500 friends who all know each other have 250,000."""
    first, second = np.nonzero(linked)
    counts = method.network.counts[friends][:, friends].toarray() * np.outer(friends >= 0, friends >= 0)
    busiest = Lists(first, second, (counts + counts.T)[first, second]).best(TIES_EACH)
    scores = method.predict(friends[busiest.user], friends[busiest.candidate])["score"]
    ties = Lists(busiest.user, busiest.candidate, scores).best(TIES_EACH)
    return list(zip(ties.user.tolist(), ties.candidate.tolist(), ties.score.tolist(), strict=True))
