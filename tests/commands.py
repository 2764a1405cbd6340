"""Runs the `socialrec` command as a process, with the product's own settings and the home given."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
import requests
from filelock import FileLock

from benchmarks.services import free_port
from tests.servers import ROOT, wait_for


def launch(home, *arguments, python=(), stdout=subprocess.PIPE, **variables):
    own = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    env = {name: value for name, value in os.environ.items() if name not in own}
    env |= {"SOCIALREC_HOME": str(home), "PYTHONPATH": str(ROOT), **variables}
    command = [sys.executable, *python, "-m", "socialrec", *arguments]
    return subprocess.Popen(command, env=env, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")


def run(*arguments, **options):
    process = launch(*arguments, **options)
    output, errors = process.communicate()
    return process.returncode, output, errors


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """A migrated SQLite file, to copy into a home whose set-up is not what is tested. Migrating takes two seconds."""
    own = tmp_path_factory.getbasetemp()
    home = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "migrated"
    with FileLock(home.with_suffix(".lock")):
        if not home.exists():
            status, _, errors = run(home, "migrate")
            assert status == 0, errors
    return home / "socialrec.sqlite3"


@contextmanager
def served(home, token, *options, **variables):
    """A session that sends the token, and the address of a server with one web process."""
    port = free_port()
    server = launch(home, "serve", "--port", str(port), "--processes", "1", *options, **variables)
    try:
        wait_for(lambda: _answers(f"http://127.0.0.1:{port}/healthz"), "the server")
        session = requests.Session()
        session.headers["Authorization"] = f"Token {token}"
        yield session, f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        print(server.communicate())


def _answers(address):
    try:
        return requests.get(address).ok
    except requests.ConnectionError:
        return False
