"""Tests that need a program which pip cannot install.

Where one is missing its tests are left out, and the summary says so. With CI set, a missing program is an error.
"""

import os
import shutil
import subprocess

import pytest

from benchmarks import services
from benchmarks.services import MariaDB, Postgres, Redis, server_program

# Runs a command that may mount file systems, which no other process sees.
OWN_MOUNTS = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]


def _can_mount():
    trial = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]
    return shutil.which("unshare") and subprocess.run(trial, capture_output=True).returncode == 0


# By the name of the fixture that runs the program.
MISSING = {
    fixture
    for fixture, program in {
        "chromium": shutil.which("chromium") or shutil.which("chromium-browser"),
        "cluster": server_program("initdb"),
        "curl": shutil.which("curl"),
        "mariadb": server_program("mariadbd"),
        "nginx": server_program("nginx"),
        "own_mounts": _can_mount(),
        "pgbouncer": server_program("pgbouncer"),
        "postgres": server_program("initdb"),
        "shared_postgres": server_program("initdb"),
        "redis": shutil.which("redis-server"),
    }.items()
    if not program
}


@pytest.fixture
def postgres():
    """A server of the test's own, which it may stop."""
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture(scope="session")
def shared_postgres():
    """A server that tests must leave running."""
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def pgbouncer(postgres):
    """The URL of the `postgres` fixture's database, through PgBouncer in transaction mode."""
    with services.pgbouncer(postgres) as url:
        yield url


@pytest.fixture
def nginx():
    return services.nginx


@pytest.fixture
def own_mounts():
    return OWN_MOUNTS


@pytest.fixture
def curl():
    """Marks a test whose shell commands call curl."""


def pytest_configure():
    if MISSING and os.environ.get("CI"):
        raise pytest.UsageError(f"CI runs every test, but these are not installed: {', '.join(sorted(MISSING))}")


def pytest_collection_modifyitems(config, items):
    if left_out := [item for item in items if MISSING.intersection(getattr(item, "fixturenames", ()))]:
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


def pytest_terminal_summary(terminalreporter):
    if MISSING:
        terminalreporter.write_line(f"Not installed, so their tests were left out: {', '.join(sorted(MISSING))}")
