import os
import re
import subprocess
import tarfile

import pytest
import requests
from django.core.management import call_command

from benchmarks.services import free_port
from socialrec.accounts.models import Token
from socialrec.datasets.models import Person
from socialrec.jobs.models import Job, Status
from tests.commands import run
from tests.servers import ROOT, finished

DEPLOYMENT = (ROOT / "docs/deployment.md").read_text()


def test_the_examples_of_the_api_manual_work_in_order(
    curl, server, make_dataset, generated_tables, tmp_path, monkeypatch, capsys
):
    make_dataset("demo", **generated_tables)
    call_command("token", "my-site", "--dataset", "demo", "--write")
    monkeypatch.setenv("TOKEN", capsys.readouterr().out.split()[-1])
    monkeypatch.setenv("API", f"{server.url}/api/v1/datasets/demo")
    examples = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    assert {language for language, _ in examples} == {"sh", "python"}
    names = {}
    for language, code in examples:
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(["sh", "-ec", code], cwd=tmp_path, check=True)
        assert {finished(job).status for job in Job.objects.all()} <= {Status.SUCCEEDED}


def test_behind_the_manuals_nginx_every_link_is_on_the_public_url(nginx, certificate, start, town, score, manager):
    score(town, "items", "popularity")
    inner, outer = free_port(), free_port()
    public = f"https://127.0.0.1:{outer}"
    assert start("serve", "--port", inner, "--processes", 1, "--no-worker", SOCIALREC_PUBLIC_URL=public).url == public
    [block] = re.findall(r"```nginx\n(.*?)```", DEPLOYMENT, re.DOTALL)
    block = block.replace("listen 443", f"listen 127.0.0.1:{outer}").replace(":8000", f":{inner}")
    headers = {"Authorization": f"Token {Token.issue(manager, town, True)}"}
    Token.issue(manager, town, False)
    person = Person.objects.of(town).first().key
    with nginx(re.sub(r"/etc/ssl/recs\.\w+", str(certificate), block), outer):
        for path in ("ratings/", "tokens/", f"users/{person}/items/"):
            url = f"{public}/api/v1/datasets/town/{path}"
            following = requests.get(url, {"limit": 1}, headers=headers, verify=certificate).json()["next"]
            assert following.startswith(f"{url}?")
            assert requests.get(following, headers=headers, verify=certificate).json()["results"]


@pytest.mark.parametrize("variables", [{}, {"SOCIALREC_SECRET_KEY": "given"}])
def test_the_manuals_backup_of_a_new_home_works_and_lands_outside_the_checkout(tmp_path, variables):
    home, checkout, user = tmp_path / "data", tmp_path / "checkout", tmp_path / "user"
    checkout.mkdir()
    assert run(home, "check", **variables)[0] == 0
    (home / "files" / "kept").touch()
    backup = re.search(r"## Backup.*?```console\n(.*?)```", DEPLOYMENT, re.DOTALL)[1]
    script = re.sub(r"(?m)^\$ (docker compose exec -T \w+ )?", "", backup).replace(" /data ", f" {home} ")
    env = {"HOME": str(user), "PATH": os.environ["PATH"]}
    subprocess.run(["sh", "-ec", script.replace("pg_dump", "echo")], cwd=checkout, env=env, check=True)
    assert not list(checkout.iterdir())
    with tarfile.open(next(user.rglob("home.tar.gz"))) as archive:
        assert "./files/kept" in archive.getnames()
        assert ("./secret-key" in archive.getnames()) == (not variables)
