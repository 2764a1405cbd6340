"""Reads a dataset into the frames that methods take."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db.models import Count

from labeling.consensus import label_frame
from labeling.models import TieScore
from scoring.methods.community import COLUMNS, ITEM, PERSON, Community
from scoring.methods.fit import Keys
from socialrec.datasets import models
from socialrec.datasets.bulk import read_frame, snapshot, whole_table

MODELS: dict[str, type[models.Row]] = {
    "users": models.Person,
    "items": models.Item,
    "friendships": models.Friendship,
    "follows": models.Follow,
    "posts": models.Post,
    "interactions": models.Interaction,
    "ratings": models.Rating,
    "contacts": models.Contact,
    "blocks": models.Block,
    "fields": models.Field,
    "tie_scores": TieScore,
}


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
        people = _read(dataset, "users", "id", "profile").sort_values("id", ignore_index=True)
        things = _read(dataset, "items", "id").sort_values("id", ignore_index=True) if "items" in kinds else None
        keys = {
            PERSON: Keys(people["pk"].to_numpy()),
            ITEM: Keys(np.zeros(0, int) if things is None else things["pk"].to_numpy()),
        }
        tables = {"users": people}
        for kind in MODELS.keys() & set(kinds) - {"users"}:
            tables[kind] = _locate(things if kind == "items" else _read(dataset, kind), kind, keys)
        if "field_labels" in kinds:
            tables["field_labels"] = label_frame(dataset)
    profiles = pd.DataFrame(people["profile"].tolist(), index=people.index)
    data = Community.from_positions(profiles.sort_index(axis="columns"), **tables)
    return Loaded(dataset, data, keys[PERSON], keys[ITEM])


def _read(dataset: models.Dataset, kind: str, *extra: str) -> pd.DataFrame:
    """A table under the names that methods use: the stored `key` is their `id`."""
    rows = whole_table(MODELS[kind], dataset)
    # Counting a column costs a tenth of reading it, and most datasets leave the optional ones empty.
    optional = [field.name for field in MODELS[kind]._meta.fields if field.null and field.name in COLUMNS[kind]]
    filled = rows.aggregate(**{f"{name}_count": Count(name) for name in optional})
    stored = ["key" if name == "id" else name for name in COLUMNS[kind] if filled.get(f"{name}_count", True)]
    return read_frame(rows, [*stored, *extra]).rename(columns={"key": "id", "id": "pk"})


def _locate(table: pd.DataFrame, kind: str, keys: dict[str, Keys]) -> pd.DataFrame:
    references = {name: keys[form] for name, form in COLUMNS[kind].items() if form in keys and name in table}
    return table.assign(**{name: known.positions(table[name].fillna(0)) for name, known in references.items()})
