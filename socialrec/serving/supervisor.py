"""Keeping the web server and the worker running, and leaving nothing behind."""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.core.management.base import CommandError

from socialrec.jobs.keeper import keeping

logger = logging.getLogger(__name__)
# A child that gives up sooner than this would do so again.
STARTUP_SECONDS = 10
# Requests in flight may end. A job need not: it is taken up again, as after any crash.
GRACE_SECONDS = {"web": 2, "worker": 0}


class Child:
    """A process with a group of its own, so that one signal reaches all that it has started."""

    def __init__(self, kind: str, **settings: Any) -> None:
        self.kind = kind
        # -P keeps the current folder, where users keep their own scripts, out of the import path.
        self.command = [sys.executable, "-P", "-m", "socialrec.serving.child", kind, json.dumps(settings)]

    def start(self) -> None:
        self.started = time.monotonic()
        # Not a session of its own: Linux would share the cores evenly among sessions, whatever their niceness.
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=sys.stderr, process_group=0)

    def revive(self) -> None:
        status = self.process.poll()
        if status is None:
            return
        if status > 0 and time.monotonic() - self.started < STARTUP_SECONDS:
            raise CommandError(f"The {self.kind} process could not start.")
        logger.warning("The %s process ended with status %s, and is starting again.", self.kind, status)
        self.stop()
        self.start()

    def stop(self) -> None:
        if grace := GRACE_SECONDS[self.kind]:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def supervise(children: list[Child], announce: Callable[[], bool]) -> None:
    """Run the children until Ctrl-C or SIGTERM. `announce` is called until it has said that all is ready."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:
        if any(child.kind == "worker" for child in children):
            stack.enter_context(keeping())
        for child in children:
            child.start()
            stack.callback(child.stop)
        ready = False
        while not stopping.is_set():
            ready = ready or announce()
            for child in children:
                child.revive()
            time.sleep(0.2)
