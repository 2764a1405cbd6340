import pytest

from socialrec.datasets.files.writing import csv_pieces


@pytest.fixture(scope="session")
def town_folder(tmp_path_factory, generated_tables):
    folder = tmp_path_factory.mktemp("library") / "town"
    folder.mkdir()
    for kind, table in generated_tables.items():
        (folder / f"{kind}.csv").write_text("".join(csv_pieces([table])), encoding="utf-8")
    return folder
