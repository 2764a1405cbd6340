"""SRUI's neighbours, found by propagating the number and the total weight of the paths of each length."""

import numpy as np
from numba import njit

from scoring.methods.models.blocks import Rows
from scoring.methods.models.kernels.selection import best_first, key_of, position_of

# The columns of the totals per person: paths, then the sums over them of r / (1 + sd), r and sd, then the least sd.
PATHS, TRUST, WEIGHT, LENGTH, HOPS = range(5)


@njit(nogil=True, cache=True)
def nearest(
    users: np.ndarray, forward: Rows, backward: Rows, onward: Rows, back: Rows, limit: int, top: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each user's `top` neighbours by fewest hops, then SRP, with their hops, SST and SRP. Rows are padded with -1.

    It counts simple paths of up to `limit` edges. That is exact on an acyclic network, and on any other up to three.
    A path's first edge is one of `forward` or `backward`, and the rest of `onward` or `back`, which omit hubs.
    """
    n = len(forward.starts) - 1
    neighbours, hops = np.full((len(users), top), -1, np.int32), np.zeros((len(users), top), np.int32)
    sst, srp = np.zeros((len(users), top)), np.zeros((len(users), top))
    totals, layers, needed = np.zeros((n, 5)), np.zeros((2, n, 2)), np.zeros(n, np.bool_)
    near, frontiers, keys = np.empty(n, np.int32), np.empty((2, n + 1), np.int32), np.empty(n, np.int64)
    for row, user in enumerate(users):
        # A person with enough direct links needs the paths to those alone.
        count = 0
        for edges in (forward, backward):
            for other in edges.columns[edges.starts[user] : edges.starts[user + 1]]:
                if not needed[other]:
                    needed[other], near[count] = True, other
                    count += 1
        needed[near[:count]] = False
        ends = near[: count if count >= top else 0].copy()
        count = _spread(user, forward, onward, back, ends, limit, totals, near, np.int64(0), layers, frontiers)
        count = _spread(user, backward, back, onward, ends, limit, totals, near, count, layers, frontiers)
        kept = distance = 0
        while kept < min(top, count):
            distance += 1
            ring = 0
            for other in near[:count]:
                if totals[other, HOPS] == distance:
                    keys[ring] = key_of(_measures(totals, other)[1], other)
                    ring += 1
            for key in best_first(keys[:ring], top - kept):
                other = position_of(key)
                neighbours[row, kept], hops[row, kept] = other, distance
                sst[row, kept], srp[row, kept] = _measures(totals, other)
                kept += 1
        for other in near[:count]:
            for column in range(5):
                totals[other, column] = 0
    return neighbours, hops, sst, srp


@njit(nogil=True, cache=True)
def _measures(totals: np.ndarray, other: int) -> tuple[float, float]:
    """Eq. 5: SST = mean of r / (1 + sd). Eq. 7: SRP = SST * |SST - sum of r / sum of sd|."""
    sst = totals[other, TRUST] / totals[other, PATHS]
    return sst, sst * abs(sst - totals[other, WEIGHT] / totals[other, LENGTH])


@njit(nogil=True, cache=True)
def _spread(
    user: int,
    first: Rows,
    edges: Rows,
    reverse: Rows,
    ends: np.ndarray,
    limit: int,
    totals: np.ndarray,
    reached: np.ndarray,
    count: int,
    layers: np.ndarray,
    frontiers: np.ndarray,
) -> int:
    """Adds the paths that leave `user` to `totals`, and returns how many people `reached` now lists.

    A layer holds, per person, the number and the total weight of the paths of one length that end there. Where
    `ends` are given, the longest paths are counted only for them.
    """
    layers[0, user, 0] = 1
    frontiers[0, 0], size = user, 1
    for length in range(1, limit + 2):
        before, after = layers[(length - 1) % 2], layers[length % 2]
        sources, targets = frontiers[(length - 1) % 2, :size], frontiers[length % 2]
        if length > limit:
            size = 0
        elif length == 1:
            size = _push(user, sources, first, before, after, targets)
        elif length == limit and len(ends):
            size = _pull(ends, reverse, before, after, targets)
        else:
            size = _push(user, sources, edges, before, after, targets)
        for source in sources:
            before[source, 0] = before[source, 1] = 0
        if size == 0:
            break
        if length == 3:
            _drop_round_trips(user, first, edges, after)
        for target in targets[:size]:
            paths, weight = after[target, 0], after[target, 1]
            if paths == 0:
                continue
            if totals[target, PATHS] == 0:
                reached[count], totals[target, HOPS] = target, length
                count += 1
            totals[target, PATHS] += paths
            totals[target, TRUST] += weight / (1 + length)
            totals[target, WEIGHT] += weight
            totals[target, LENGTH] += paths * length
            totals[target, HOPS] = min(totals[target, HOPS], length)
    return count


@njit(nogil=True, cache=True)
def _push(
    user: int, sources: np.ndarray, edges: Rows, before: np.ndarray, after: np.ndarray, targets: np.ndarray
) -> int:
    """Extends every path by one edge, except back to `user`. Lists where they end, and returns how many that is."""
    size = 0
    for source in sources:
        paths, weight = before[source, 0], before[source, 1]
        for edge in range(edges.starts[source], edges.starts[source + 1] if paths else 0):
            target = edges.columns[edge]
            if target != user:
                targets[size] = target
                size += after[target, 0] == 0
                after[target, 0] += paths
                after[target, 1] += weight + paths * edges.values[edge]
    return size


@njit(nogil=True, cache=True)
def _pull(ends: np.ndarray, reverse: Rows, before: np.ndarray, after: np.ndarray, targets: np.ndarray) -> int:
    """The same, for the paths that then end at one of `ends`."""
    for place, end in enumerate(ends):
        targets[place] = end
        for edge in range(reverse.starts[end], reverse.starts[end + 1]):
            source = reverse.columns[edge]
            after[end, 0] += before[source, 0]
            after[end, 1] += before[source, 1] + before[source, 0] * reverse.values[edge]
    return len(ends)


@njit(nogil=True, cache=True)
def _drop_round_trips(user: int, first: Rows, edges: Rows, layer: np.ndarray) -> None:
    """Takes out user > v > b > v, the only walk of three edges that avoids `user` and is not simple."""
    for link in range(first.starts[user], first.starts[user + 1]):
        friend = first.columns[link]
        for out in range(edges.starts[friend], edges.starts[friend + 1]):
            other = edges.columns[out]
            start, end = edges.starts[other], edges.starts[other + 1]
            back = start + np.searchsorted(edges.columns[start:end], friend)
            if other != user and back < end and edges.columns[back] == friend:
                layer[friend, 0] -= 1
                layer[friend, 1] -= first.values[link] + edges.values[out] + edges.values[back]
