"""What each reason of the friends and the search claims."""

from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd

from recommendations.reasons import counted
from socialrec.datasets.writing import import_frames
from tests.reasons.worlds import World

LISTS = ["friends/", "search/"]
SCORED = {}  # the world as the runs read it


def prepare(dataset, seed):
    links = World(dataset)["friendships"]
    import_frames(dataset, {"friendships": links.assign(weight=np.random.default_rng(seed).integers(1, 6, len(links)))})
    dataset.refresh_from_db()
    world = SCORED["world"] = World(dataset)
    # A world reads a table when first asked, so these are asked before the edits.
    assert world.friends
    assert len(world["interactions"])
    assert len(world["posts"])


@cache
def by_pair(world):
    found = defaultdict(list)
    for row in world["interactions"].query("count > 0").to_dict("records"):
        found[row["user"], row["to_user"]].append(row)
    return found


def sent(world, person, other):
    return sum(row["count"] for row in by_pair(world)[person, other])


def between(world, person, other):
    return by_pair(world)[person, other] + by_pair(world)[other, person]


def assert_stands_out(values, friend):
    assert len(values) > 1
    assert (values.drop(friend) >= values[friend]).mean() <= 0.25


def interactions(world, person, row, reason):
    there, back = sent(world, person, row["id"]), sent(world, row["id"], person)
    if there:
        assert reason["text"] == f"{counted(there, 'interaction')} sent, {f'{back:,}' if back else 'none'} received."
    else:
        assert reason["text"] == f"{counted(back, 'interaction')} received, none sent."


def common_friends(world, person, row, reason):
    assert reason["text"] == f"{counted(len(world.friends[person] & world.friends[row['id']]), 'friend')} in common."


@cache
def link_weights(world, person):
    mutual = world["friendships"]
    links = pd.concat([mutual, mutual.rename(columns={"user": "friend", "friend": "user"}), world["follows"]])
    own = links[(links["user"] == person) & (links["weight"].astype(float) >= 0)]
    return own.groupby("friend")["weight"].sum()


def link_weight(world, person, row, reason):
    assert_stands_out(link_weights(world, person), row["id"])


def interaction_strength(world, person, row, reason):
    counts = {other: sent(world, person, other) for other in world.friends[person] | {row["id"]}}
    assert_stands_out(pd.Series(counts), row["id"])


def recency(world, person, row, reason):
    ages = (pd.Timestamp.now("UTC") - one["time"] for one in between(world, person, row["id"]))
    assert any(pd.Timedelta(days=-1) <= age <= pd.Timedelta(days=30) for age in ages)


def post_similarity(world, person, row, reason):
    for author in (person, row["id"]):
        now, then = (set(one["posts"].loc[one["posts"]["user"] == author, "text"]) for one in (world, SCORED["world"]))
        assert now
        assert now == then


def friend(world, person, row, reason):
    other = row["id"]
    assert other in world.friends[person]
    if "no interactions" in reason["text"]:
        assert not between(world, person, other)


def new_friend(world, person, row, reason):
    assert row["id"] in world.friends[person] - SCORED["world"].friends[person]


def name(world, person, row, reason):
    assert "a" in f"{row['name']} {row['id']}".lower()


CLAIMS = {
    claim.__name__: claim
    for claim in (
        interactions,
        common_friends,
        link_weight,
        interaction_strength,
        recency,
        post_similarity,
        friend,
        new_friend,
        name,
    )
}
