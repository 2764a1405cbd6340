import subprocess

import pytest
from django.db import connection

from scoring.tasks import rescore_due
from socialrec.datasets.erasing import erase_person
from socialrec.datasets.models import Person


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are the server's own")
@pytest.mark.django_db(transaction=True)
def test_an_erased_name_leaves_the_sqlite_file_and_its_log(make_dataset, load):
    def on_disk():
        # In another process: closing a database's file drops all of this process's locks on it.
        name = connection.settings_dict["NAME"]
        return subprocess.check_output(["cat", name, f"{name}-wal"])

    dataset = make_dataset()
    load({"users.csv": "id,name\na,Ann Abbot\nz,Zebulon Quixote\nb,Bob Baker\n"})
    dataset.refresh_from_db()
    erase_person(dataset, Person.objects.get(key="z"))
    rescore_due()
    assert b"Zebulon" not in on_disk()
    assert b"Ann Abbot" in on_disk()
