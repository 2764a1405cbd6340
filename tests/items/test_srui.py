from collections import defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.methods.base import CannotFit, Context
from scoring.methods.community import Community
from scoring.methods.items.network import social_network
from scoring.methods.items.srui import Srui
from tests.items.tables import TABLE_1, fit, links, listed, predicted, ratings

PEOPLE = 7
pairs = st.tuples(st.integers(0, PEOPLE - 1), st.integers(0, PEOPLE - 1)).filter(lambda pair: pair[0] != pair[1])
networks = st.dictionaries(pairs, st.floats(0.1, 9), min_size=1, max_size=30)
quick = settings(max_examples=60, deadline=None, derandomize=True)


def neighbours(follows, user, **params):
    data, srui = fit(Srui, params, follows=follows)
    found = srui.neighbours_of(data.users["id"].tolist().index(user))
    return found.set_index(data.users["id"].to_numpy()[found["neighbour"]])


def from_stretches(graph, stretches):
    """Hops, SST and SRP per neighbour, straight from Eq. 5 and 7, given (neighbour, path to or from them)."""
    seen = defaultdict(list)
    for other, path in stretches:
        seen[other].append((len(path) - 1, sum(graph[a][b]["weight"] for a, b in pairwise(path))))
    measures = {}
    for other, found in seen.items():
        sd, r = np.array(found).T
        sst = np.mean(r / (1 + sd))
        measures[other] = pytest.approx((sd.min(), sst, sst * abs(sst - r.sum() / sd.sum())))
    return measures


def fast_path(edges, hops, count=PEOPLE):
    follows = links(*((a, b, weight) for (a, b), weight in edges.items()))
    _, srui = fit(Srui, {"hops": hops, "neighbours": count}, users=pd.DataFrame({"id": range(PEOPLE)}), follows=follows)
    found = (srui.neighbours_of(user).itertuples(index=False) for user in range(PEOPLE))
    return [{other: tuple(measures) for other, *measures in rows} for rows in found]


def graph_of(edges):
    graph = nx.empty_graph(PEOPLE, nx.DiGraph)
    graph.add_weighted_edges_from((a, b, weight) for (a, b), weight in edges.items())
    return graph


def test_it_reproduces_table_1_of_the_paper():
    found = neighbours(TABLE_1, "4", hops=None).sort_index()
    assert found.index.tolist() == ["1", "2", "3", "6", "7"]
    assert found["sst"].tolist() == pytest.approx([1, 2, 0.5, 2.125, 2.1])
    assert found["srp"].tolist() == pytest.approx([1, 2, 0.25, 2.3906, 1.54], abs=1e-4)
    rbar = found["sst"] + found["srp"] / found["sst"]
    assert rbar.tolist() == pytest.approx([2, 3, 1, 3.25, 2.8333], abs=1e-4)


def test_three_hops_leave_out_the_longer_path_to_7():
    assert neighbours(TABLE_1, "4").loc["7", ["sst", "srp"]].tolist() == pytest.approx([2, 2])


def test_neighbours_are_kept_by_fewest_hops_then_srp_then_id():
    assert neighbours(TABLE_1, "4", neighbours=4).index.tolist() == ["6", "1", "3", "2"]


@quick
@given(networks, st.permutations(range(PEOPLE)))
def test_without_cycles_it_equals_the_enumeration_of_complete_paths(edges, names):
    edges = {(names[min(pair)], names[max(pair)]): weight for pair, weight in edges.items()}
    graph = graph_of(edges)
    sources = [node for node in graph if not graph.in_degree(node)]
    sinks = [node for node in graph if not graph.out_degree(node)]
    complete = [path for source in sources for path in nx.all_simple_paths(graph, source, sinks)]
    for user, found in enumerate(fast_path(edges, hops=None)):
        through = [(path, path.index(user)) for path in complete if user in path]
        stretches = [
            (other, path[min(at, to) : max(at, to) + 1])
            for path, at in through
            for to, other in enumerate(path)
            if other != user
        ]
        assert found == from_stretches(graph, stretches)


