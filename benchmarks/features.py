"""Times each feature through the command line, the API and the pages, on a small and a large generated community."""

from benchmarks.addresses import report_addresses
from benchmarks.harness import Site, parser, report, site
from scoring.methods.registry import TASKS
from socialrec.datasets.generated import generate

PEOPLE = {"small": [300], "full": [300, 20_000]}
PAIRS_FROM = {"ties": "friendships", "items": "ratings", "matches": "contacts"}


def time_commands(place: Site, name: str, people: int) -> None:
    tables = generate(people, seed=1).tables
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


def main() -> None:
    for people in PEOPLE[parser(__doc__).parse_args().size]:
        with site() as place:
            report("socialrec --help", f"{place.run('--help').seconds:.2f} s")
            place.run("migrate")
            time_commands(place, f"people-{people}", people)
            report_addresses(place, f"people-{people}")


if __name__ == "__main__":
    main()
