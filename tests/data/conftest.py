import io

import pytest
from django.core.management import call_command

from socialrec.datasets.models import Dataset
from socialrec.datasets.rows import as_records
from socialrec.datasets.tables import tables


@pytest.fixture
def load(db, tmp_path):
    """`load({"ratings.csv": text or bytes}, *options)` runs the command on a new folder, and returns its output."""

    def run(files, *options, name="town", as_folder=False):
        folder = tmp_path / f"files{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        for file, content in files.items():
            (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
        output = io.StringIO()
        paths = [folder] if as_folder else [folder / file for file in files]
        call_command("import", name, *paths, *options, stdout=output)
        return output.getvalue()

    return run


@pytest.fixture
def stored(db):
    """`stored("ratings", "user item")` is the sorted tuples of those columns; with no columns, the whole records."""

    def read(kind, columns="", name="town"):
        table = tables()[kind]
        records = as_records(table, list(table.model.objects.of(Dataset.objects.get(name=name))))
        records.sort(key=lambda record: [record[column] for column in table.key])
        if not columns:
            return records
        return [tuple(record.get(column) for column in columns.split()) for record in records]

    return read


@pytest.fixture
def assert_counts_are_true(db):
    def check(name="town"):
        dataset = Dataset.objects.get(name=name)
        counted = {kind: table.model.objects.filter(dataset=dataset).count() for kind, table in tables().items()}
        written = tables()["interactions"].model.objects.of(dataset).exclude(text="").count()
        assert dataset.counts == counted | {"documents": counted["posts"] + written}

    return check
