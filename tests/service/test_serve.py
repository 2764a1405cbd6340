"""`serve` and `worker` as real processes."""

import socket

import psutil
import pytest
import requests

from socialrec.datasets.models import Dataset
from socialrec.jobs.models import Status, Worker
from socialrec.jobs.queue import submit
from tests.servers import finished, wait_for


def alive(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if lives(process)]


def test_serve_listens_on_loopback_says_how_to_sign_in_and_runs_jobs(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert "socialrec createsuperuser" in server.output
    assert requests.get(f"{server.url}/static/socialrec/site.css").ok
    assert requests.get(f"{server.url}/sign-in/", headers={"Host": "other.example"}).status_code == 400
    job = finished(submit("service.publish", Dataset.objects.create(name="club"), "Publish", {}))
    assert job.status == Status.SUCCEEDED
    assert int(job.worker.rpartition(":")[2]) in [child.pid for child in psutil.Process(server.pid).children(True)]
    assert requests.get(f"{server.url}/healthz").json() == {"status": "ok", "worker": True}


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGKILL"])
def test_serve_leaves_no_process_behind_even_in_the_middle_of_a_job(server, tmp_path, ending):
    job = submit("service.publish", Dataset.objects.create(name="club"), "Publish", {"before": str(tmp_path / "gate")})
    assert server.url
    wait_for(lambda: job.refresh_from_db() or job.message)
    family = psutil.Process(server.pid).children(recursive=True)
    assert len(family) >= 6
    if ending == "Ctrl-C":
        assert server.stop() == 0
        assert "Traceback" not in server.output
        assert not Worker.any_running()
    else:
        server.process.kill()
    wait_for(lambda: not alive(family), "the end of every process")


def test_a_port_that_another_server_would_share_is_refused(start):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        server = start("serve", "--port", taken.getsockname()[1])
        assert server.process.wait() == 1
    assert "Try another --port" in server.output
