"""A write that fails for lack of room leaves no empty or partial file. A limit on file sizes stands for the disk."""

import resource
from contextlib import contextmanager

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from socialrec.datasets.choices import Choices
from socialrec.datasets.imports import start_import
from socialrec.datasets.uploads import BAD_ROWS, Upload, uploads_of
from socialrec.jobs.waiting import run_here

ROOM = 100_000


@contextmanager
def little_room():
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_an_upload_leaves_nothing(make_dataset):
    dataset = make_dataset()
    before = uploads_of(dataset)
    files = [SimpleUploadedFile("users.csv", b"id\n"), SimpleUploadedFile("posts.csv", b"x" * 2 * ROOM)]
    with pytest.raises(OSError, match="too large"), little_room():
        Upload.of_request(dataset, files)
    assert uploads_of(dataset) == before


def test_an_export_leaves_the_earlier_one_whole(make_dataset, add_rows, tmp_path):
    dataset, folder = make_dataset(users={"id": ["a"]}), tmp_path / "out"
    call_command("export", "town", folder)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    add_rows(dataset, posts={"id": ["p"], "user": ["b"], "text": ["x" * 2 * ROOM]})
    with pytest.raises(OSError, match="too large"), little_room():
        call_command("export", "town", folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_bad_rows_that_cannot_be_saved_stop_the_import(make_dataset, manager, stored, monkeypatch):
    dataset = make_dataset()
    upload = Upload.of_request(dataset, [SimpleUploadedFile("users.csv", b"id,fans\na,1\nb," + b"x" * 2 * ROOM)])
    save = default_storage.save

    def save_in_little_room(*args):
        with little_room():
            return save(*args)

    monkeypatch.setattr(default_storage, "save", save_in_little_room)
    job = start_import(upload, Choices(skip_bad_rows=True), manager)
    run_here(job)
    assert stored("users") == []
    assert not default_storage.exists(upload.path(BAD_ROWS))
