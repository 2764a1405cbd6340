"""Matches at the size of the two-way rules paper, through the command line, on generated data."""

import pandas as pd

from benchmarks import harness
from scoring.methods.matches import TASK
from socialrec.datasets.generated import generate

ATTRIBUTES = 32
SIZES = {"small": (2_000, 39_000), "full": (200_000, 3_900_000)}  # people, contacts
BY_DEFAULT = ["auto", "rules-sr", "rules-sa", "rules-ra"]


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=list(TASK.methods), default=BY_DEFAULT)
    parser.add_argument("--results", action="store_true", help="also time listing everyone's first ten")
    options = parser.parse_args()
    people, contacts = SIZES[options.size]
    with harness.site() as site:
        generated = generate(people, only=["users", "contacts"], attributes=ATTRIBUTES, contacts=contacts)
        imported = site.load("market", generated.tables)
        del generated
        harness.report(f"Import {people:,} people with {ATTRIBUTES} attributes, and {contacts:,} contacts", imported)
        for method in options.methods:
            harness.report(f"Score by `{method}`", site.run("score", "market", "--task", "matches", "--method", method))
        if options.results:
            output = site.folder / "results.csv"
            cost = site.run("results", "market", "matches", "--top", "10", output=output)
            harness.report(f"List the first ten of {pd.read_csv(output)['user'].nunique():,} people", cost)


if __name__ == "__main__":
    main()
