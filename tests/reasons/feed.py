"""What each reason of the feed claims."""

from functools import cache

from scoring.methods.models.text.words import words as words_of

LISTS = ["feed/"]


@cache
def history(world, person):
    posts, rows = world["posts"], world["interactions"]
    return posts[(posts["user"] == person) | posts["id"].isin(rows.loc[rows["user"] == person, "post"])]


def friend(world, person, row, reason):
    assert row["author"]["id"] in world.friends[person]
    assert not row["beyond_friends"]


def beyond_friends(world, person, row, reason):
    assert row["author"]["id"] not in world.friends[person]
    assert row["beyond_friends"]


def words(world, person, row, reason):
    assert set(words_of(row["text"])) & set(words_of(" ".join(history(world, person)["text"])))


def field(world, person, row, reason):
    assert len(history(world, person))


def discussed(world, person, row, reason):
    rows = world["interactions"]
    count = rows.loc[(rows["post"] == row["id"]) & (rows["user"] != row["author"]["id"]), "count"].sum()
    assert reason["text"] == f"It has {count:,} interactions from others."


CLAIMS = {claim.__name__: claim for claim in (friend, beyond_friends, words, field, discussed)}
