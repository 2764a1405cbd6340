"""Fixtures that run `socialrec` as real processes, on the test's own database, home and broker."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from django.conf import settings
from django.db import connection

pytest_plugins = ["tests.programs"]

ROOT = Path(__file__).parent.parent
# Long enough for the slowest machine: no test is timed, and this only keeps a broken one from hanging.
PATIENCE_SECONDS = 180
# A shell leaves Ctrl-C ignored in what it runs in the background, and the commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def wait_for(condition, what="the condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return value


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]


def environment(**changes):
    """What makes a process use this test's database, home and broker."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        database = f"sqlite:///{name}"
    else:
        database = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    return {
        **os.environ,
        "DATABASE_URL": database,
        "DJANGO_SETTINGS_MODULE": "tests.settings",
        "PYTHONPATH": str(ROOT),
        "SOCIALREC_HOME": str(settings.HOME),
        "SOCIALREC_STARTED_BY_TEST": "1",
        **changes,
    }


class Process:
    """A running `socialrec` command, whose standard output and error are both in `output`."""

    def __init__(self, arguments, env, launcher=()):
        self.log = Path(tempfile.mkdtemp(dir=settings.HOME), "output")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*launcher, sys.executable, "-m", "socialrec", *map(str, arguments)], env=env, stdout=log, stderr=log
            )
        self.pid = self.process.pid

    @property
    def output(self):
        return self.log.read_text()

    def wait_for_output(self, pattern):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, self.output
            return match

        return wait_for(found, pattern)

    @property
    def url(self):
        """Where `serve` or `demo` listens, with no slash at the end. Waits until it answers."""
        return self.wait_for_output(r"running at (\S+)/\n(?s:.*)Ctrl-C")[1]

    def stop(self):
        """Presses Ctrl-C, and returns the exit status."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE_SECONDS)


@pytest.fixture
def start(transactional_db):
    """`start("worker", NAME="value")` runs a command with extra environment variables, until the test ends."""
    processes = []

    def start(*arguments, **variables):
        processes.append(Process(arguments, environment(**variables)))
        return processes[-1]

    yield start
    for process in processes:
        process.stop()
        print(process.output)


@pytest.fixture
def server(start):
    """`socialrec serve`, with two web processes and a worker. Its address is `server.url`."""
    return start("serve", "--port", 0, "--processes", 2)


@pytest.fixture
def web_server(start):
    """As `server`, with no worker."""
    return start("serve", "--port", 0, "--processes", 2, "--no-worker")


@pytest.fixture
def worker(start):
    return start("worker", "--concurrency", 1)


def finished(job):
    """Waits for a worker to end the job, and returns it fresh."""

    def ended():
        job.refresh_from_db()
        return job.finished

    wait_for(ended, f"the end of {job}")
    return job
