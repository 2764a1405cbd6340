"""Readers see all of an import or none of it, whatever becomes of the importer."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import pytest
from django.db import connection, transaction

from labeling.models import FieldVote
from socialrec.datasets import bulk, locks
from socialrec.datasets.importing.batches import frame_batches
from socialrec.datasets.importing.engine import Import
from socialrec.datasets.models import Block, Dataset, Interaction, Person, Post, Rating
from socialrec.datasets.tables import tables
from socialrec.datasets.writing import changing
from tests.servers import environment

pytestmark = pytest.mark.django_db(transaction=True)
OLD = {"user": ["a"], "item": ["x"], "rating": [1]}
NEW = {"user": ["a", "b"], "item": ["x", "y"], "rating": [5, 5]}
STOPS_BEFORE_PUBLISHING = f"""
import os, signal, django, pandas
django.setup()
from socialrec.datasets.importing.batches import frame_batches
from socialrec.datasets.importing.engine import Import
from socialrec.datasets.models import Dataset
from socialrec.datasets.tables import tables
stop = lambda: os.kill(os.getpid(), signal.SIGSTOP)
Import(Dataset.objects.get(), publishing=stop).run(frame_batches(tables()["ratings"], pandas.DataFrame({NEW})))
"""


def elsewhere(work):
    """On another thread, and so another connection."""

    def run():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(run).result()


def import_with(before_publishing, dataset, kind, rows):
    @contextmanager
    def publishing():
        before_publishing()
        with transaction.atomic():
            yield

    Import(dataset, publishing=publishing).run(frame_batches(tables()[kind], pd.DataFrame(rows)))


def test_a_killed_import_leaves_the_dataset_as_it_was(
    make_dataset, add_rows, stored, monkeypatch, assert_counts_are_true
):
    dataset = make_dataset(ratings=OLD)
    importer = subprocess.Popen([sys.executable, "-c", STOPS_BEFORE_PUBLISHING], env=environment())
    try:
        assert os.WIFSTOPPED(os.waitpid(importer.pid, os.WUNTRACED)[1])
        assert Rating.objects.count() == 2
        assert stored("ratings", "user rating") == [("a", 1)]
        with monkeypatch.context() as patch:
            patch.setattr(locks, "PATIENCE_SECONDS", 0)
            with pytest.raises(locks.DatasetBusy):
                add_rows(dataset, users={"id": ["c"]})
    finally:
        importer.send_signal(signal.SIGKILL)
        importer.wait()
    add_rows(dataset, users={"id": ["c"]})
    assert stored("users", "id") == [("a",), ("c",)]
    assert stored("ratings", "user rating") == [("a", 1)]
    assert_counts_are_true()


def test_a_failed_import_clears_its_own_rows_away(make_dataset, assert_counts_are_true):
    with pytest.raises(ZeroDivisionError):
        import_with(lambda: 1 / 0, make_dataset(ratings=OLD), "ratings", NEW)
    assert_counts_are_true()


def test_a_snapshot_sees_nothing_of_an_import_that_publishes_meanwhile(make_dataset, add_rows, stored):
    dataset = make_dataset(ratings=OLD)
    with bulk.snapshot():
        dataset.refresh_from_db()
        elsewhere(lambda: add_rows(Dataset.objects.get(), ratings=NEW))
        assert bulk.read_frame(Rating.objects.of(dataset), ["rating"])["rating"].tolist() == [1]
    assert stored("ratings", "rating") == [(5,), (5,)]


def test_a_vote_is_stored_while_an_import_is_under_way(make_dataset, stored):
    dataset = make_dataset()
    vote = {"dataset": dataset, "document": "p", "voter": "kim", "field": "diet", "region": "positive"}
    import_with(lambda: elsewhere(lambda: FieldVote.objects.create(**vote)), dataset, "ratings", NEW)
    assert stored("field_votes", "voter") == [("kim",)]


def test_small_edits_keep_the_counts_and_raise_the_revision(make_dataset, assert_counts_are_true):
    dataset = make_dataset(blocks={"user": ["a", "b"], "other": ["b", "a"]})
    with changing(dataset):
        new = Person.objects.create(dataset=dataset, key="c")
        Post.objects.bulk_create([Post(dataset=dataset, key=key, user=new) for key in "pq"])
        with changing(dataset):
            Block.objects.of(dataset).delete()
        Interaction.objects.create(dataset=dataset, key="i", user=new, to_user=new, text="Hi")
    assert dataset.revision > 1
    assert_counts_are_true()


def test_saving_a_stale_dataset_hides_no_rows(make_dataset, add_rows, stored):
    stale = make_dataset()
    add_rows(Dataset.objects.get(), ratings=OLD)
    stale.save()
    assert len(stored("ratings")) == 1
