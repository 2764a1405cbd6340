"""AFP-IH as plain loops over networkx graphs: the tests' oracle, and the benchmark's point of comparison."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import networkx as nx

from scoring.methods.community import Community
from scoring.methods.fields.placement import BOUNDARY, POSITIVE, Placement

Pair = tuple[int, int]
REGIONS = (POSITIVE, BOUNDARY)
NO_DOCUMENT = [(POSITIVE, -1)]


class PlainAfpIh:
    """Each person's weights and shares are worked out once, as a careful programmer would."""

    def __init__(self, data: Community, fields: Placement, by_field: bool = True, by_habit: bool = True) -> None:
        self.by_field, self.by_habit, self.n_fields = by_field, by_habit, len(fields.names)
        gamma = (1 + fields.alpha) / (1 + 2 * fields.alpha + fields.beta)
        self.gammas = {POSITIVE: gamma, BOUNDARY: 1 - gamma}
        places = [
            [(region, field) for field, region in enumerate(row) if region in REGIONS]
            for row in fields.regions.tolist()
        ]
        self.log = _interaction_graph(data, places)
        self.friends = _friend_graph(data, self.log)
        self.strengths = {user: self._interaction_strengths(user) for user in self.log}
        posts = defaultdict(list)
        for document, user in enumerate(data.posts["user"].tolist()):
            posts[user].append(places[document])
        self.shares = {user: self._post_shares(own) for user, own in posts.items()}
        posting = [(i, j) for i, j in self.friends.edges() if i in self.shares and j in self.shares]
        self.largest_distance = max((self._distance(i, j) for i, j in posting), default=0)

    def scores(self, pairs: Iterable[Pair]) -> dict[Pair, float]:
        return {pair: self._score(*pair) for pair in pairs}

    def _score(self, i: int, j: int) -> float:
        interaction = self.strengths[i].get(j, 0)
        common = _divide(len(set(self.friends[i]) & set(self.friends[j])), self.friends.out_degree(i))
        # Someone with no post in any field is like nobody.
        both_post = all(any(map(any, self.shares.get(one, {}).values())) for one in (i, j))
        similarity = max(0, self.largest_distance - self._distance(i, j)) if both_post else 0
        return 0.4 * interaction + 0.3 * common + 0.3 * similarity

    def _interaction_strengths(self, user: int) -> dict[int, float]:
        edges = list(self.log.out_edges(user, data=True))
        total = sum(edge["count"] for _, _, edge in edges)
        types: Counter[str] = Counter()
        placed: Counter[Pair] = Counter()
        in_region: Counter[int] = Counter()
        people = defaultdict(set)
        for _, other, edge in edges:
            types[edge["type"]] += edge["count"]
            for region, field in edge["places"]:
                placed[region, field] += edge["count"]
                in_region[region] += edge["count"]
                people[region, field].add(other)

        def log(value: float) -> float:
            return max(math.log(value), math.log(1 + 1 / total))

        habit = {kind: n / total * log(total / (n + 1)) if self.by_habit else 1 for kind, n in types.items()}
        preference = {
            place: n / in_region[place[0]] * log((total + 1) / (len(people[place]) + 1)) if self.by_field else 1
            for place, n in placed.items()
        }
        strengths: dict[int, float] = defaultdict(float)
        for _, other, edge in edges:
            for place in edge["places"]:
                strengths[other] += self.gammas[place[0]] * habit[edge["type"]] * preference[place] * edge["count"]
        largest = max(strengths.values(), default=0)
        return {other: _divide(strength, largest) for other, strength in strengths.items()}

    def _post_shares(self, posts: list[list[Pair]]) -> dict[int, list[float]]:
        found = Counter(place for post in posts for place in post)
        return {region: [found[region, field] / len(posts) for field in range(self.n_fields)] for region in REGIONS}

    def _distance(self, i: int, j: int) -> float:
        return sum(self.gammas[r] * math.dist(self.shares[i][r], self.shares[j][r]) for r in REGIONS)


def _interaction_graph(data: Community, places: list[list[Pair]]) -> Any:
    graph = nx.empty_graph(data.n_users, nx.MultiDiGraph)
    columns = (data.interactions[name].tolist() for name in ("user", "to_user", "type", "count"))
    for user, other, kind, count, document in zip(*columns, data.interaction_documents.tolist(), strict=True):
        if user != other and count:
            graph.add_edge(
                user, other, type=kind, count=count, places=places[document] if document >= 0 else NO_DOCUMENT
            )
    return graph


def _friend_graph(data: Community, log: Any) -> Any:
    graph = nx.empty_graph(data.n_users, nx.DiGraph)
    mutual, follows = (links[["user", "friend"]].to_numpy().tolist() for links in (data.friendships, data.follows))
    graph.add_edges_from((i, j) for i, j in [*mutual, *(pair[::-1] for pair in mutual), *follows] if i != j)
    if not graph.number_of_edges():
        graph.add_edges_from([*log.edges(), *((j, i) for i, j in log.edges())])
    return graph


def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0
