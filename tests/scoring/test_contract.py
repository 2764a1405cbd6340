"""What every method promises. A method joins these tests by being listed in its task."""

import json
import subprocess
import sys
import tempfile
from functools import cache

import numpy as np
import pandas as pd
import pytest

from scoring.methods import storage
from scoring.methods.base import Context
from scoring.methods.community import Community
from scoring.methods.registry import TASKS
from socialrec.datasets.generated import generate

STEPS = [(task.name, method) for task in TASKS.values() for method in task.methods]
every_method = pytest.mark.parametrize("step", STEPS, ids="/".join)
every_ranker = pytest.mark.parametrize("step", [step for step in STEPS if TASKS[step[0]].candidates], ids="/".join)
TABLES = {kind: table for kind, table in generate(people=90).tables.items() if kind != "field_votes"}
DATA = Community.from_tables(**TABLES)
EVERYONE = np.arange(DATA.n_users)


def fit(step, data, threads=2):
    task = TASKS[step[0]]
    before = task.methods[step[1]].upstream
    upstream = {task.upstream: fit((task.upstream, before), data, threads)} if before and len(data.posts) else {}
    method = task.implementation(step[1])
    return method.fit(data, method.Params(), Context(threads=threads, upstream=upstream))


@cache
def fitted(step):
    return fit(step, DATA)


def answers(step, method):
    if not TASKS[step[0]].candidates:
        return method.table()
    lists = method.rank(EVERYONE, 10)
    return pd.DataFrame({"user": lists.user, "candidate": lists.candidate, "score": lists.score})


@every_method
def test_a_saved_method_gives_the_same_answers(step):
    with tempfile.TemporaryFile() as file:
        storage.save(fitted(step), file)
        loaded = storage.load(file)
    pd.testing.assert_frame_equal(answers(step, loaded), answers(step, fitted(step)))
    assert json.loads(json.dumps(loaded.report(), allow_nan=False)) == json.loads(json.dumps(fitted(step).report()))


@every_method
def test_neither_the_order_of_rows_nor_the_number_of_threads_changes_an_answer(step):
    shuffled = Community.from_tables(**{kind: table.sample(frac=1, random_state=1) for kind, table in TABLES.items()})
    pd.testing.assert_frame_equal(answers(step, fit(step, shuffled, threads=1)), answers(step, fitted(step)))


@every_ranker
def test_lists_are_sorted_and_hold_nobody_twice(step):
    lists = answers(step, fitted(step))
    assert len(lists) > DATA.n_users
    assert np.isfinite(lists.score).all()
    assert lists.user.is_monotonic_increasing
    assert lists.groupby("user").size().max() <= 10
    assert (lists.groupby("user").score.diff().dropna() <= 0).all()
    assert not lists.duplicated(["user", "candidate"]).any()


@every_ranker
def test_ranking_in_parts_equals_ranking_at_once(step):
    whole = fitted(step).rank(EVERYONE, 10)
    parts = [fitted(step).rank(block, 10) for block in np.split(EVERYONE, [1, 40])]
    np.testing.assert_array_equal(np.concatenate([part.candidate for part in parts]), whole.candidate)
    np.testing.assert_allclose(np.concatenate([part.score for part in parts]), whole.score, rtol=1e-5)
    for group in ("numbers", "people", "items"):
        for name, values in getattr(whole, group).items():
            assert {getattr(part, group)[name].dtype for part in parts} == {values.dtype}


@every_ranker
def test_any_pair_gets_a_finite_score(step):
    users, candidates = np.array([0, 5, -1, 3, -1, 7]), np.array([1, 5, 2, -1, -1, 9])
    scores = fitted(step).predict(users, candidates)["score"]
    assert scores.shape == (6,)
    assert np.isfinite(scores).all()
    assert fitted(step).predict(users[:0], candidates[:0])["score"].shape == (0,)


@every_method
def test_the_smallest_dataset_can_be_scored(step):
    smallest = Community.from_tables(
        interactions=pd.DataFrame({"user": ["a"], "to_user": ["b"], "type": ["comment"], "text": ["hello"]}),
        ratings=pd.DataFrame({"user": ["a"], "item": ["x"]}),
        contacts=pd.DataFrame({"sender": ["a"], "recipient": ["b"]}),
    )
    method = fit(step, smallest)
    scores = method.rank(np.arange(2), 5).score if TASKS[step[0]].candidates else method.table()["score"]
    assert np.isfinite(scores).all()


def test_predicting_loads_no_heavy_library(tmp_path):
    for step in STEPS:
        with (tmp_path / "-".join(step)).open("wb") as file:
            storage.save(fitted(step), file)
    script = f"""
import pathlib, sys
import numpy as np
from scoring.methods import storage
for path in pathlib.Path({str(tmp_path)!r}).iterdir():
    method = storage.load(path.open("rb"))
    method.predict(np.arange(3), np.arange(3) + 1) if hasattr(method, "predict") else method.table()
print(sorted({{"django", "gensim", "jieba", "numba"}} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
