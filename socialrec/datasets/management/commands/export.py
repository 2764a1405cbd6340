from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from socialrec.datasets.exporting import table_csv
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import tables
from socialrec.management.arguments import named_dataset


class Command(BaseCommand):
    help = "Write every table of a dataset, labels included, as KIND.csv."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("folder", metavar="FOLDER", type=Path)

    def handle(self, name: str, folder: Path, **options: Any) -> None:
        with snapshot():
            dataset = named_dataset(name)
            folder.mkdir(parents=True, exist_ok=True)
            for kind, table in tables().items():
                # An export that is cut short must not leave what looks like a whole table.
                unfinished = folder / f".{kind}.csv.part"
                with unfinished.open("w", encoding="utf-8", newline="") as file:
                    file.writelines(table_csv(dataset, table))
                path = unfinished.replace(folder / f"{kind}.csv")
                self.stderr.write(f"Wrote {path} ({dataset.counts.get(kind, 0):,} rows)", str)
