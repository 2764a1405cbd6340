import sys
from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from scoring.evaluation import display
from scoring.evaluation.records import EVALUATE_TASK, evaluation_title, tasks_to_evaluate
from scoring.methods.registry import TASKS
from socialrec.jobs.waiting import run_and_wait
from socialrec.management.arguments import named_dataset, positive, task_name


class Command(BaseCommand):
    help = "Compare every method with the baselines on held-out data, and say which wins."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the dataset")
        parser.add_argument(
            "--task", type=task_name, choices=list(TASKS), help="by default, each that the data supports"
        )
        parser.add_argument("--seed", type=positive, default=0, help="another seed for the splits and the fits")
        parser.add_argument("--csv", action="store_true", help="print every figure as CSV, the curves included")

    def handle(self, *args: Any, name: str, task: str | None, seed: int, csv: bool, **options: Any) -> None:
        dataset = named_dataset(name)
        tasks_to_evaluate(dataset, task)  # A request that cannot be met leaves no failed job behind.
        job = run_and_wait(EVALUATE_TASK, dataset, evaluation_title(task), {"task": task, "seed": seed})
        results = [job.result[each] for each in TASKS if each in job.result]
        if csv:
            sys.stdout.writelines(display.as_csv((one["task"], table) for one in results for table in one["tables"]))
        else:
            self.stdout.write("\n\n".join(paragraph for result in results for paragraph in _paragraphs(result)))


def _paragraphs(result: display.Stored) -> Iterator[str]:
    import pandas as pd

    task = TASKS[result["task"]]
    yield "\n".join([f"== {task.title} ==", result["verdict"], result["held_out"], *result["notes"]]).strip()
    for table in (table for table in result["tables"] if not table["x_title"]):
        cells = {
            row["method"].name: ["{value} [{low}, {high}]".format(**c) if c else "-" for c in row["cells"]]
            for row in display.rows_of(task.name, table)
        }
        titles = [measure["title"] for measure in table["measures"]]
        yield f"{table['title']}. {table['about']}\n{pd.DataFrame(cells, titles).T.to_string()}"
