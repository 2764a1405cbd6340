"""Requests that wait hold up no others. Each wait here ends only after the others have been answered."""

import shutil
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
import requests

from socialrec.datasets.snapshots import snapshot
from socialrec.serving import bulkheads
from tests.servers import PATIENCE_SECONDS, wait_for
from tests.service.deployment import RATINGS, Deployment

CLIENTS = 16


@pytest.fixture
def site(start):
    return Deployment(start, "--no-worker")


def rate_together(site):
    def rate(number):
        return site.call("POST", "ratings/", {"user": f"new{number}", "item": "i0", "rating": 3})

    with ThreadPoolExecutor(CLIENTS) as clients:
        return list(clients.map(rate, range(CLIENTS)))


def send_and_stall(site, method, path, rest):
    """A client that sends no more than this, and reads nothing by itself."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(PATIENCE_SECONDS)
    client.connect(("127.0.0.1", urlsplit(site.url).port))
    head = f"{method} /api/v1/datasets/club/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    client.sendall(f"{head}Authorization: {site.headers['Authorization']}\r\n{rest}".encode())
    return client


def assert_reads_are_answered(site):
    assert requests.get(f"{site.url}/healthz", timeout=PATIENCE_SECONDS).ok
    assert "u0" in site.raters()


def test_writers_are_told_at_once_when_to_come_back_during_an_import_and_all_succeed_after_it(start, gate):
    site = Deployment(start)
    job = site.submit("service.import", {"inside": gate.path})
    gate.reached()
    for answer in rate_together(site):
        [error] = answer.json()["errors"]
        assert (answer.status_code, error["code"], answer.headers["Retry-After"]) == (409, "busy", "1")
        assert "An import is writing" in error["detail"]  # One that ran out of patience is told otherwise.
    assert_reads_are_answered(site)
    gate.open()
    site.finished(job)
    assert [answer.status_code for answer in rate_together(site)] == [200] * CLIENTS
    assert site.call("GET", "").json()["counts"]["ratings"] == len(RATINGS) + 1 + CLIENTS


def test_stalled_downloads_and_uploads_hold_up_nobody(site):
    # Larger than all the buffers between the server and a client.
    posts = [{"id": f"p{number}", "user": "u0", "text": "word " * 2000} for number in range(2000)]
    assert site.call("POST", "posts/", posts).ok
    with ExitStack() as stack:
        downloads = [stack.enter_context(send_and_stall(site, "GET", "export/?kind=posts", "\r\n")) for _ in range(6)]
        for ending in ("Content-Length: 100\r\n\r\n[", "Transfer-Encoding: chunked\r\n\r\n1\r\n[\r\n") * 6:
            stack.enter_context(send_and_stall(site, "POST", "ratings/", ending))
        assert {client.recv(12) for client in downloads} == {b"HTTP/1.1 200"}
        assert_reads_are_answered(site)
        assert site.call("POST", "ratings/", RATINGS).ok
        assert site.call("GET", "export/?kind=posts").text.count("\n") == len(posts) + 1


def test_past_the_spare_threads_those_who_would_wait_are_refused_and_reads_go_on(site):
    with ExitStack() as stack:

        def stall():
            stack.enter_context(send_and_stall(site, "POST", "ratings/", "Content-Length: 100\r\n\r\n["))

        def is_refused():
            stall()  # An earlier export may have held the last thread while the others came.
            answer = site.call("GET", "export/")
            return answer.status_code == 503 and answer.headers["Retry-After"]

        for _ in range(bulkheads.SPARE_THREADS * 2):
            stall()
        wait_for(is_refused, "a refusal")
        assert_reads_are_answered(site)
    wait_for(lambda: site.call("POST", "ratings/", RATINGS).ok, "a spare thread")


def test_writes_that_wait_for_sqlite_hold_up_nobody(start, tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path / "db")
    site = Deployment(start, "--no-worker", DATABASE_URL=f"sqlite:///{tmp_path}/db", REDIS_URL="")
    body = '{"name": "Later"}'
    with ExitStack() as stack:
        other_writer = stack.enter_context(closing(sqlite3.connect(tmp_path / "db", PATIENCE_SECONDS)))
        other_writer.execute("BEGIN IMMEDIATE")
        rest = f"Content-Length: {len(body)}\r\n\r\n{body}"
        writers = [stack.enter_context(send_and_stall(site, "POST", "tokens/", rest)) for _ in range(CLIENTS)]
        assert_reads_are_answered(site)
        assert site.call("POST", "ratings/", "no rows").status_code == 400
        other_writer.rollback()
        assert {client.recv(12) for client in writers} == {b"HTTP/1.1 201"}


def test_a_request_in_a_transaction_keeps_its_place(club):
    admission = bulkheads.Admission(bulkheads.Bulkhead(1), takes_turns=False)

    def request():
        with admission:
            with bulkheads.waiting():
                places = [admission.has_place]
            with snapshot(), bulkheads.waiting():
                return [*places, admission.has_place]

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(request).result() == [False, True]
