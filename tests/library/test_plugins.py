"""A real package, built and installed, whose methods are scored, stored, served and evaluated. Then it is removed."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.commands import run, served
from tests.servers import ROOT

TOWN = "/api/v1/datasets/town"
SOUGHT = "example_methods:Sought"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The search path with the package on it."""
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(Path(__file__).with_name("plugin_package"), folder / "source")
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable, "--no-build-isolation"]
    subprocess.run([*install, "--quiet", "--offline", "--target", folder / "site", folder / "source"], check=True)
    return os.pathsep.join([str(ROOT), str(folder / "site")])


@pytest.fixture(scope="module")
def home(tmp_path_factory, town_folder, installed, empty_database):
    home = tmp_path_factory.mktemp("home")
    shutil.copy(empty_database, home)
    printed(home, "import", "town", town_folder)
    for method in ("rarest", "chattiest", SOUGHT):
        printed(home, "score", "town", "--method", method, PYTHONPATH=installed)
    return home


def printed(home, *arguments, **variables):
    status, output, errors = run(home, *map(str, arguments), **variables)
    assert status == 0, errors
    return output


@pytest.fixture(scope="module")
def token(home):
    return printed(home, "token", "site", "--dataset", "town", "--write").strip()


def test_a_plugin_orders_the_items_that_a_person_may_be_shown(home, installed, generated_tables):
    lists = pd.read_csv(io.StringIO(printed(home, "results", "town", "items", PYTHONPATH=installed)))
    ratings, items = generated_tables["ratings"], generated_tables["items"]
    assert (lists["score"] == -lists["candidate"].map(ratings["item"].value_counts()).fillna(0)).all()
    assert (lists.groupby("user")["score"].diff().dropna() <= 0).all()
    assert lists.merge(ratings, left_on=["user", "candidate"], right_on=["user", "item"]).empty
    assert not lists["candidate"].isin(items.loc[items["hidden"], "id"]).any()


def test_plugins_are_served_and_a_request_cannot_name_a_new_path(home, token, installed, generated_tables):
    person = generated_tables["friendships"]["user"].mode()[0]
    with served(home, token, "--no-worker", PYTHONPATH=installed) as (session, site):
        api = site + TOWN
        for name, method in {"items": "rarest", "friends": "chattiest", "matches": SOUGHT}.items():
            answer = session.get(f"{api}/users/{person}/{name}/", params={"method": method}).json()
            assert answer["run"]["method"] == method
            assert answer["results"]
            assert all(row["reasons"] for row in answer["results"])
        assert session.patch(f"{api}/tasks/items/", json={"params": {"sign": 1}}).ok
        assert session.patch(f"{api}/tasks/matches/", json={"default_method": SOUGHT}).ok
        for refused in ({"task": "items", "method": "example_methods:Rarest"}, {"method": "antigravity:fly"}):
            assert session.post(f"{api}/runs/", json=refused).status_code == 400


def test_a_plugin_is_evaluated_beside_ours(home, installed):
    output = printed(home, "evaluate", "town", "--task", "ties", "--csv", PYTHONPATH=installed)
    assert {"auto", "chattiest"} <= set(pd.read_csv(io.StringIO(output))["method"])


def test_a_run_whose_plugin_has_gone_says_so_and_keeps_its_lists(home, token, generated_tables):
    person = generated_tables["friendships"]["user"].mode()[0]
    with served(home, token, "--no-worker") as (session, site):
        api = site + TOWN
        for name in ("items", "friends", "matches"):
            answer = session.get(f"{api}/users/{person}/{name}/").json()
            assert answer.get("results"), answer
            assert "no longer installed" in answer["run"]["notes"][-1]
        assert "no longer installed" in session.post(f"{api}/predictions/", json={"task": "items", "pairs": []}).text
        assert "no longer installed" in session.post(f"{api}/runs/", json={"task": "items", "method": "rarest"}).text
    assert "Scored influence" in printed(home, "score", "town", "--task", "influence")


def test_the_contract_passes_good_plugins_and_fails_one_that_is_not_repeatable(installed, tmp_path):
    (tmp_path / "test_theirs.py").write_text(f"""
import numpy as np
from example_methods import Rarest
from scoring.methods.contract import MethodContract

class Fickle(Rarest):
    @classmethod
    def fit(cls, data, params, context):
        return cls(np.random.default_rng().random(data.n_items))

class TestItems(MethodContract):
    task, method = "items", "rarest"

class TestTies(MethodContract):
    task, method = "ties", "chattiest"

class TestMatches(MethodContract):
    task, method = "matches", "{SOUGHT}"

class TestFickle(MethodContract):
    task, method = "items", "test_theirs:Fickle"
""")
    env = {name: value for name, value in os.environ.items() if not name.startswith(("DJANGO", "PYTEST"))}
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no"]
    done = subprocess.run(command, cwd=tmp_path, env=env | {"PYTHONPATH": installed}, capture_output=True, text=True)
    assert "TestFickle::test_neither_the_order" in done.stdout
    assert "1 failed, 23 passed" in done.stdout
