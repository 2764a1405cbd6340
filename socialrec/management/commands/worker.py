from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from socialrec.management.arguments import positive
from socialrec.serving.server import JOBS_AT_ONCE
from socialrec.serving.supervisor import Child, supervise


class Command(BaseCommand):
    help = "Run a worker alone. Start as many as you like."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency", type=positive, default=JOBS_AT_ONCE, help=f"jobs at once; default: {JOBS_AT_ONCE}"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        def announce() -> bool:
            broker = "Redis" if settings.REDIS_URL else "the embedded broker"
            print(f"The worker is running, on {broker}. Ctrl-C stops it.", flush=True)
            return True

        supervise([Child("worker", concurrency=options["concurrency"])], announce)
