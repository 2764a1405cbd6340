from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from socialrec.datasets.exporting import table_csv
from socialrec.datasets.saved_settings import FILE_NAME, settings_json
from socialrec.datasets.snapshots import snapshot
from socialrec.datasets.tables import tables
from socialrec.management.arguments import named_dataset
from socialrec.storage import drafting


class Command(BaseCommand):
    help = "Write every table of a dataset, labels included, as KIND.csv, and its settings as settings.json."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("folder", metavar="FOLDER", type=Path)

    def handle(self, name: str, folder: Path, **options: Any) -> None:
        with snapshot():
            dataset = named_dataset(name)
            folder.mkdir(parents=True, exist_ok=True)
            contents = {f"{kind}.csv": table_csv(dataset, table) for kind, table in tables().items()}
            _write_all(folder, contents | {FILE_NAME: [settings_json(dataset)]})
        self.stderr.write(f"Wrote {folder / FILE_NAME}", str)
        for kind in tables():
            self.stderr.write(f"Wrote {folder / kind}.csv ({dataset.counts.get(kind, 0):,} rows)", str)


def _write_all(folder: Path, contents: dict[str, Iterable[str]]) -> None:
    """All or none: an export that is cut short must leave nothing that looks whole, and spoil no earlier one."""
    with ExitStack() as drafts:
        for name, pieces in contents.items():
            with drafts.enter_context(drafting(folder / name)).open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
