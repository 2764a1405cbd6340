"""What each reason for an item claims. The worlds have stars from 1 to 5, with or without purchases, or play counts."""

import re
from functools import cache

import networkx as nx

LISTS = ["items/"]


@cache
def has_stars(world):
    return world["ratings"]["rating"].max() <= 5


@cache
def rows_of(world, item):
    return world["ratings"][world["ratings"]["item"] == item]


@cache
def takers(world, item):
    """Those who have the item and do not dislike it."""
    rows = rows_of(world, item)
    return set(rows.loc[~(rows["rating"] < 3) | (not has_stars(world)), "user"])


@cache
def likers(world, item):
    rows, means = rows_of(world, item), world["ratings"].groupby("user")["rating"].mean()
    is_like = (rows["rating"] >= 3) & (rows["rating"] >= rows["user"].map(means) - 1e-6) & has_stars(world)
    return set(rows.loc[is_like, "user"])


def supporters(world, row, reason):
    """Those of whom the reason's verb is true."""
    if reason["text"].startswith("Liked"):
        return likers(world, row["id"])
    assert not reason["people"], "A buyer or a listener is named."
    rows = rows_of(world, row["id"])
    return set(rows.loc[rows["rating"].isna() | (not has_stars(world)), "user"])


def number_in(reason):
    found = re.search(r"(\d+) (friend|other|person|people)", reason["text"])
    return len(reason["people"]) + (int(found[1]) if found else 0)


@cache
def sharing_an_item(world, person):
    ratings = world["ratings"]
    return set(ratings.loc[ratings["item"].isin(ratings.loc[ratings["user"] == person, "item"]), "user"])


def friends_liked(world, person, row, reason):
    friends = supporters(world, row, reason) & world.friends[person] - {person}
    assert set(reason["people"]) <= friends
    assert number_in(reason) == len(friends) > 0


@cache
def within_three_steps(world, person):
    graph = nx.Graph(world.friends)
    graph.add_edges_from(world["interactions"][["user", "to_user"]].to_numpy())
    return set(nx.single_source_shortest_path_length(graph, person, 3))


def neighbours_liked(world, person, row, reason):
    near = supporters(world, row, reason) & within_three_steps(world, person)
    assert set(reason["people"]) <= near
    assert 0 < number_in(reason) <= len(near)


def similar_item(world, person, row, reason):
    (own,) = reason["items"]
    assert person in takers(world, own)
    assert set(rows_of(world, own)["user"]) & set(rows_of(world, row["id"])["user"])


def similar_taste(world, person, row, reason):
    assert not reason["people"]
    assert 0 < number_in(reason) <= len(takers(world, row["id"]) & sharing_an_item(world, person))


def influential_backer(world, person, row, reason):
    assert likers(world, row["id"])
    assert set(reason["people"]) <= likers(world, row["id"])


def counts_everyone(world, person, row, reason):
    assert number_in(reason) == len(rows_of(world, row["id"])) > 0
    assert ("rated" in reason["text"].lower()) == has_stars(world)


def described_alike(world, person, row, reason):
    (own,) = reason["items"]
    assert person in takers(world, own)
    described = world["items"].set_index("id").drop(columns=["owner", "hidden"]).astype(str)
    assert set.intersection(*(set(re.findall(r"\w+", " ".join(described.loc[item]))) for item in (own, row["id"])))


def catalogue(world, person, row, reason):
    assert row["id"] in set(world["items"]["id"])


CLAIMS = {
    "friends_liked": friends_liked,
    "neighbours_liked": neighbours_liked,
    "similar_item": similar_item,
    "similar_taste": similar_taste,
    "influential_backer": influential_backer,
    "influence_weighted": counts_everyone,
    "popular": counts_everyone,
    "new_item": described_alike,
    "described_alike": described_alike,
    "catalogue": catalogue,
}
