"""Times `socialrec evaluate` for each task on generated data."""

from benchmarks.harness import parser, report, site
from scoring.methods.registry import TASKS
from socialrec.datasets.generated import generate

PEOPLE = {"small": 300, "full": 10_000}


def main() -> None:
    people = PEOPLE[parser(__doc__).parse_args().size]
    with site() as running:
        running.load("town", generate(people).tables)
        for task in TASKS:
            report(f"Evaluate {task}, {people:,} generated people", running.run("evaluate", "town", "--task", task))


if __name__ == "__main__":
    main()
