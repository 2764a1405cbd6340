"""The processes that the supervisor starts: `python -m socialrec.serving.child web|worker SETTINGS_AS_JSON`."""

import json
import os
import signal
import sys
import threading
import warnings


def web(host: str, port: int, processes: int, threads: int) -> None:
    from granian.constants import Interfaces
    from granian.log import LogLevels
    from granian.server import Server

    from socialrec.serving.bulkheads import SPARE_THREADS

    os.environ["SOCIALREC_WEB_THREADS"] = str(threads)
    Server(
        "socialrec.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        # They are started on demand. Half again as many as may wait, so that those who queue for a place get in.
        blocking_threads=2 * threads + SPARE_THREADS * 3 // 2,
        respawn_failed_workers=True,
        log_level=LogLevels.error,
    ).serve()


def worker(concurrency: int) -> None:
    # Its warning to root names an option that we do not have.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    from django.conf import settings

    from socialrec.celery import app

    os.nice(settings.JOB_NICENESS)
    # Celery would check the whole site first, and so load every view into every worker.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.start(["--quiet", "worker", f"--concurrency={concurrency}", "--without-gossip", "--without-heartbeat"])


def die_with_supervisor() -> None:
    """Standard input is a pipe that closes when the supervisor ends, even by SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=die_with_supervisor, daemon=True).start()
    run = web if sys.argv[1] == "web" else worker
    run(**json.loads(sys.argv[2]))
