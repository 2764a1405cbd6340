"""The one query for a person, their list, their blocks and their links."""

from recommendations.records import find_people
from recommendations.viewers import Viewers


def test_blocks_and_links_are_those_of_the_revision_and_the_dataset(make_dataset, add_rows):
    make_dataset("other", blocks={"user": ["me"], "other": ["ann"]})
    club = make_dataset(
        friendships={"user": ["me", "bo", "me"], "friend": ["ann", "me", "foe"], "weight": [1, None, -1]},
        follows={"user": ["me", "fan"], "friend": ["star", "me"]},
        blocks={"user": ["me", "di"], "other": ["cy", "me"]},
    )
    earlier = Viewers(club, None, with_links=True)
    add_rows(club, blocks={"user": ["me"], "other": ["ann"]}, follows={"user": ["me"], "friend": ["fan"]})
    people = find_people(club, ["me", "ann", "bo", "cy", "di", "star", "fan"])

    def keys(*ids):
        return {people[one].pk for one in ids}

    then = (people["me"], b"", keys("cy", "di"), keys("ann", "bo", "star"))
    assert earlier.by_id(["me"]) == earlier.by_id(["me", "nobody"]) == earlier.by_key([people["me"].pk, 0]) == [then]
    now = Viewers(club, None, with_links=True).by_id(["me"])
    assert now == [(people["me"], b"", keys("ann", "cy", "di"), keys("ann", "bo", "star", "fan"))]
