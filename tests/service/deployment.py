"""A whole site of real processes, seen only from outside."""

import requests

from tests.servers import PATIENCE_SECONDS, wait_for

RATINGS = [{"user": f"u{user}", "item": f"i{(user * 7 + n) % 30}", "rating": 4} for user in range(9) for n in range(4)]
POPULARITY = {"task": "items", "method": "popularity"}


class Deployment:
    """The dataset `club` with a few ratings, one web process and a worker.

    `options` go to `serve`, and `variables` are the environment of every process.
    """

    def __init__(self, start, *options, **variables):
        self.start = lambda *arguments: start(*arguments, **variables)
        token = self.run("token", "site", "--dataset", "club", "--write").split()[-1]
        self.headers = {"Authorization": f"Token {token}"}
        self.server = self.start("serve", "--port", 0, "--processes", 1, *options)
        self.url = self.server.url
        assert self.call("POST", "ratings/", RATINGS).ok

    def run(self, *arguments):
        command = self.start(*arguments)
        assert command.process.wait() == 0, command.output
        return command.output

    def call(self, method, path, body=None, **options):
        url = f"{self.url}/api/v1/datasets/club/{path}"
        return requests.request(method, url, json=body, headers=self.headers, timeout=PATIENCE_SECONDS, **options)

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

    def raters(self):
        return {row["user"] for row in self.call("GET", "ratings/?limit=1000").json()["results"]}
