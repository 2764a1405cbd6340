"""The Celery application. It uses Redis if `REDIS_URL` is set, and a folder in the home if not."""

import os

from celery import Celery
from django.conf import settings

# Celery's variables overrule what is set here. Any that are found were meant for another application.
for name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[name]

app = Celery("socialrec")
app.conf.update(
    # Retries, results and cancels live in the job's row. Late acknowledgement would run a long task twice.
    task_ignore_result=True,
    task_acks_late=False,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=1_500_000,  # In kB: what a large run took goes back to the system.
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={
            # Another Celery application on this Redis has keys of the same names.
            "global_keyprefix": "socialrec:",
            "max_retries": 0,
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
        },
        # A busy worker leaves the parts of a run to the free ones.
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,
    )
else:
    folder = settings.HOME / "broker"
    folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="socialrec.jobs.broker:Transport",
        broker_transport_options={
            **dict.fromkeys(["data_folder_in", "data_folder_out"], str(folder)),
            "polling_interval": 0.1,
        },
    )
app.autodiscover_tasks()
