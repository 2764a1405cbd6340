"""A dataset as the methods see it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoring.methods.arithmetic import pair_codes, positions_of
from socialrec.datasets.tables import INTERACTION_PREFIX, TEXT_TYPES, Column, tables

FIELD_LABELS = [Column("document"), Column("field"), Column("region"), Column("votes", "integer", default=1)]
# As text, these two would be half of a long log's memory.
EVENT_TYPE = Column("type")  # a category
SESSION = Column("session", "integer")  # see `session_numbers`
EVENTS = [
    Column("user", "users"),  # -1 for a signed-out visitor
    Column("item", "items"),
    EVENT_TYPE,
    SESSION,
    *(tables()["events"].by_name[name] for name in ("time", "count")),
]
# The tables as they are imported, less people's names, and with the votes' consensus in place of the votes.
# An absent value is "" for text, NaN for a number, NaT for a time (which is UTC, with no zone), or the default.
COLUMNS: dict[str, dict[str, Column]] = {
    **{
        kind: {name: column for name, column in table.by_name.items() if name != "name" or kind != "users"}
        for kind, table in tables().items()
        if kind != "field_votes"
    },
    "events": {column.name: column for column in EVENTS},
    "field_labels": {column.name: column for column in FIELD_LABELS},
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
    item_profiles: pd.DataFrame  # as `profiles`, with a row per item
    friendships: pd.DataFrame  # once per pair, with user < friend
    follows: pd.DataFrame
    posts: pd.DataFrame
    interactions: pd.DataFrame
    ratings: pd.DataFrame
    events: pd.DataFrame
    contacts: pd.DataFrame
    blocks: pd.DataFrame
    dismissals: pd.DataFrame
    fields: pd.DataFrame
    field_labels: pd.DataFrame  # the consensus of the votes, and how many there were
    tie_scores: pd.DataFrame
    distrust: pd.DataFrame  # `user` and `friend` of the links with a negative weight, which are in no other table

    @classmethod
    def from_tables(cls, **tables: pd.DataFrame) -> Self:
        """Build from tables as they are imported: ids as references, and optional columns and tables left out.

        >>> Community.from_tables(follows=pd.DataFrame({"user": ["b"], "friend": ["a"]})).follows.user.tolist()
        [1]
        """
        for kind, table in tables.items():
            _check_columns(kind, table)
        users, items = _catalogue(tables, "users"), _catalogue(tables, "items")
        ids = {"users": users["id"], "items": items["id"]}
        located = {}
        for kind, table in (tables | {"users": users, "items": items}).items():
            references = references_in(kind, table)
            positions = {
                name: positions_of(table[name].astype("str"), ids[other]) for name, other in references.items()
            }
            if kind == "events" and "session" in table:
                positions["session"] = session_numbers(table["session"].astype("str"))
            located[kind] = table.assign(**positions)
        profiles = users.drop(columns=[*COLUMNS["users"], "name"], errors="ignore")
        return cls.from_positions(profiles, items.drop(columns=list(COLUMNS["items"]), errors="ignore"), **located)

    @classmethod
    def from_positions(cls, profiles: pd.DataFrame, item_profiles: pd.DataFrame, **tables: pd.DataFrame) -> Self:
        """Build from tables whose references are already positions in `users` and `items`."""
        frames = {kind: _complete(tables.get(kind, pd.DataFrame()), columns) for kind, columns in COLUMNS.items()}
        pairs = frames["friendships"][["user", "friend"]].to_numpy()
        mutual = frames["friendships"].assign(user=pairs.min(axis=1), friend=pairs.max(axis=1))
        frames["friendships"] = mutual.drop_duplicates(["user", "friend"], keep="last")
        # A negative weight is distrust, and makes nobody a friend or a fan.
        negative = {kind: frames[kind]["weight"] < 0 for kind in ("friendships", "follows")}
        distrust = _both_kinds(frames["follows"][negative["follows"]], frames["friendships"][negative["friendships"]])
        frames |= {kind: frames[kind][~is_negative] for kind, is_negative in negative.items()}
        ordered = {kind: _in_order(frame, kind) for kind, frame in frames.items()}
        return cls(
            profiles=profiles.astype("str").fillna(""),
            item_profiles=item_profiles.astype("str").fillna(""),
            distrust=distrust[["user", "friend"]],
            **ordered,
        )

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
        return _both_kinds(self.follows, self.friendships)

    @property
    def counts(self) -> dict[str, int]:
        """Rows per table, and how many documents there are."""
        written = int(self._has_text.sum())
        return {kind: len(getattr(self, kind)) for kind in COLUMNS} | {"documents": len(self.posts) + written}

    def with_ids(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, as `from_tables` takes them."""
        ids = {"users": self.users["id"].array, "items": self.items["id"].array}
        found = {}
        for kind in COLUMNS:
            table = getattr(self, kind)
            references = references_in(kind, table)
            found[kind] = table.assign(
                **{
                    name: ids[other].take(table[name].to_numpy(int), allow_fill=True)
                    for name, other in references.items()
                }
            )
        sessions = self.events["session"]
        found["events"]["session"] = sessions.astype("str").str.zfill(10).where(sessions >= 0, "")
        found["users"] = found["users"].join(self.profiles)
        found["items"] = found["items"].join(self.item_profiles)
        return {kind: table for kind, table in found.items() if len(table)}

    @cached_property
    def documents(self) -> pd.DataFrame:
        """`id`, `user` and `text` of the posts, in their order, then of the interactions that have their own text."""
        written = self.interactions.loc[self._has_text, ["id", "user", "text"]]
        written["id"] = INTERACTION_PREFIX + written["id"]
        return pd.concat([self.posts[["id", "user", "text"]], written], ignore_index=True)

    @property
    def document_times(self) -> np.ndarray:
        return np.r_[self.posts["time"], self.interactions["time"][self._has_text]]

    @cached_property
    def interaction_posts(self) -> np.ndarray:
        """The position of each interaction's post, or -1."""
        return positions_of(self.interactions["post"], self.posts["id"])

    @cached_property
    def interaction_documents(self) -> np.ndarray:
        """Each interaction's position in `documents`: its own, else its post's, else -1."""
        return np.where(self._has_text, len(self.posts) + self._has_text.cumsum() - 1, self.interaction_posts)

    @cached_property
    def _has_text(self) -> np.ndarray:
        """By interaction: whether it is a document."""
        return (self.interactions["text"] != "").to_numpy()


