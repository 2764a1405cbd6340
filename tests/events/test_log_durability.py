"""Real web processes, killed under load."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from urllib.parse import urlsplit

import psutil

from socialrec.accounts.models import Token
from socialrec.datasets.models import Event
from tests.servers import PATIENCE_SECONDS, alive, wait_for

CLIENTS = 8


def test_killing_the_web_processes_loses_no_acknowledged_event(transactional_db, make_dataset, manager, web_server):
    dataset, address = make_dataset(), urlsplit(web_server.url).netloc
    headers = {"Authorization": f"Token {Token.issue(manager, dataset, True)}", "Content-Type": "application/json"}
    acknowledged, added, numbers = set(), [], count()

    def send_until_killed():
        with suppress(OSError, HTTPException), closing(HTTPConnection(address, timeout=PATIENCE_SECONDS)) as client:
            while True:
                key = str(next(numbers) // 2)  # so that two clients send each id at about the same time
                event = {"id": key, "user": "ann", "item": "tea", "type": "play"}
                client.request("POST", "/api/v1/datasets/town/events/", json.dumps(event), headers)
                added.append(json.loads(client.getresponse().read())["added"])
                acknowledged.add(key)

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(send_until_killed) for _ in range(CLIENTS)]
        wait_for(lambda: len(acknowledged) > 300 or all(client.done() for client in clients))
        supervisor = psutil.Process(web_server.pid)
        processes = [supervisor, *supervisor.children(recursive=True)]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    for client in clients:
        client.result()
    wait_for(lambda: not alive(processes))

    dataset.refresh_from_db()
    stored = set(Event.objects.of(dataset).values_list("key", flat=True))
    assert len(acknowledged) > 300
    assert acknowledged <= stored
    assert sum(added) <= len(stored) == dataset.counts["events"] <= sum(added) + CLIENTS
