from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from scoring.methods.community import Community
from scoring.methods.ties.drawing import TIES_EACH, draw
from tests.ties.examples import fit, links


def drawn(*pairs, strangers=0):
    data = Community.from_tables(friendships=links(*pairs))
    method = fit("auto", data)
    linked = np.pad(method.network.friends[1:, 1:].toarray(), (0, strangers))
    return draw(method, np.append(np.arange(1, data.n_users), np.full(strangers, -1)), linked)


@pytest.mark.parametrize("friends", [1, 2, 7, 8, 30, 151, 500])
def test_closer_friends_stand_nearer_the_centre_and_nobody_overlaps(friends):
    points = np.array(drawn(*(("0", f"f{n}") for n in range(friends))).points)
    distances = np.hypot(*points.T)
    assert (np.diff(distances) > -1e-3).all()
    assert distances.max() == pytest.approx(1, abs=1e-3)
    assert pdist([(0, 0), *points]).min() > 0.06


def test_friends_who_know_each_other_share_a_group():
    circles = [*combinations("ACEGI", 2), *combinations("BDFH", 2), "AB"]
    drawing = drawn(*(("0", friend) for friend in "ABCDEFGHIJ"), *circles, strangers=2)
    assert drawing.groups == [1, 2, 1, 2, 1, 2, 1, 2, 1, 0, 0, 0]
    assert {(i, j) for i, j, _ in drawing.ties if i == 1} == {(1, 0), (1, 3), (1, 5), (1, 7)}


def test_only_a_few_ties_of_each_friend_are_drawn():
    drawing = drawn(*combinations(map(str, range(40)), 2))
    assert len(drawing.ties) == 39 * TIES_EACH
    assert set(drawing.groups) == {1}
