"""A whole deployment, whose own PostgreSQL and Redis are stopped in the middle of jobs."""

import signal
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import psycopg
import pytest
import requests
from celery import Celery
from redis import Redis

from benchmarks.services import Postgres
from tests.commands import run
from tests.servers import wait_for
from tests.service.deployment import POPULARITY, RATINGS, Deployment


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """This file's own PostgreSQL, in which the database `postgres` is migrated and empty."""
    with Postgres() as server:
        status, _, errors = run(tmp_path_factory.mktemp("home"), "migrate", DATABASE_URL=server.url)
        assert status == 0, errors
        yield server


@pytest.fixture
def database(cluster):
    """The URL of a new copy of that database."""
    name, address = f"site_{uuid4().hex}", cluster.url.removesuffix("/postgres")
    with psycopg.connect(cluster.url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE postgres")
    return f"{address}/{name}"


@pytest.fixture
def deployment(database, redis, start):
    variables = {"SOCIALREC_LEASE_SECONDS": "2", "SOCIALREC_PEOPLE_PER_PART": "3"}
    return Deployment(start, DATABASE_URL=database, REDIS_URL=redis.url, **variables)


def test_runs_publish_once_through_a_database_crash_and_a_lost_broker(deployment, cluster, redis, gates):
    deployment.finished(deployment.score())
    first = deployment.run_read()

    # PostgreSQL crashes inside the transaction that would publish.
    gate = next(gates)
    job = deployment.submit("service.score", POPULARITY | {"inside": gate.path})
    gate.reached()
    assert deployment.run_read() == first
    cluster.stop()
    assert requests.get(f"{deployment.url}/healthz").status_code == 503
    assert deployment.call("GET", "users/u0/items/").json()["errors"][0]["code"] == "unavailable"
    assert requests.get(f"{deployment.url}/", cookies={"sessionid": "x" * 32}).status_code == 503
    cluster.start()
    assert deployment.run_read() == first
    gate.open()
    ended = deployment.finished(job)
    assert ended["attempt"] == 2
    assert [run["id"] for run in ended["result"]["runs"]] == [second := deployment.run_read()] != [first]

    # Redis dies under a running job, which ends all the same. A job that is queued meanwhile runs once it is back.
    gate = next(gates)
    job = deployment.submit("service.score", POPULARITY | {"before": gate.path})
    gate.reached()
    redis.stop()
    queued = deployment.score()
    assert deployment.run_read() == second
    gate.open()
    ended = deployment.finished(job)
    assert (ended["attempt"], len(ended["result"]["runs"])) == (1, 1)
    assert deployment.call("GET", f"jobs/{queued}/").json()["status"] == "queued"
    redis.start()
    assert [run["id"] for run in deployment.finished(queued)["result"]["runs"]] == [deployment.run_read()]


def test_parts_go_to_other_workers_and_survive_the_loss_of_one(deployment, gate):
    other = deployment.start("worker", "--concurrency", 1)
    parts = [{"number": number, "before": gate.path} for number in (1, 2, 4, 8)]
    job = deployment.submit("service.split", {"parts": parts})
    # The two processes of `serve`, and the other worker's one.
    gate.reached(by=3)
    other.process.kill()
    other.process.wait()
    gate.open()
    assert deployment.finished(job)["result"] == {"inverses": [1, 0.5, 0.25, 0.125]}


def drop_connections(database, state):
    with psycopg.connect(database, autocommit=True) as admin:
        ending = "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE state = %s"
        assert admin.execute(ending, [state]).fetchall()


def test_a_connection_that_is_dropped_during_a_fit_does_not_cost_the_fit(database, start, gate):
    site = Deployment(start, DATABASE_URL=database, REDIS_URL="")
    job = site.submit("service.score", POPULARITY | {"fitting": gate.path})
    gate.reached()
    drop_connections(database, "idle")
    gate.open()
    assert site.finished(job)["attempt"] == 1


def test_an_import_that_loses_its_lock_leaves_no_rows_in_the_revision_of_the_next_writer(database, start, gate):
    site = Deployment(start, DATABASE_URL=database, REDIS_URL="")
    job = site.submit("service.import", {"inside": gate.path})
    gate.reached()
    drop_connections(database, "idle in transaction")
    assert site.call("POST", "ratings/", {"user": "next", "item": "i0", "rating": 1}).ok
    assert "imported" not in site.raters()
    gate.open()
    assert site.finished(job)["attempt"] == 2
    assert site.raters() >= {"imported", "next"}


def test_behind_pgbouncer_writers_take_turns_and_leave_no_lock(postgres, pgbouncer, start, gate):
    site = Deployment(start, DATABASE_URL=pgbouncer, REDIS_URL="")

    def rate(number):
        return site.call("POST", "ratings/", {"user": f"new{number}", "item": "i0", "rating": 3}).status_code

    with ThreadPoolExecutor(6) as clients:
        assert list(clients.map(rate, range(12))) == [200] * 12
    job = site.submit("service.import", {"inside": gate.path, "replace": True})
    gate.reached()
    assert [rate(number) for number in range(12)] == [409] * 12
    gate.open()
    site.finished(job)
    assert site.raters() == {"imported"}
    assert site.call("POST", "ratings/", RATINGS).ok
    site.finished(site.score())
    assert site.run_read()
    assert site.call("GET", "export/?kind=ratings").text.count("\n") == len(RATINGS) + 2
    with psycopg.connect(postgres.url) as admin:
        assert admin.execute("SELECT * FROM pg_locks WHERE locktype = 'advisory'").fetchall() == []


def test_on_a_shared_redis_our_worker_leaves_the_tasks_of_others_and_runs_the_jobs_of_the_last_release(redis, start):
    site = Deployment(start, REDIS_URL=redis.url, SOCIALREC_LEASE_SECONDS="2")
    code = "from socialrec.jobs.queue import *; print(create('service.publish', Dataset.objects.get(), 'Old', {}).pk)"
    old_job = int(site.run("shell", "--no-imports", "-c", code).split()[-1])
    with Celery("shop", broker=redis.url, set_as_current=False) as stock:
        stock.send_task("shop.send_invoice", [7])
        stock.send_task("service.publish", [old_job])
    site.finished(old_job)
    site.finished(site.score())
    with Redis.from_url(redis.url) as client:
        assert client.llen("celery") == 2


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_with_redis_a_replace_whose_command_is_ended_publishes_nothing(redis, start, gate, tmp_path, ending):
    site = Deployment(start, REDIS_URL=redis.url, SOCIALREC_LEASE_SECONDS="2")
    first = site.submit("service.import", {"inside": gate.path})
    gate.reached()
    (tmp_path / "ratings.csv").write_text("user,item,rating\nusurper,i0,5\n")
    command = site.start("import", "club", tmp_path / "ratings.csv", "--replace")
    wait_for(lambda: "Waiting for another" in str(site.call("GET", "jobs/").json()), "the command's job")
    command.process.send_signal(ending)
    command.process.wait()
    gate.open()
    site.finished(first)
    ended = wait_for(lambda: (job := site.call("GET", "jobs/").json()["results"][0])["finished_at"] and job)
    assert ended["status"] != "succeeded"
    assert "u0" in site.raters()


def test_sigterm_cancels_the_job_that_a_worker_runs_for_a_command(redis, start, gate):
    site = Deployment(start, REDIS_URL=redis.url)
    call = f"run_and_wait('service.publish', Dataset.objects.get(), 'Publish', {{'before': {gate.path!r}}})"
    command = site.start("shell", "--no-imports", "-c", f"from socialrec.jobs.waiting import *; {call}")
    assert gate.reached() != {command.pid}
    command.process.terminate()
    command.process.wait()
    assert site.call("GET", "jobs/").json()["results"][0]["status"] == "cancelled"
