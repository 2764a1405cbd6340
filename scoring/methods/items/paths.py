"""Lists a few of the paths between two people, for display. Listing all of them would take exponential time."""

from itertools import islice, pairwise, takewhile
from typing import NamedTuple

import networkx as nx
from scipy import sparse


class Path(NamedTuple):
    people: list[int]  # in the direction of its edges
    weights: list[float]


def paths_between(network: sparse.csr_array, one: int, other: int, limit: int, most: int) -> list[Path]:
    """Up to `most` simple paths of up to `limit` edges in each direction, shortest first."""
    graphs = (network, network.T.tocsr())
    leaving, arriving = (
        sparse.csgraph.dijkstra(g, indices=[one, other], unweighted=True, limit=limit - 1) for g in graphs
    )
    edges = network.tocoo()
    found = []
    for side, (source, target) in enumerate([(one, other), (other, one)]):
        useful = leaving[side][edges.row] + 1 + arriving[1 - side][edges.col] <= limit
        if useful.any():
            graph = nx.DiGraph()
            graph.add_weighted_edges_from(
                zip(*(part[useful].tolist() for part in (*edges.coords, edges.data)), strict=True)
            )
            short = takewhile(lambda path: len(path) <= limit + 1, nx.shortest_simple_paths(graph, source, target))
            found += [Path(path, [graph[a][b]["weight"] for a, b in pairwise(path)]) for path in islice(short, most)]
    return sorted(found, key=lambda path: len(path.people))
