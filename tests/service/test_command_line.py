"""The `socialrec` command as a process, with the product's own settings and a new home."""

import os
import shutil
import sqlite3
import stat

import pytest
from django.core.management import get_commands

from socialrec.cli import COMMANDS
from tests.commands import launch, run

TOKEN = ["token", "site", "--dataset", "club", "--write"]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home that two commands have set up at the same moment."""
    home = tmp_path_factory.mktemp("command-line") / "new home #1, 100%41?"
    racers = [launch(home, *TOKEN) for _ in range(2)]
    errors = "".join(racer.communicate()[1] for racer in racers)
    assert [racer.returncode for racer in racers] == [0, 0], errors
    assert errors.count("Setting up") == 1
    return home


def test_the_home_is_private_and_has_its_own_secret_key(home):
    assert stat.S_IMODE(home.stat().st_mode) == 0o700
    assert stat.S_IMODE((home / "secret-key").stat().st_mode) == 0o600
    assert len((home / "secret-key").read_text()) >= 50
    assert (home / "socialrec.sqlite3").exists()


def test_a_later_command_prints_only_its_data_and_loads_nothing_heavy(home):
    status, output, imports = run(home, *TOKEN, python=["-X", "importtime"])
    assert (status, len(output.split())) == (0, 1)
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "django" in loaded
    assert not loaded & {"pandas", "scipy", "numba", "socialrec.urls", "django.db.migrations.executor"}


def test_a_new_migration_is_applied_on_the_next_use(home):
    with sqlite3.connect(home / "socialrec.sqlite3") as database:
        database.executescript("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
        assert run(home, *TOKEN)[0] == 0
        assert database.execute("SELECT count(*) FROM django_session").fetchone() == (0,)


def test_help_names_every_command_without_loading_django(tmp_path):
    status, output, imports = run(tmp_path / "home", "--help", python=["-X", "importtime"])
    assert status == 0
    assert all(f"  {name} " in output for name in COMMANDS)
    assert "django" not in imports
    assert not (tmp_path / "home").exists()


def test_help_lists_every_command_of_the_product():
    ours = {name for name, app in get_commands().items() if not app.startswith(("django", "drf", "rest", "axes"))}
    assert {"serve", "import"} <= ours <= set(COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["imprt"], {}, 'There is no command "imprt"'),
        (["token", "site", "--dataset", "nothing"], {}, 'There is no dataset "nothing"'),
        (["token", "two words", "--dataset", "club"], {}, "Enter a valid username"),
        (["serve", "--port", "0", "--public-url", "example.org"], {}, "must look like https://"),
        (["serve", "--port", "70000"], {}, "Cannot listen"),
        (TOKEN, {"DATABASE_URL": "sqlite:////no/such/folder/database"}, "The database failed"),
        (TOKEN, {"DATABASE_URL": "mysql://127.0.0.1/club"}, "must start with postgres://"),
        (TOKEN, {"SOCIALREC_HOME": f"{__file__}/home"}, "Not a directory"),
    ],
)
def test_a_mistake_gets_one_line(home, arguments, variables, cause):
    status, output, errors = run(home, *arguments, **variables)
    assert status != 0
    assert output == ""
    assert len(errors.splitlines()) == 1
    assert cause in errors


def test_a_reader_that_stops_early_causes_no_complaint(home):
    reading, writing = os.pipe()
    os.close(reading)
    assert run(home, *TOKEN, stdout=writing) == (0, None, "")
    os.close(writing)


def test_output_is_utf_8_whatever_the_locale(home, tmp_path):
    (tmp_path / "follows.csv").write_text("user,friend\n张三,Zoë\n", encoding="utf-8")
    status, output, errors = run(home, "import", "names", tmp_path / "follows.csv", PYTHONIOENCODING="ascii")
    assert status == 0, errors
    assert "张三" in output


def test_a_home_of_the_first_schema_is_migrated_and_gives_the_same_results(tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    (tmp_path / "interactions.csv").write_text("user,to_user,type,count\na,b,chat,5\na,c,chat,1\n")
    run(tmp_path, "import", "club", str(tmp_path / "interactions.csv"))
    run(tmp_path, "score", "club", "--method", "count")
    before = run(tmp_path, "results", "club", "ties")[1]
    for app in ("scoring", "datasets"):
        assert "Unapplying" in run(tmp_path, "migrate", app, "0001")[1]
    status, after, errors = run(tmp_path, "results", "club", "friends")
    assert (status, after) == (0, before)
    assert errors.startswith("Setting up the database\n")
    assert before.splitlines()[1] == "a,1,b,5"
