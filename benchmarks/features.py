"""Times each feature through the command line, the API and the pages, on a small and a large generated community."""

import pandas as pd

from benchmarks.addresses import report_reads
from benchmarks.calls import report_calls
from benchmarks.harness import Site, parser, report, site
from benchmarks.visitor import visiting
from scoring.methods.registry import TASKS
from socialrec.datasets.generated import generate

PEOPLE = {"small": [300], "full": [300, 20_000]}
PAIRS_FROM = {"ties": "friendships", "items": "ratings", "matches": "contacts"}


def time_commands(place: Site, name: str, people: int, seed: int) -> None:
    tables = generate(people, seed=seed).tables
    report(f"{name}: import {sum(map(len, tables.values())):,} rows", place.load(name, tables))
    report(f"{name}: export", place.run("export", name, place.folder / f"{name}-export"))
    for task in TASKS.values():
        report(f"{name}: score {task.name}", place.run("score", name, "--task", task.name))
        report(f"{name}: results {task.name}", place.run("results", name, task.name))
        report(f"{name}: evaluate {task.name}", place.run("evaluate", name, "--task", task.name))
    for task_name, kind in PAIRS_FROM.items():
        pairs = tables[kind].iloc[: 5 * people, :2].set_axis(["user", "candidate"], axis="columns")
        pairs.to_csv(place.folder / "pairs.csv", index=False)
        cost = place.run("predict", name, task_name, place.folder / "pairs.csv")
        report(f"{name}: predict {task_name}, {len(pairs):,} pairs", cost)
    post = pd.DataFrame({"id": ["later"], "user": tables["users"]["id"][0], "text": "Noodles after the match"})
    place.run("import", name, place.write("later", {"posts": post}))
    report(f"{name}: score everything again, after one new post", place.run("score", name))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=1, help="another seed gives another community")
    asked = arguments.parse_args()
    for people in PEOPLE[asked.size]:
        with site() as place:
            report("socialrec --help", f"{place.run('--help').seconds:.2f} s")
            place.run("migrate")
            time_commands(place, f"people-{people}", people, asked.seed)
            with visiting(place, f"people-{people}") as visitor:
                report_calls(visitor, report_reads(visitor))


if __name__ == "__main__":
    main()
