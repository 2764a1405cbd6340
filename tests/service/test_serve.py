"""`serve` and `worker` as real processes."""

import re
import socket

import psutil
import pytest
import requests
import yaml
from django.conf import settings

from benchmarks.services import free_port
from socialrec.accounts.models import Token
from socialrec.jobs.models import Status, Worker
from socialrec.jobs.queue import submit
from tests.servers import ROOT, alive, finished, wait_for


def test_serve_listens_on_loopback_says_how_to_sign_in_and_runs_jobs(server, club):
    assert server.url.startswith("http://127.0.0.1:")
    assert "socialrec createsuperuser" in server.output
    assert requests.get(f"{server.url}/static/socialrec/site.css").ok
    assert requests.get(f"{server.url}/sign-in/", headers={"Host": "other.example"}).status_code == 400
    job = finished(submit("service.publish", club, "Publish", {}))
    assert job.status == Status.SUCCEEDED
    assert int(job.worker.rpartition(":")[2]) in [child.pid for child in psutil.Process(server.pid).children(True)]
    assert requests.get(f"{server.url}/healthz").json() == {"status": "ok", "worker": True}


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGKILL"])
def test_serve_leaves_no_process_behind_even_in_the_middle_of_a_job(server, club, gate, ending):
    submit("service.publish", club, "Publish", {"before": gate.path})
    assert server.url
    gate.reached()
    family = psutil.Process(server.pid).children(recursive=True)
    assert len(family) >= 6
    if ending == "Ctrl-C":
        assert server.stop() == 0
        assert "Traceback" not in server.output
        assert not Worker.any_running()
    else:
        server.process.kill()
    wait_for(lambda: not alive(family), "the end of every process")


def test_a_body_that_comes_in_chunks_is_read_whole_or_refused(start, club, manager):
    server = start("serve", "--port", 0, "--processes", 1, "--no-worker")
    headers = {"Authorization": f"Token {Token.issue(manager, club, True)}", "Content-Type": "application/json"}

    def post(*chunks):
        return requests.post(f"{server.url}/api/v1/datasets/club/tokens/", iter(chunks), headers=headers)

    assert post(b'{"name": "In ', b'chunks"}').status_code == 201
    assert Token.objects.first().name == "In chunks"
    assert "Content-Length" in post(b"{}", b" " * settings.DATA_UPLOAD_MAX_MEMORY_SIZE).json()["errors"][0]["detail"]


def test_a_port_that_another_server_would_share_is_refused(start):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        server = start("serve", "--port", taken.getsockname()[1])
        assert server.process.wait() == 1
    assert "Try another --port" in server.output


def test_a_public_url_is_all_that_another_device_needs_to_sign_in(start, django_user_model):
    django_user_model.objects.create_user("ada", password="a long way round")
    port = free_port()
    public = f"http://laptop.test:{port}"
    assert start("serve", "--port", port, "--public-url", f"{public}/", "--processes", 1, "--no-worker").url == public
    page, phone = f"http://127.0.0.1:{port}/sign-in/", {"Host": f"laptop.test:{port}", "Origin": public}
    token = requests.get(page, headers=phone).cookies.values()[0]
    form = {"username": "ada", "password": "a long way round", "csrfmiddlewaretoken": token}
    answer = requests.post(page, form, headers=phone | {"Cookie": f"csrftoken={token}"}, allow_redirects=False)
    assert answer.status_code == 302
    assert "sessionid" in answer.cookies


def test_the_compose_set_up_passes_the_deployment_checks(start):
    compose = yaml.safe_load((ROOT / "compose.yaml").read_text())
    variables = compose["services"]["web"]["environment"]
    variables = {name: re.sub(r"\$\{.*?\}", "example.org", value) for name, value in variables.items()}
    for name in ("DATABASE_URL", "REDIS_URL"):  # Those hosts exist only among the containers.
        variables[name] = re.sub(r"(?<=[@/])(postgres|redis)(?=/|$)", f"127.0.0.1:{free_port()}", variables[name])
    check = start(
        "check", "--deploy", "--fail-level", "WARNING", DJANGO_SETTINGS_MODULE="socialrec.settings", **variables
    )
    assert check.process.wait() == 0, check.output
    assert "no issues (2 silenced)" in check.output


def test_the_worker_gives_way_to_the_web_processes(start):
    server = start("serve", "--port", 0, "--processes", 1, DJANGO_SETTINGS_MODULE="socialrec.settings")
    assert server.url
    children = psutil.Process(server.pid).children()
    web, worker = (next(child for child in children if kind in child.cmdline()) for kind in ("web", "worker"))
    wait_for(lambda: worker.nice() > web.nice(), "the worker's lower priority")
