"""What a deployment's variables, Python and file system make of the product."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tomllib

import pytest
import yaml
from django.core.exceptions import ImproperlyConfigured
from packaging.specifiers import SpecifierSet

from benchmarks.services import Redis
from socialrec import cli
from socialrec.addresses import database
from tests.commands import run
from tests.servers import ROOT

SEND = "from socialrec.jobs.queue import send; print(int(send('scoring.rescore_due')))"


@pytest.fixture(scope="module")
def home(tmp_path_factory, empty_database):
    home = tmp_path_factory.mktemp("environment")
    shutil.copy(empty_database, home)
    return home


def printed(home, code, **variables):
    status, output, errors = run(home, "shell", "--no-imports", "-c", code, **variables)
    assert status == 0, errors
    return json.loads(output)


def settings_under(home, names, **variables):
    code = f"import json; from django.conf import settings; print(json.dumps([getattr(settings, n) for n in {names}]))"
    return printed(home, code, **variables)


def test_a_value_that_starts_with_a_dollar_is_taken_as_it_is(home):
    variables = {"SOCIALREC_SECRET_KEY": "$PATH", "SOCIALREC_VECTORS": "$models/e5", "SOCIALREC_LEASE_SECONDS": ""}
    names = ["SECRET_KEY", "WORD_VECTORS", "JOB_LEASE_SECONDS"]
    assert settings_under(home, names, **variables) == ["$PATH", "$models/e5", 20]


def test_hsts_binds_this_host_alone(home):
    code = """
import json
from django.test import Client
answer = Client().get("/healthz", HTTP_HOST="example.org", HTTP_X_FORWARDED_PROTO="https")
print(json.dumps(answer["Strict-Transport-Security"]))
"""
    assert printed(home, code, SOCIALREC_PUBLIC_URL="https://example.org") == "max-age=2592000"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SOCIALREC_LEASE_SECONDS", "soon"),
        ("SOCIALREC_PEOPLE_PER_PART", "0"),
        ("DJANGO_SETTINGS_MODULE", "shop.settings"),
        ("DJANGO_SETTINGS_MODULE", "django.conf.global_settings"),
    ],
)
def test_a_variable_that_will_not_do_is_named_in_one_line(home, name, value):
    status, _, errors = run(home, "token", "site", "--dataset", "club", **{name: value})
    assert (status, len(errors.splitlines())) == (1, 1)
    assert name in errors


@pytest.mark.parametrize("name", ["CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL"])
def test_the_variables_of_another_celery_application_are_ignored(home, redis, name):
    with Redis() as theirs:
        theirs.stop()
        assert printed(home, SEND, REDIS_URL=redis.url, CELERY_CONFIG_MODULE="shop.celeryconfig", **{name: theirs.url})


def test_redis_over_tls_must_show_a_trusted_certificate_for_its_name(home, redis, certificate):
    with Redis(certificate) as server:
        trusting = f"{server.url}?ssl_ca_certs={certificate}"
        assert not printed(home, SEND, REDIS_URL=server.url)
        assert not printed(home, SEND, REDIS_URL=trusting.replace("127.0.0.1", "localhost"))
        assert printed(home, SEND, REDIS_URL=trusting)
        assert printed(home, SEND, REDIS_URL=f"{server.url}?ssl_cert_reqs=none")


def test_compose_passes_on_the_whole_env_file():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert [services[name]["env_file"] for name in ("web", "worker")] == [".env", ".env"]


def test_an_old_sqlite_is_refused_at_the_start(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(ImproperlyConfigured, match=r"3\.35"):
        database("", tmp_path)
    assert database("postgres://127.0.0.1/club", tmp_path)["NAME"] == "club"


def test_python_3_14_is_refused_by_pip_and_by_the_command(monkeypatch):
    supported = SpecifierSet(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"])
    assert list(supported.filter(["3.10.9", "3.11.0", "3.13.9", "3.14.0"])) == ["3.11.0", "3.13.9"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 14, 0))
        with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
            cli.main()


def test_it_scores_where_nothing_but_the_home_can_be_written(own_mounts, generated_tables, tmp_path):
    for kind in ("ratings", "posts", "interactions"):
        generated_tables[kind].to_csv(tmp_path / f"{kind}.csv", index=False)
    script = f"""
        mount --bind "$SOCIALREC_HOME" "$SOCIALREC_HOME"
        for folder in "$PYTHONPATH" {sys.prefix} "$HOME" /tmp /var/tmp; do
            mount --rbind "$folder" "$folder"
            mount -o remount,bind,ro "$folder"
        done
        cd "$PYTHONPATH"
        {sys.executable} -m socialrec import town {tmp_path}/*.csv
        {sys.executable} -m socialrec score town --task items --method srui
    """
    (tmp_path / "home").mkdir()
    variables = {"SOCIALREC_HOME": str(tmp_path / "home"), "SOCIALREC_VECTORS": "none", "PYTHONPATH": str(ROOT)}
    variables |= {name: os.environ[name] for name in ("HOME", "PATH")}
    done = subprocess.run([*own_mounts, "sh", "-ec", script], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Scored items by srui" in done.stdout