def references_in(kind: str, table: pd.DataFrame) -> dict[str, str]:
    """The frame's columns that refer to people or items, each with the kind of that table."""
    return {name: column.type for name, column in COLUMNS[kind].items() if column.is_reference and name in table}


def session_numbers(ids: pd.Series) -> np.ndarray:
    """Each one's position among the sorted ids, and -1 for an empty one.

    >>> session_numbers(pd.Series(["b", "", "a", "b"])).tolist()
    [1, -1, 0, 1]
    """
    return ids.mask(ids == "").factorize(sort=True)[0].astype(np.int32)


def _check_columns(kind: str, table: pd.DataFrame) -> None:
    if kind not in COLUMNS:
        raise ValueError(f"There is no table {kind}. The tables are {', '.join(COLUMNS)}.")
    imported = tables()[kind].by_name if kind in tables() else {}
    unknown = [name for name in table if name not in COLUMNS[kind] and name not in imported]
    if unknown and kind not in ("users", "items"):
        advice = "socialrec.load reads other headers, as an import does"
        raise ValueError(f"{kind} has no column {unknown[0]}. Its columns are {', '.join(COLUMNS[kind])}; {advice}.")


def _both_kinds(follows: pd.DataFrame, friendships: pd.DataFrame) -> pd.DataFrame:
    returned = friendships.rename(columns={"user": "friend", "friend": "user"})
    return pd.concat([follows, friendships, returned], ignore_index=True)


def _catalogue(given: dict[str, pd.DataFrame], kind: str) -> pd.DataFrame:
    """The table of people or items, with all that other tables mention, sorted by id."""
    listed = given.get(kind, pd.DataFrame({"id": []})).astype({"id": "str"}).set_index("id")
    ids = listed.index
    for other, table in given.items():
        for name in (name for name, target in references_in(other, table).items() if target == kind):
            ids = ids.union(pd.Index(table[name].dropna().unique()).astype("str"))
    return listed.reindex(ids.drop("", errors="ignore").sort_values()).rename_axis("id").reset_index()


def _complete(table: pd.DataFrame, columns: dict[str, Column]) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    absent = {name: pd.NaT if one.type == "time" else np.nan for name, one in columns.items() if name not in table}
    table = table.assign(**absent)
    return pd.DataFrame({name: _typed(table[name], one) for name, one in columns.items()}, copy=False)


def _typed(values: pd.Series, column: Column) -> pd.Series:
    if column.is_reference or column is SESSION:
        return values.fillna(-1).astype(np.int32)
    if column is EVENT_TYPE:
        return values if values.dtype == "category" else values.astype("str").fillna("").astype("category")
    if column.type in TEXT_TYPES:
        return values.astype("str").fillna("")
    if column.type == "time":
        return pd.to_datetime(values, utc=True, format="ISO8601").dt.tz_localize(None).astype("datetime64[us]")
    if column.default is None:
        return values.astype(float)
    return values.astype(float).fillna(float(column.default)).astype(type(column.default))


def _in_order(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    first, second = table.columns[:2]
    if kind == "interactions":
        unnamed = table["id"] == ""
        table.loc[unnamed, "id"] = table.index[unnamed].astype("str")
        # Arrow compares the ids only within a pair, where pandas would rank them all.
        keys = pa.table({"pair": pair_codes(table["user"], table["to_user"]), "id": table["id"]})
        order = pc.sort_indices(keys, [("pair", "ascending"), ("id", "ascending")])
        return table.take(order.to_numpy()).reset_index(drop=True)
    if kind in ("users", "items"):
        return table
    if COLUMNS[kind][first].type in TEXT_TYPES:
        return table.sort_values([first, second], ignore_index=True)
    order = np.argsort(pair_codes(table[first], table[second]), kind="stable")
    return table.take(order).reset_index(drop=True)
