"""With shuffled labels nothing can be learned, so any skill on held-out rows is a leak.

A parrot, which only repeats what it was fitted on, joins the real methods: it would turn any leak into a perfect score.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from scoring.methods.base import CannotFit, Context, Params
from scoring.methods.catalogue import MethodEntry, Task
from scoring.methods.community import TIMED, Community
from scoring.methods.evaluation import items, matches
from scoring.methods.evaluation.bench import evaluate
from scoring.methods.evaluation.splits import cutting_time, pair_keys
from scoring.methods.fields.three_way import ThreeWay
from scoring.methods.lists import Lists
from scoring.methods.registry import TASKS
from socialrec.datasets.generated import generate

LABELS = {
    "fields": ("field_labels", "region"),
    "ties": ("tie_scores", "score"),
    "items": ("ratings", "rating"),
    "matches": ("contacts", "reply"),
}
SKILL = {"fields": "auc", "ties": "ndcg", "items": "rmse", "matches": "auc"}


@dataclass(frozen=True)
class Parrot:
    seen: pd.Series

    @classmethod
    def of(cls, task, data):
        table = getattr(data, LABELS[task][0])
        if task == "fields":
            positive = table.assign(score=table["region"] == "positive").pivot(index="document", columns="field")
            scores = positive["score"].reindex(data.documents["id"]).astype(float).fillna(0.5)
            return ThreeWay(list(scores.columns), data.documents[["id"]], scores.to_numpy(), 0.8, 0.7, {})
        labels = table.set_index(list(table.columns[:2]))[LABELS[task][1]]
        return cls((labels == "positive").astype(float) if task == "matches" else labels)

    def predict(self, users, candidates):
        score = self.seen.reindex(pd.MultiIndex.from_arrays([users, candidates])).fillna(self.seen.mean()).to_numpy()
        return {"score": score, "reply_probability": score}

    def rank(self, users, top, threads=1):
        return Lists(users, np.zeros_like(users), np.zeros(len(users)))


@pytest.fixture(scope="module")
def community():
    tables = dict(generate(people=120).tables)
    labels = tables.pop("field_votes").drop_duplicates(["document", "field"]).drop(columns="voter")
    return Community.from_tables(**tables, field_labels=labels)


def untimed(data):
    return data.with_tables(**{kind: getattr(data, kind).assign(time=pd.NaT) for kind in TIMED})


def shuffled(data, task):
    kind, column = LABELS[task]
    table = getattr(data, kind)
    if task == "matches":
        # Writing back is a reply of its own, and no shuffle of the column undoes it.
        table = table[~pair_keys(table["sender"], table["recipient"]).duplicated(keep=False)]
    return data.with_tables(**{kind: table.assign(**{column: np.random.default_rng(0).permutation(table[column])})})


def skills(task, data, monkeypatch, cache, leak=False):
    """Each method's estimate. With `leak`, the parrot alone runs, and is shown everything."""

    class Fitting:
        Params = Params
        fit = staticmethod(lambda training, params, context: Parrot.of(task, data if leak else training))

    real, entry = Task.implementation, MethodEntry("parrot", "", "baseline", "Parrot", "")
    tasks = dict(TASKS)
    with monkeypatch.context() as patch:
        patch.setattr(
            Task, "implementation", lambda own, name: Fitting if name == "parrot" else real(tasks[own.name], name)
        )
        patch.setitem(TASKS, task, replace(TASKS[task], built_in=(*(() if leak else TASKS[task].built_in), entry)))
        tables = evaluate(task, data, {}, Context(threads=1, cache=cache))[0].tables
    table = next(table for table in tables if table.name in ("regions", "order", "ratings", "replies"))
    return {estimate.method: estimate for estimate in table.estimates if estimate.measure == SKILL[task]}


@pytest.mark.parametrize(("task", "timed"), [*((task, True) for task in LABELS), ("items", False), ("matches", False)])
def test_with_shuffled_labels_no_method_beats_chance(community, monkeypatch, tmp_path, task, timed):
    data = shuffled(community if timed else untimed(community), task)
    found = skills(task, data, monkeypatch, tmp_path)
    leaked = skills(task, data, monkeypatch, tmp_path, leak=True)["parrot"]
    perfect = 0 if task == "items" else 1
    assert leaked.value == pytest.approx(perfect)
    # Having seen none of the held-out rows, the parrot gives them all one answer: its figure is that of chance.
    chance = found.pop("parrot").value
    assert abs(chance - perfect) > 0.2
    assert len(found) > 1
    assert "auto" in found
    for estimate in found.values():
        skill = (estimate.value - chance) / (perfect - chance)
        assert skill < (estimate.high - estimate.low) / abs(perfect - chance), estimate


def test_nothing_after_the_cut_reaches_the_tie_weights(community):
    training, held, _ = items.split(community, cutting_time(community.ratings["time"]), np.random.default_rng(0))
    ratings = community.ratings
    first = ratings.loc[held & ratings["user"].isin(training.ratings["user"]), "time"].min()
    assert training.interactions["time"].max() < first < community.interactions["time"].max()
    assert len(training.ratings) + held.sum() == len(ratings)


def test_a_held_out_pair_takes_its_messages_and_blocks_along(community):
    pairs = community.contacts[["sender", "recipient"]].to_numpy()
    data = untimed(community).with_tables(
        interactions=community.interactions.sample(len(pairs), replace=True, random_state=0).assign(
            user=pairs[:, 1], to_user=pairs[:, 0]
        ),
        blocks=pd.DataFrame(pairs, columns=["other", "user"]),
    )
    training, held, _ = matches.split(data, 7, np.random.default_rng(0), Context().now)
    asked = pair_keys(held["user"], held["candidate"])
    assert len(asked) > 100
    for table, ends in (("contacts", "sender recipient"), ("interactions", "user to_user"), ("blocks", "user other")):
        rows = getattr(training, table)
        assert len(rows) == len(pairs) - len(asked)
        assert not pair_keys(*(rows[end] for end in ends.split())).isin(asked).any()


@pytest.mark.parametrize(
    ("task", "one", "other"),
    [
        ("ties", {"weights": [0, 0, 1]}, {"weights": [1, 0, 0]}),
        ("fields", {"alpha": 0.2, "beta": 0.1}, {"alpha": 1, "beta": 0.9}),
    ],
)
def test_what_calibration_found_on_all_the_labels_changes_no_figure(community, tmp_path, task, one, other):
    first, second = (evaluate(task, community, {task: params}, Context(cache=tmp_path))[0] for params in (one, other))
    assert first == second
    assert first.notes == ["Calibration was redone in each fold, without the held-out labels."]


def test_ties_are_compared_even_if_the_fields_cannot_be_fitted(community, monkeypatch, tmp_path):
    def refuse(*_):
        raise CannotFit("The model is broken.")

    for method in TASKS["fields"].methods:
        monkeypatch.setattr(TASKS["fields"].implementation(method), "fit", refuse)
    result, _ = evaluate("ties", community, {}, Context(cache=tmp_path))
    assert {estimate.method for estimate in result.tables[0].estimates} == set(TASKS["ties"].methods)
    assert result.notes == [f"{TASKS['fields'].title} could not be used. The model is broken."]
