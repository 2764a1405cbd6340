"""A dataset as the methods see it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

PERSON, ITEM, TEXT, NUMBER, TIME = "person", "item", "text", "number", "time"
# A column is a reference, text ("" if absent), a number (NaN), a naive UTC time (NaT), or has the default given.
COLUMNS: dict[str, dict[str, Any]] = {
    "users": {
        "id": TEXT,
        "active": True,
        "joined": TIME,
        "fans": NUMBER,
        "elite_years": NUMBER,
        "compliments": NUMBER,
    },
    "items": {"id": TEXT, "category": TEXT, "owner": PERSON, "hidden": False},
    "friendships": {"user": PERSON, "friend": PERSON, "weight": NUMBER},
    "follows": {"user": PERSON, "friend": PERSON, "weight": NUMBER},
    "posts": {"id": TEXT, "user": PERSON, "text": TEXT, "time": TIME},
    "interactions": {
        "user": PERSON,
        "to_user": PERSON,
        "type": TEXT,
        "id": TEXT,
        "text": TEXT,
        "post": TEXT,
        "time": TIME,
        "count": 1,
        "weight": NUMBER,
    },
    "ratings": {
        "user": PERSON,
        "item": ITEM,
        "rating": NUMBER,
        "time": TIME,
        "helpful_votes": NUMBER,
        "total_votes": NUMBER,
    },
    "contacts": {"sender": PERSON, "recipient": PERSON, "reply": TEXT, "time": TIME},
    "blocks": {"user": PERSON, "other": PERSON},
    "fields": {"name": TEXT, "seeds": TEXT},
    "field_labels": {"document": TEXT, "field": TEXT, "region": TEXT, "votes": 1},
    "tie_scores": {"user": PERSON, "friend": PERSON, "score": NUMBER},
}
TIMED = [kind for kind, columns in COLUMNS.items() if "time" in columns]


@dataclass(frozen=True)
class Community:
    """One frame per table, with every column of `COLUMNS`.

    People and items are sorted by id, and other tables refer to them by position (-1 for an item with no owner). So
    a stable sort orders equal scores by id. Rows are sorted too, so that the order of a file changes no result.
    """

    users: pd.DataFrame
    profiles: pd.DataFrame  # a row per person and a text column per attribute
    items: pd.DataFrame
    friendships: pd.DataFrame  # once per pair, with user < friend
    follows: pd.DataFrame
    posts: pd.DataFrame
    interactions: pd.DataFrame
    ratings: pd.DataFrame
    contacts: pd.DataFrame
    blocks: pd.DataFrame
    fields: pd.DataFrame
    field_labels: pd.DataFrame  # the consensus of the votes, and how many there were
    tie_scores: pd.DataFrame

    @classmethod
    def from_tables(cls, **tables: pd.DataFrame) -> Self:
        """Build from tables as they are imported: ids as references, and optional columns and tables left out.

        >>> Community.from_tables(follows=pd.DataFrame({"user": ["b"], "friend": ["a"]})).follows.user.tolist()
        [1]
        """
        users = _catalogue(tables, "users", PERSON)
        items = _catalogue(tables, "items", ITEM)
        ids = {PERSON: pd.Index(users["id"]), ITEM: pd.Index(items["id"])}
        located = {"users": users, "items": items} | {k: v for k, v in tables.items() if k not in ("users", "items")}
        for kind, table in located.items():
            references = {name: ids[form] for name, form in COLUMNS[kind].items() if form in ids and name in table}
            located[kind] = table.assign(
                **{name: known.get_indexer(table[name].astype("str")) for name, known in references.items()}
            )
        return cls.from_positions(users.drop(columns=[*COLUMNS["users"], "name"], errors="ignore"), **located)

    @classmethod
    def from_positions(cls, profiles: pd.DataFrame, **tables: pd.DataFrame) -> Self:
        """Build from tables whose references are already positions in `users` and `items`."""
        frames = {kind: _complete(tables.get(kind, pd.DataFrame()), columns) for kind, columns in COLUMNS.items()}
        pairs = frames["friendships"][["user", "friend"]].to_numpy()
        mutual = frames["friendships"].assign(user=pairs.min(axis=1), friend=pairs.max(axis=1))
        frames["friendships"] = mutual.drop_duplicates(["user", "friend"], keep="last")
        for kind in ("friendships", "follows"):
            # A negative weight is distrust, and makes nobody a friend or a fan.
            frames[kind] = frames[kind][~(frames[kind]["weight"] < 0)]
        ordered = {kind: _in_order(frame, kind) for kind, frame in frames.items()}
        return cls(profiles=profiles.astype("str").fillna(""), **ordered)

    def with_tables(self, **tables: pd.DataFrame) -> Self:
        """The same people and items with some tables swapped, as when rows are held out."""
        swapped = {kind: table.reset_index(drop=True) for kind, table in tables.items()}
        return replace(self, **swapped)

    @property
    def n_users(self) -> int:
        return len(self.users)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @property
    def links(self) -> pd.DataFrame:
        """`user`, `friend` and `weight` of the follows, then of the friendships in both directions."""
        returned = self.friendships.rename(columns={"user": "friend", "friend": "user"})
        return pd.concat([self.follows, self.friendships, returned], ignore_index=True)

    @cached_property
    def documents(self) -> pd.DataFrame:
        """`id`, `user` and `text` of the posts, in their order, then of the interactions that have their own text."""
        written = self.interactions.loc[self.interactions["text"] != "", ["id", "user", "text"]]
        written["id"] = "i:" + written["id"]
        return pd.concat([self.posts[["id", "user", "text"]], written], ignore_index=True)

    @cached_property
    def interaction_documents(self) -> np.ndarray:
        """Each interaction's position in `documents`: its own, else its post's, else -1."""
        positions = pd.Index(self.posts["id"]).get_indexer(self.interactions["post"])
        has_text = (self.interactions["text"] != "").to_numpy()
        positions[has_text] = len(self.posts) + np.arange(has_text.sum())
        return positions


def _catalogue(tables: dict[str, pd.DataFrame], kind: str, form: str) -> pd.DataFrame:
    """The table of people or items, with all that other tables mention, sorted by id."""
    listed = tables.get(kind, pd.DataFrame({"id": []})).astype({"id": "str"}).set_index("id")
    ids = listed.index
    for other, table in tables.items():
        for name in table.columns.intersection([name for name, found in COLUMNS[other].items() if found == form]):
            ids = ids.union(pd.Index(table[name].dropna().unique()).astype("str"))
    return listed.reindex(ids.drop("", errors="ignore").sort_values()).rename_axis("id").reset_index()


def _complete(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    absent = pd.Series(np.nan, table.index)
    return pd.DataFrame({name: _typed(table.get(name, absent), form) for name, form in columns.items()}, copy=False)


def _typed(column: pd.Series, form: Any) -> pd.Series:
    if form in (PERSON, ITEM):
        return column.fillna(-1).astype(np.int32)
    if form == TEXT:
        return column.astype("str").fillna("")
    if form == NUMBER:
        return column.astype(float)
    if form == TIME:
        return pd.to_datetime(column, utc=True, format="ISO8601").dt.tz_localize(None).astype("datetime64[us]")
    return column.astype(float).fillna(float(form)).astype(type(form))


def _in_order(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    first, second = table.columns[:2]
    if kind == "interactions":
        unnamed = table["id"] == ""
        table.loc[unnamed, "id"] = table.index[unnamed].astype("str")
        return table.sort_values(["user", "to_user", "id"], ignore_index=True)
    if kind in ("users", "items"):
        return table
    if COLUMNS[kind][first] == TEXT:
        return table.sort_values([first, second], ignore_index=True)
    order = np.argsort((table[first].to_numpy(np.int64) << 32) + table[second].to_numpy(), kind="stable")
    return table.take(order).reset_index(drop=True)
