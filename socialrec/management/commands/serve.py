from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from socialrec.serving.server import add_serving_arguments, serve


class Command(BaseCommand):
    help = "Run the web server, with a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serving_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        serve(options)
