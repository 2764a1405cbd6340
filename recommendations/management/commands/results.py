import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from recommendations.results import results
from scoring.methods.registry import TASKS
from scoring.runs.current import require_fitted_run
from socialrec.datasets.files.writing import csv_pieces
from socialrec.management.arguments import named_dataset, positive, task_name


class Command(BaseCommand):
    help = "Print a task's results as CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the dataset")
        parser.add_argument("task", type=task_name, choices=list(TASKS))
        parser.add_argument("--method", help="by default, the dataset's default")
        parser.add_argument("--top", type=positive, default=10, help="rows per person or category (default: 10)")

    def handle(self, *args: Any, name: str, task: str, method: str | None, top: int, **options: Any) -> None:
        dataset = named_dataset(name)
        sys.stdout.writelines(csv_pieces(results(dataset, require_fitted_run(dataset, task, method), top)))
