"""Small generated markets, and short ways to fit them."""

import numpy as np
import pandas as pd

from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.matches import TASK
from scoring.methods.matches.params import MatchParams

NOW = pd.Timestamp("2030-01-01")
SEEKS = {"attribute": "gender", "column": "seeks"}
AGES = {"attribute": "age", "test": "within", "column": "ages"}


def people(**profiles):
    return pd.DataFrame([{"id": key, **profile} for key, profile in profiles.items()])


def contacts(*rows):
    """From tuples of sender, recipient, and optionally reply and time."""
    return pd.DataFrame([dict(zip(["sender", "recipient", "reply", "time"], row, strict=False)) for row in rows])


def mentoring(strays=0):
    users = pd.DataFrame({"id": [f"{n:02}" for n in range(60)], "role": ["mentor"] * 20 + ["mentee"] * 40})
    rows = [(f"{a:02}", f"{b:02}", "positive") for a in range(20) for b in range(20, 60) if (a + b) % 4 == 0]
    rows += [(f"{n:02}", f"{n + 1:02}", "negative") for n in [*range(strays), *range(20, 20 + strays)]]
    return {"users": users, "contacts": contacts(*rows)}


def planted(n_people=400, n_contacts=8000, rate=0.8, seed=0):
    """Engineers favour teachers, who say yes to them at `rate`. Other replies are positive one time in five."""
    random = np.random.default_rng(seed)
    users = pd.DataFrame(
        {
            "id": [f"{n:04}" for n in range(n_people)],
            "job": random.choice(["engineer", "teacher", "nurse", "cook"], n_people),
            "pet": random.choice(["cat", "dog"], n_people),
            "age": random.integers(20, 60, n_people),
        }
    )
    jobs, ids = users["job"].to_numpy(), users["id"].to_numpy()
    sender, recipient = random.permuted(np.triu_indices(n_people, 1), axis=0)
    follows_rule = (jobs[sender] == "engineer") & (jobs[recipient] == "teacher")
    chosen = random.choice(len(sender), n_contacts, replace=False, p=(1 + follows_rule) / (1 + follows_rule).sum())
    sender, recipient, chances = sender[chosen], recipient[chosen], np.where(follows_rule[chosen], rate, 0.2)
    replies = np.where(random.random(n_contacts) < chances, "positive", "negative")
    return {
        "users": users,
        "contacts": pd.DataFrame({"sender": ids[sender], "recipient": ids[recipient], "reply": replies}),
    }


def fit(method, tables, **params):
    data = tables if isinstance(tables, Community) else Community.from_tables(**tables)
    return TASK.implementation(method).fit(data, MatchParams(**params), Context(threads=1))


def lists_of(method, tables, top=50, **params):
    """Each person's candidates, by id."""
    data = Community.from_tables(**tables)
    lists, ids = fit(method, data, **params).rank(np.arange(data.n_users), top), data.users["id"].to_numpy()
    return {key: ids[lists.candidate[lists.user == user]].tolist() for user, key in enumerate(ids)}
