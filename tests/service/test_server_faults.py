"""A whole deployment, whose own PostgreSQL and Redis are stopped in the middle of jobs."""

import pytest
import requests

from tests.servers import wait_for

RATINGS = [{"user": f"u{user}", "item": f"i{(user * 7 + n) % 30}", "rating": 4} for user in range(9) for n in range(4)]
POPULARITY = {"task": "items", "method": "popularity"}


class Deployment:
    """Seen only from outside, as its database is not the test's own."""

    def __init__(self, start, postgres, redis):
        variables = {"SOCIALREC_LEASE_SECONDS": "2", "SOCIALREC_PEOPLE_PER_PART": "3"}
        self.start = lambda *arguments: start(*arguments, DATABASE_URL=postgres.url, REDIS_URL=redis.url, **variables)
        token = self.run("token", "site", "--dataset", "club", "--write").split()[-1]
        self.headers = {"Authorization": f"Token {token}"}
        self.url = self.start("serve", "--port", 0, "--processes", 1).url
        assert self.call("POST", "ratings/", RATINGS).ok

    def run(self, *arguments):
        command = self.start(*arguments)
        assert command.process.wait() == 0, command.output
        return command.output

    def call(self, method, path, body=None):
        return requests.request(method, f"{self.url}/api/v1/datasets/club/{path}", json=body, headers=self.headers)

    def submit(self, task, params):
        code = f"from socialrec.jobs.queue import *; print(submit({task!r}, Dataset.objects.get(), 'Job', {params}).pk)"
        return int(self.run("shell", "--no-imports", "-c", code).split()[-1])

    def finished(self, job):
        wait_for(lambda: self.call("GET", f"jobs/{job}/").json().get("finished_at"), "the end of the job")
        ended = self.call("GET", f"jobs/{job}/").json()
        assert ended["status"] == "succeeded", ended
        return ended

    def score(self):
        return self.call("POST", "runs/", POPULARITY).json()["id"]

    def run_read(self):
        answer = self.call("GET", "users/u0/items/").json()
        assert answer["results"]
        return answer["run"]["id"]


@pytest.fixture
def deployment(postgres, redis, start):
    return Deployment(start, postgres, redis)


def test_runs_publish_once_through_a_database_crash_and_a_lost_broker(deployment, postgres, redis, gates):
    deployment.finished(deployment.score())
    first = deployment.run_read()

    # PostgreSQL crashes inside the transaction that would publish.
    gate = next(gates)
    job = deployment.submit("service.score", POPULARITY | {"inside": gate.path})
    gate.reached()
    assert deployment.run_read() == first
    postgres.stop()
    assert requests.get(f"{deployment.url}/healthz").status_code == 503
    assert deployment.call("GET", "users/u0/items/").json()["errors"][0]["code"] == "unavailable"
    assert requests.get(f"{deployment.url}/", cookies={"sessionid": "x" * 32}).status_code == 503
    postgres.start()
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
