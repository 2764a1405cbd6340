"""A fixed cast (manager, labeler, reader and outsider), and quick ways to make and score a dataset."""

import gc
import os

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import translation
from hypothesis import HealthCheck, settings
from rest_framework.test import APIClient
from threadpoolctl import threadpool_limits

from labeling import counting
from scoring.runs.current import SCORE_TASK, current_run
from socialrec.accounts.access import Role, grant
from socialrec.accounts.models import Token
from socialrec.datasets.generated import generate
from socialrec.datasets.models import Dataset
from socialrec.datasets.writing import import_frames
from socialrec.jobs.models import Status
from socialrec.jobs.queue import create
from socialrec.jobs.waiting import run_here

pytest_plugins = ["tests.browser", "tests.pace", "tests.servers", "tests.commands"]

# As in the product's own processes. The variable comes too late for a BLAS that is loaded already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
threadpool_limits(1)
gc.set_threshold(100_000)
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def forget_counts():
    """Unlike a real database, the tests' gives out the same keys again."""
    counting.latest.clear()


@pytest.fixture
def manager(db):
    return User.objects.create_user("manager")


@pytest.fixture
def labeler(db):
    return User.objects.create_user("labeler")


@pytest.fixture
def reader(db):
    return User.objects.create_user("reader")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider")


@pytest.fixture
def add_rows(db):
    """`add_rows(dataset, ratings=...)` imports tables, each a frame, a dictionary of columns or a list of rows."""

    def add(dataset, **tables):
        import_frames(dataset, {kind: pd.DataFrame(table) for kind, table in tables.items()})
        dataset.refresh_from_db()

    return add


@pytest.fixture
def make_dataset(add_rows, manager, labeler, reader):
    """`make_dataset(name="town", **tables)`, in which each of the cast has their role."""

    def make(name="town", **tables):
        dataset = Dataset.objects.create(name=name)
        for account in (manager, labeler, reader):
            grant(account, dataset, Role(account.username))
        if tables:
            add_rows(dataset, **tables)
        return dataset

    return make


@pytest.fixture(scope="session")
def generated_tables():
    return generate(people=80).tables


@pytest.fixture
def town(make_dataset, generated_tables):
    """Eighty generated people with every table, not yet scored."""
    return make_dataset(**generated_tables)


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active in the test's thread."""
    translation.deactivate()


@pytest.fixture
def score(db):
    """`score(dataset, task=None, method=None)` runs the real job in this process, and returns the task's run."""

    def run(dataset, task=None, method=None):
        job = create(SCORE_TASK, dataset, "Score", {"task": task, "method": method})
        run_here(job)
        job.refresh_from_db()
        assert job.status == Status.SUCCEEDED, f"{job.error}\n{job.log}"
        return current_run(dataset, task, method) if task else None

    return run


@pytest.fixture
def signed_in(db):
    """`signed_in(account)` is a client for pages."""

    def sign_in(account):
        client = Client()
        client.force_login(account)
        return client

    return sign_in


@pytest.fixture
def api(db):
    """`api(account, dataset)` is a client that sends a token, which can write if the account's role can."""

    def connect(account, dataset, can_write=True):
        client = APIClient(HTTP_AUTHORIZATION=f"Token {Token.issue(account, dataset, can_write)}")
        client.default_format = "json"
        return client

    return connect
