import csv
import io
import zipfile

import pandas as pd
from django.core.management import call_command
from django.urls import reverse
from hypothesis import example, given, settings
from hypothesis import strategies as st

from socialrec.datasets.exporting import table_csv
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
from socialrec.datasets.writing import import_frames


def test_export_then_import_gives_the_same_dataset_with_its_labels(town, add_rows, stored, tmp_path):
    add_rows(town, fields={"name": ["pets"], "seeds": ["cat, 狗"]})
    call_command("export", "town", tmp_path)
    call_command("import", "copy", tmp_path)
    call_command("export", "copy", tmp_path / "again")
    for kind in tables():
        assert (tmp_path / "again" / f"{kind}.csv").read_text() == (tmp_path / f"{kind}.csv").read_text()
        assert stored(kind, name="copy") == stored(kind) != []


def test_the_downloaded_archive_streams_and_imports_as_it_is(make_dataset, manager, signed_in, load, stored):
    make_dataset(users={"id": ["张三"], "city": ["北京"]}, tie_scores={"user": ["张三"], "friend": ["b"], "score": [9]})
    content = b"".join(signed_in(manager).get(reverse("export", args=["town"])).streaming_content)
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == [f"{kind}.csv" for kind in tables()]
    load({"town.zip": content}, name="copy")
    assert [stored(kind, name="copy") for kind in tables()] == [stored(kind) for kind in tables()]


def test_any_text_round_trips_and_none_starts_a_formula(db, load, stored):
    @settings(max_examples=15)
    @given(st.lists(st.text("=+-@'\t\n\",; #1.0E", max_size=6), min_size=8, max_size=12))
    @example(["=SUM(A1)", "'=1", "''+1", "\t=1", " @x", "-1", "-1+1", "7.0", '="007"', "1.5E+11", "NA", "'plain"])
    @example(["7.0", "8.0"])
    def check(texts):
        dataset = Dataset.objects.create(name=f"d{Dataset.objects.count()}")
        ids = [text if text.strip() else "blank" for text in texts]
        import_frames(dataset, {"posts": pd.DataFrame({"id": ids, "user": ids, "text": texts})})
        exported = "".join(table_csv(dataset, tables()["posts"]))
        for cell in (cell for row in csv.reader(io.StringIO(exported)) for cell in row):
            assert not cell.lstrip().startswith(tuple("=+-@")) or cell[1:].isdigit()
        load({"posts.csv": exported}, name=f"{dataset}-copy")
        assert stored("posts", name=f"{dataset}-copy") == stored("posts", name=dataset.name)

    check()
