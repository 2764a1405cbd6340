"""Generated datasets that keep changing after they are scored, and their tables as plain frames."""

from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd
from django.utils import timezone

from socialrec.datasets import rows
from socialrec.datasets.generated import generate
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.datasets.writing import import_frames

PEOPLE = 60
EDITED_SHARE = 0.25
DELETED_FROM = ("ratings", "friendships", "follows", "interactions", "posts", "contacts")


def starting_tables(seed):
    """By seed: old or recent activity, and stars, stars among purchases, or play counts."""
    random, made = np.random.default_rng(seed), dict(generate(PEOPLE, seed=seed, contacts=900).tables)
    ratings = made["ratings"]
    values = [
        ratings["rating"],
        ratings["rating"].where(random.random(len(ratings)) < 0.5),
        np.ceil(random.lognormal(3, 1.5, len(ratings))),
    ]
    made["ratings"] = ratings.assign(rating=values[seed % len(values)])
    if seed % 2:
        lag = pd.Timestamp(timezone.now() - timedelta(days=1)).tz_localize(None) - made["interactions"]["time"].max()
        made |= {kind: made[kind].assign(time=made[kind]["time"] + lag) for kind in ("interactions", "posts")}
    return made


def edit(dataset, random):
    """Changes, adds and deletes a good share of every table that a reason can speak of."""
    world = World(dataset)

    def some(kind):
        return world[kind].sample(frac=EDITED_SHARE, random_state=random)

    def shuffled(table, columns):
        return table.assign(**{name: random.permutation(table[name].to_numpy()) for name in columns})

    attributes = [name for name in world["users"] if name not in tables()["users"].fields]
    strangers = shuffled(some("friendships"), ["friend"]).query("user != friend")
    changes = {
        "users": shuffled(some("users"), [*attributes, "active"]),
        "ratings": pd.concat([shuffled(some("ratings"), ["rating"]), shuffled(some("ratings"), ["item"])]),
        "follows": some("follows").assign(weight=-1),
        "friendships": strangers,
        "posts": shuffled(some("posts"), ["text"]),
        "blocks": strangers[:3].rename(columns={"friend": "other"})[["user", "other"]],
    }
    for kind in DELETED_FROM:
        rows.delete_keys(dataset, tables()[kind], some(kind)[tables()[kind].key].to_dict("records"))
    import_frames(dataset, changes)


class World:
    """`world["ratings"]` is that table now, with ids and the columns of its file. It asks the product nothing else."""

    def __init__(self, dataset):
        self.dataset, self._frames = Dataset.objects.get(pk=dataset.pk), {}

    def __getitem__(self, kind):
        if kind not in self._frames:
            table = tables()[kind]
            records = rows.as_records(table, list(table.model.objects.of(self.dataset).order_by("pk")))
            self._frames[kind] = pd.DataFrame(records) if records else pd.DataFrame(columns=list(table.fields))
        return self._frames[kind]

    @cached_property
    def friends(self):
        """By id, each person's friends and those whom they follow. A negative weight is no link."""
        found = {person: set() for person in self["users"]["id"]}
        for kind in ("friendships", "follows"):
            for link in self[kind][~(self[kind]["weight"].astype(float) < 0)].itertuples():
                found[link.user].add(link.friend)
                if kind == "friendships":
                    found[link.friend].add(link.user)
        return found
