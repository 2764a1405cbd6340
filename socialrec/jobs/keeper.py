"""What runs beside each worker: its sign of life, the sweeper and the clock of the periodic tasks."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now

from socialrec.jobs.models import Worker, lease_end
from socialrec.jobs.queue import send
from socialrec.jobs.running import process_name
from socialrec.jobs.sweeping import sweep
from socialrec.shortages import shortage

logger = logging.getLogger(__name__)
PERIOD_SECONDS = 60


@contextmanager
def keeping() -> Iterator[None]:
    """In a thread, so that a busy database never delays Ctrl-C."""
    done = threading.Event()
    keeper = threading.Thread(target=_keep, args=[done], daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join(timeout=2)


def _keep(done: threading.Event) -> None:
    tick_at = time.monotonic() + settings.JOB_LEASE_SECONDS
    while not done.is_set():
        try:
            Worker.objects.filter(lease_until__lt=Now()).delete()
            Worker.objects.update_or_create(name=process_name(), defaults={"lease_until": lease_end()})
            sweep()
            if time.monotonic() >= tick_at:
                tick_at = time.monotonic() + PERIOD_SECONDS
                for task in settings.PERIODIC_TASKS:
                    send(task)
        # Recovery, schedules and erasure deadlines all hang on this thread, so no failure may end it.
        except Exception as error:
            cause = shortage(error)
            is_known = cause or isinstance(error, Error)
            logger.warning("The sweeper failed, and will try again: %s", cause or error, exc_info=not is_known)
            with suppress(Error):
                connection.close()
        done.wait(settings.JOB_LEASE_SECONDS / 5)
    with suppress(Error):
        Worker.objects.filter(name=process_name()).delete()
