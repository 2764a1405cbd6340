"""The Yelp Open Dataset, in its old form (objects and lists) and its new (flat columns and comma-joined strings)."""

import pandas as pd

from socialrec.datasets.files.layouts.base import Layout, Parts, picked
from socialrec.datasets.importing.batches import SEPARATOR, text_column

CLOSED = {"0": "true", "false": "true"}


def _users(rows: pd.DataFrame) -> Parts:
    listed = picked(rows, elite="elite", friends="friends").replace("None", "")
    # In the newest release the year 2020 is written as "20,20".
    years = listed["elite"].str.replace(r"\b20,20\b", "2020", regex=True).str.findall(r"\d{4}")
    users = picked(rows, id="userid", name="name", joined="yelpingsince", fans="fans")
    compliments = _total(rows.filter(regex="^compliment"))
    yield "users", users.assign(elite_years=years.map(lambda found: str(len(set(found)))), compliments=compliments)
    friends = listed["friends"].str.replace(SEPARATOR, ",").str.split(",").explode().astype("str").str.strip()
    friends = friends[friends != ""]
    yield (
        "friendships",
        pd.DataFrame({"user": users["id"][friends.index].array, "friend": friends.array}, friends.index),
    )


def _businesses(rows: pd.DataFrame) -> Parts:
    items = picked(rows, id="businessid", name="name", category="categories")
    categories = items["category"].replace("None", "")
    if "open" not in rows:  # the old form's lists keep a name such as "Beer, Wine & Spirits" whole
        categories = categories.mask(
            ~categories.str.contains(SEPARATOR, regex=False), categories.str.replace(", ", SEPARATOR)
        )
    is_open = picked(rows, state="open" if "open" in rows else "isopen")["state"]
    yield (
        "items",
        items.assign(category=categories, hidden=is_open.str.lower().map(CLOSED).fillna("false").astype("str")),
    )


def _reviews(rows: pd.DataFrame) -> Parts:
    ratings = picked(rows, user="userid", item="businessid", rating="stars", time="date")
    helpful, every = rows.filter(regex="^(votes)?useful$"), rows.filter(regex="^(votes)?(useful|funny|cool)$")
    yield "ratings", ratings.assign(helpful_votes=_total(helpful), total_votes=_total(every))


def _total(counts: pd.DataFrame) -> pd.Series:
    """A few counts in the published files are -1. One that is no number is passed on, to be reported."""
    total, bad = pd.Series(0.0, counts.index), pd.Series(None, counts.index, "str")
    for _, text in counts.items():
        numbers = pd.to_numeric(text, errors="coerce")
        total += numbers.fillna(0).clip(lower=0)
        bad = bad.mask(numbers.isna() & ~text.isin(["", "None"]), text)
    return bad.fillna(text_column(total).set_axis(counts.index))


LAYOUTS = [
    Layout("Yelp users", ("users", "friendships"), ("userid", "yelpingsince"), lambda _: _users),
    Layout("Yelp businesses", ("items",), ("businessid", "name", "categories", "reviewcount"), lambda _: _businesses),
    Layout("Yelp reviews", ("ratings",), ("reviewid", "userid", "businessid", "stars", "date"), lambda _: _reviews),
]
