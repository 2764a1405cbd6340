"""Times every page, admin list and endpoint that answers a GET, on a real server."""

import http.client
import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.harness import Site

REPEATS = 5


@dataclass(frozen=True)
class Timing:
    path: str
    first_ms: float  # may include imports and opening a run
    usual_ms: float


def time_addresses(site: Site, dataset: str) -> list[Timing]:
    """Slowest first. The person and the item in an address are those with the most ratings."""
    found = json.loads(site.printed("shell", "--no-imports", "-c", f"import {__name__} as a; a.describe({dataset!r})"))
    headers = {"Cookie": f"sessionid={found['session']}"}
    timings = []
    with site.serving("--processes", "1", "--no-worker") as address:
        connection = http.client.HTTPConnection(address)
        for path in found["paths"]:
            token = {"Authorization": f"Token {found['token']}"} if path.startswith("/api/v1/datasets/") else {}
            if times := _milliseconds(connection, path, headers | token):
                timings.append(Timing(path, times[0], statistics.median(times[1:])))
    return sorted(timings, key=lambda timing: -timing.usual_ms)


def report_addresses(site: Site, dataset: str, slowest: int = 8) -> None:
    from benchmarks.harness import report

    timings = time_addresses(site, dataset)
    for kind, prefix in (("endpoints", True), ("pages", False)):
        group = [timing for timing in timings if timing.path.startswith("/api/") == prefix]
        median = statistics.median(timing.usual_ms for timing in group)
        report(f"{dataset}: {len(group)} {kind}", f"median {median:.0f} ms, slowest {group[0].usual_ms:.0f} ms")
    for timing in timings[:slowest]:
        report(f"GET {timing.path}", f"{timing.usual_ms:.0f} ms (first {timing.first_ms:.0f} ms)")
    coldest = max(timings, key=lambda timing: timing.first_ms)
    report(f"Slowest first request, {coldest.path}", f"{coldest.first_ms:.0f} ms")


def _milliseconds(connection: http.client.HTTPConnection, path: str, headers: dict[str, str]) -> list[float]:
    """Empty for an address that takes no GET, or has nothing to show for this dataset."""
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        if response.getheader("Content-Disposition", "").startswith("attachment"):
            connection.close()  # A download streams for as long as the table is.
            return []
        response.read()
        times.append(1000 * (time.perf_counter() - start))
        if response.status >= 500:
            raise RuntimeError(f"GET {path} answered {response.status}")
        if response.status != 200:
            return []
    return times


def describe(name: str) -> None:
    """Run inside the site: prints its addresses, and a session and a token to read them with."""
    from django.contrib.auth.models import User
    from django.db.models import Count
    from django.test import Client

    from scoring.methods.registry import TASKS
    from socialrec.accounts.models import Token
    from socialrec.datasets.models import Dataset, Item, Person, Rating
    from socialrec.datasets.tables import tables

    dataset = Dataset.objects.get(name=name)
    account, _ = User.objects.get_or_create(username="benchmark", is_superuser=True, is_staff=True)
    client = Client()
    client.force_login(account)
    values = {"dataset": [name], "kind": list(tables()), "task": list(TASKS), "field": ["diet"], "job": ["1"]}
    for argument, model, column in (("person", Person, "user"), ("item", Item, "item")):
        busiest = Rating.objects.of(dataset).values_list(column).annotate(n=Count("*")).order_by("-n").first()
        rows = model.objects.of(dataset).filter(**({"pk": busiest[0]} if busiest else {}))
        values[argument] = list(rows.values_list("key", flat=True)[:1])
    session, token = client.cookies["sessionid"].value, Token.issue(account, dataset, True)
    print(json.dumps({"session": session, "token": token, "paths": sorted(set(_paths(values)))}))


def _paths(values: dict[str, list[str]]) -> Iterator[str]:
    from itertools import product

    from django.contrib import admin
    from django.urls import get_resolver, reverse

    named: Any = get_resolver().reverse_dict
    for name in filter(lambda name: isinstance(name, str), named):
        for _, arguments in named[name][0]:
            for chosen in product(*(values.get(argument, []) for argument in arguments)):
                yield reverse(name, args=chosen)
    for model in admin.site._registry:
        yield reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
