"""Reads a dataset into the frames that methods take."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from django.db.models import Count, TextField
from django.db.models.functions import Cast
from pandas.api.types import union_categoricals

from labeling.consensus import label_frame
from scoring.methods.arithmetic import positions_of
from scoring.methods.community import COLUMNS, Community, references_in, session_numbers
from scoring.methods.fit import Keys
from socialrec.datasets import models
from socialrec.datasets.bulk import read_chunks, read_frame, snapshot, whole_table
from socialrec.datasets.tables import tables

EVENTS_AT_ONCE = 500_000  # whose ids are held as text, which is most of their memory


@dataclass(frozen=True)
class Loaded:
    dataset: models.Dataset  # as it was when its rows were read
    data: Community
    users: Keys
    items: Keys


def load(dataset: models.Dataset, kinds: Collection[str]) -> Loaded:
    """The people and the tables named, all as of one moment."""
    with snapshot():
        dataset = models.Dataset.objects.get(pk=dataset.pk)
        people = _read(dataset, "users", "id", "profile_text").sort_values("id", ignore_index=True)
        things = None
        if "items" in kinds:
            things = _read(dataset, "items", "id", "profile_text").sort_values("id", ignore_index=True)
        keys = {
            "users": Keys(people["pk"].to_numpy()),
            "items": Keys(np.zeros(0, int) if things is None else things["pk"].to_numpy()),
        }
        frames = {"users": people}
        if "events" in kinds and things is not None:
            frames["events"] = _events(dataset, people["id"], things["id"])
        for kind in tables().keys() & set(kinds) - {"users", "events"}:
            frames[kind] = _locate(things if kind == "items" else _read(dataset, kind), kind, keys)
        if "field_labels" in kinds:
            frames["field_labels"] = label_frame(dataset)
    data = Community.from_positions(
        _profiles(people), pd.DataFrame() if things is None else _profiles(things), **frames
    )
    return Loaded(dataset, data, keys["users"], keys["items"])


def _profiles(table: pd.DataFrame) -> pd.DataFrame:
    """Each distinct one is decoded once: in many catalogues all are empty."""
    codes, distinct = table["profile_text"].factorize()
    profiles = pd.DataFrame([json.loads(text) for text in distinct.tolist()], index=range(len(distinct)))
    return profiles.take(codes).set_axis(table.index).sort_index(axis="columns")


def _read(dataset: models.Dataset, kind: str, *extra: str) -> pd.DataFrame:
    """A table under the names that methods use: the stored `key` is their `id`."""
    rows = whole_table(tables()[kind].model, dataset)
    # Counting a column costs a tenth of reading it, and most datasets leave the optional ones empty.
    optional = [field.name for field in tables()[kind].model._meta.fields if field.null and field.name in COLUMNS[kind]]
    filled = rows.aggregate(**{f"{name}_count": Count(name) for name in optional})
    stored = ["key" if name == "id" else name for name in COLUMNS[kind] if filled.get(f"{name}_count", True)]
    if "profile_text" in extra:
        rows = rows.annotate(profile_text=Cast("profile", TextField()))
    return read_frame(rows, [*stored, *extra]).rename(columns={"key": "id", "id": "pk"})


def _events(dataset: models.Dataset, people: pd.Series, things: pd.Series) -> pd.DataFrame:
    """They name people and items by id. One that has come since those were adopted is left to the next run."""
    chunks = read_chunks(whole_table(models.Event, dataset), list(COLUMNS["events"]), EVENTS_AT_ONCE)
    parts = [_located_events(chunk, people, things) for chunk in chunks]
    if not parts:
        return pd.DataFrame()
    types = union_categoricals([part.pop("type") for part in parts], sort_categories=True)
    sessions = session_numbers(pd.concat([part.pop("session") for part in parts]))
    pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory, and numpy allocates elsewhere
    return pd.concat(parts, ignore_index=True).assign(type=types, session=sessions)


def _located_events(events: pd.DataFrame, people: pd.Series, things: pd.Series) -> pd.DataFrame:
    users, items = positions_of(events["user"], people), positions_of(events["item"], things)
    is_known = (items >= 0) & ((users >= 0) | (events["user"] == ""))
    return events.assign(user=users, item=items, type=events["type"].astype("category"))[is_known]


def _locate(table: pd.DataFrame, kind: str, keys: dict[str, Keys]) -> pd.DataFrame:
    references = references_in(kind, table)
    return table.assign(**{name: keys[other].positions(table[name].fillna(0)) for name, other in references.items()})