@quick
@given(networks, st.integers(1, 3) | st.just(3))
def test_with_cycles_it_equals_the_enumeration_of_simple_paths(edges, hops):
    graph = graph_of(edges)
    for user, found in enumerate(fast_path(edges, hops)):
        stretches = [
            (other, path)
            for other in set(graph) - {user}
            for ends in ((user, other), (other, user))
            for path in nx.all_simple_paths(graph, *ends, cutoff=hops)
        ]
        assert found == from_stretches(graph, stretches)


@quick
@given(networks, st.integers(1, 3), st.integers(1, 4))
def test_fewer_neighbours_are_the_first_of_all(edges, hops, count):
    for few, everyone in zip(fast_path(edges, hops, count), fast_path(edges, hops), strict=True):
        assert few == {other: pytest.approx(everyone[other]) for other in list(everyone)[:count]}


@pytest.mark.parametrize("hops", [4, None])
def test_it_refuses_more_than_three_hops_on_a_network_with_cycles(hops):
    with pytest.raises(CannotFit, match="cycles"):
        fit(Srui, {"hops": hops}, friendships=links(*pairwise("abcde")))


def test_weights_that_overflow_are_refused():
    with pytest.raises(CannotFit, match="smaller link weights"):
        fit(Srui, follows=links(("a", "b", 1e200)))


def test_an_edge_weighs_as_imported_else_by_tie_strength_else_1():
    class Ties:
        def strengths(self, users, others):
            return np.where(users < others, 0.5, 0.25)

    data = Community.from_tables(
        follows=links(("a", "b", 7), ("a", "a", 2), ("d", "a", 0), ("d", "b", None)),
        friendships=links(("a", "b", None), ("a", "c", None)),
        interactions=pd.DataFrame(
            [("a", "b", None), ("c", "a", None), ("c", "d", 2), ("c", "d", 4), ("d", "a", None)],
            columns=["user", "to_user", "weight"],
        ),
    )
    assert social_network(data, Ties()).toarray().tolist() == [[0, 7, 3, 0], [2, 0, 0, 0], [2, 0, 0, 6], [0, 1, 0, 0]]
    assert Srui.fit(data, Srui.Params(), Context(upstream={"ties": Ties()})).network[0, 2] == 3


def test_items_rank_by_the_srp_of_the_neighbours_who_liked_them():
    data, srui = fit(
        Srui,
        follows=links(("me", "near", 4), ("me", "far", 2)),
        ratings=ratings(
            *[("near", item, stars) for item, stars in [("both", 5), ("near's", 5), ("mine", 5), ("disliked", 3)]],
            *[("far", "both", 4), ("far", "far's", None), ("me", "mine", 4), ("stranger", "other", 1)],
        ),
    )
    lists = srui.rank(np.array([1]), 10)
    assert listed(data, srui, "me") == ["both", "near's", "far's"]
    assert lists.score.tolist() == [5, 4, 1]
    assert lists.people["neighbours"].tolist() == [[2, 0], [2, -1], [0, -1]]
    assert lists.numbers["rating"] == pytest.approx(srui.predict(lists.user, lists.candidate)["score"])


def test_a_rating_is_the_biases_plus_the_shrunk_residual_of_the_neighbours():
    data, srui = fit(
        Srui, follows=links(("me", "friend")), ratings=ratings(("friend", "x", 5), ("other", "x", 1), ("other", "y", 3))
    )
    friend, me, x = np.array([0]), np.array([1]), np.array([0])
    expected = srui.biases.rate(me, x) + (1 - srui.biases.rate(friend, x)) / 6
    assert predicted(data, srui, "me", "x") == pytest.approx(1 + 4 * expected[0])
    assert predicted(data, srui, "stranger", "unknown") == pytest.approx(3)
    assert srui.covers(np.array([1, 1, -1]), np.array([0, 1, 0])).tolist() == [True, False, False]


def test_no_path_leads_through_someone_who_is_everybodys_friend():
    people = [f"p{number}" for number in range(3100)]
    friendships = links(*(("hub", person) for person in people), ("p0", "p1"), ("p1", "p2"))
    data, srui = fit(Srui, friendships=friendships)
    ids = data.users["id"].to_numpy()
    found = srui.neighbours_of(ids.tolist().index("p0"))
    assert dict(zip(ids[found["neighbour"]], found["hops"], strict=True)) == {"hub": 1, "p1": 1, "p2": 2}
    assert len(srui.neighbours_of(0)) == 35
    assert "1 person has over 3,000 links" in srui.report()["notes"][0]
