import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from scoring.methods.registry import RANKING_TASKS
from scoring.predicting import predict
from scoring.runs.current import require_fitted_run
from socialrec.datasets.files.pairs import read_pairs
from socialrec.datasets.files.writing import csv_pieces
from socialrec.management.arguments import named_dataset, task_name


class Command(BaseCommand):
    help = "Add a score to each user,candidate pair, in order: tie strength, predicted rating or match score."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the dataset")
        parser.add_argument("task", type=task_name, choices=RANKING_TASKS)
        parser.add_argument("pairs", metavar="PAIRS.csv", type=Path, help="a table with the columns user and candidate")
        parser.add_argument("--method", help="by default, the dataset's default")

    def handle(self, *args: Any, name: str, task: str, pairs: Path, method: str | None, **options: Any) -> None:
        dataset = named_dataset(name)
        run = require_fitted_run(dataset, task, method)
        asked = read_pairs(pairs)
        sys.stdout.writelines(csv_pieces([predict(dataset, run, asked["user"], asked["candidate"])]))
