"""Importing generated ratings: against Django's bulk_create, at the size of the Douban data, and from a huge file.

Every figure is of a whole process, start-up included. The rows are shuffled, which is the worst order for an index.
"""

import json
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from benchmarks.harness import Cost, Site, measure, parser, report, site
from socialrec.datasets.generated import generate

DOUBAN_PEOPLE, DOUBAN_ITEMS, DOUBAN_RATINGS = 129_490, 58_541, 16_800_000
SMALL_BY = 50
REVIEW_TEXT = "The noodles were good and the queue was long. " * 13  # a Yelp review has about 600 characters
# The usual way, at its best: ids resolved through dictionaries, large batches, one transaction, and no validation.
BULK_CREATE = """
import csv, datetime, os, sys
import django
os.environ["DJANGO_SETTINGS_MODULE"] = "socialrec.settings"
django.setup()
from django.db import transaction
from socialrec.datasets.models import Dataset, Item, Person, Rating

rows = list(csv.DictReader(open(sys.argv[1])))
with transaction.atomic():
    dataset = Dataset.objects.create(name="baseline")
    def create(model, column):
        made = model.objects.bulk_create([model(dataset=dataset, key=key) for key in {row[column] for row in rows}])
        return {one.key: one.pk for one in made}
    people, items = create(Person, "user"), create(Item, "item")
    for start in range(0, len(rows), 5000):
        Rating.objects.bulk_create(
            Rating(
                dataset_id=dataset.pk, user_id=people[row["user"]], item_id=items[row["item"]],
                rating=float(row["rating"]), time=datetime.datetime.fromisoformat(row["time"]),
            )
            for row in rows[start : start + 5000]
        )
"""


@contextmanager
def empty_site(postgres: str | None) -> Iterator[Site]:
    """Migrated, and on a PostgreSQL server in a database of its own."""
    if postgres is None:
        with site() as made:
            made.run("migrate")
            yield made
        return
    name = f"socialrec_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            with site(DATABASE_URL=urlsplit(postgres)._replace(path=f"/{name}").geturl()) as made:
                made.run("migrate")
                yield made
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def write_ratings(files: Site, rows: int) -> Path:
    """People and items grow with the rows, up to Douban's."""
    share = rows / DOUBAN_RATINGS
    sizes = {"items": max(int(DOUBAN_ITEMS * share**0.5), 500), "ratings": rows}
    ratings = generate(max(int(DOUBAN_PEOPLE * share), 500), only=["ratings"], **sizes).table("ratings")
    ratings = ratings[["user", "item", "rating", "time"]].sample(frac=1, random_state=0)
    ratings["time"] = ratings["time"].dt.tz_localize(None).dt.tz_localize("UTC").dt.as_unit("s")
    return files.write(str(rows), {"ratings": ratings}) / "ratings.csv"


def import_cost(path: Path, postgres: str | None) -> Cost:
    with empty_site(postgres) as target:
        return target.run("import", "benchmark", path)


def against_bulk_create(files: Site, scale: int, databases: dict[str, str | None]) -> None:
    rows = 1_000_000 // scale
    path = write_ratings(files, rows)
    for name, postgres in databases.items():
        with empty_site(postgres) as target:
            baseline = measure([sys.executable, "-c", BULK_CREATE, str(path)], target.environment)
        with empty_site(postgres) as target:
            ours = target.run("import", "benchmark", path)
            again = target.run("import", "benchmark", path)
            exported = target.run("export", "benchmark", target.folder / "export")
        report(f"{name}: {rows:,} ratings by bulk_create", baseline)
        report(f"{name}: by `import`", f"{ours}, {baseline.seconds / ours.seconds:.1f} times faster")
        report(f"{name}: the same file again", again)
        report(f"{name}: `export`", exported)


def large(files: Site, scale: int, databases: dict[str, str | None]) -> None:
    rows = DOUBAN_RATINGS // scale
    tenth, whole = write_ratings(files, rows // 10), write_ratings(files, rows)
    for name, postgres in databases.items():
        small, big = import_cost(tenth, postgres), import_cost(whole, postgres)
        report(f"{name}: {rows // 10:,} ratings", small)
        report(f"{name}: {rows:,} ratings", f"{big}, {big.seconds / small.seconds:.1f} times as long")


def huge_file(files: Site, scale: int, databases: dict[str, str | None]) -> None:
    """Reviews in the shape and number of Yelp's."""
    path, rows = files.folder / "yelp_academic_dataset_review.json", 7_000_000 // scale
    with path.open("w") as file:
        for n in range(rows):
            ids = {"review_id": n, "user_id": n * 7919 % (rows // 4 + 1), "business_id": n % (rows // 50 - 1)}
            review = {name: f"{number:022x}" for name, number in ids.items()} | {"stars": n % 5 + 1.0}
            details = {"useful": n % 3, "funny": 0, "cool": n % 2, "text": REVIEW_TEXT, "date": "2018-07-07 22:09:11"}
            file.write(json.dumps(review | details) + "\n")
    report(f"SQLite: {rows:,} Yelp-shaped reviews, {path.stat().st_size / 1e9:.1f} GB", import_cost(path, None))


def main() -> None:
    parts = {"bulk-create": against_bulk_create, "large": large, "huge-file": huge_file}
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=list(parts), action="append", help="by default all")
    arguments.add_argument("--postgres", metavar="URL", help="also run on this server, in throw-away databases")
    options = arguments.parse_args()
    databases: dict[str, str | None] = {"SQLite": None} | ({"PostgreSQL": options.postgres} if options.postgres else {})
    for part in options.part or parts:
        with site() as files:
            parts[part](files, SMALL_BY if options.size == "small" else 1, databases)


if __name__ == "__main__":
    main()
