"""Times the API calls that carry a body, as a site makes them while it is live."""

import statistics
from collections.abc import Callable
from itertools import count
from typing import Any

from benchmarks.addresses import REPEATS, report_paths
from benchmarks.harness import report
from benchmarks.visitor import Visitor

BATCH = 200


def report_calls(visitor: Visitor, paths: list[str]) -> None:
    """It changes the dataset, so call it last."""
    people = [row["id"] for row in visitor.read("GET", f"users/?limit={BATCH}")["results"]]
    items = [row["id"] for row in visitor.read("GET", f"items/?limit={BATCH}")["results"]]
    [post] = visitor.read("GET", "posts/?limit=1")["results"]
    numbers, me = count(), visitor.person

    def new() -> str:
        return f"new-{next(numbers)}"

    def timed(what: str, method: str, path: str, body: Callable[[], Any]) -> None:
        times = [visitor.call(method, path, body()).milliseconds for _ in range(REPEATS)]
        report(f"{visitor.dataset}: {what}", f"{statistics.median(times):.0f} ms")

    for name in ("friends", "items", "matches"):
        timed(f"{name} of {BATCH} people", "POST", f"lists/{name}/", lambda: {"users": people})
    for task, candidates in (("ties", people), ("items", items), ("matches", people)):
        asked = {
            "task": task,
            "pairs": [{"user": one, "candidate": other} for one in people[:5] for other in candidates],
        }
        timed(f"predict {task}, {5 * BATCH:,} pairs", "POST", "predictions/", asked.copy)

    rows: dict[str, Callable[[], dict[str, Any]]] = {
        "users": lambda: {"id": new(), "name": "New"},
        "ratings": lambda: {"user": me, "item": new(), "rating": 4},
        "posts": lambda: {"id": new(), "user": me, "text": "Noodles for lunch"},
        "interactions": lambda: {"id": new(), "user": me, "to_user": people[1], "type": "comment", "text": "Yum"},
        "friendships": lambda: {"user": me, "friend": new()},
        "contacts": lambda: {"sender": me, "recipient": new()},
        "field_votes": lambda: {"document": post["id"], "voter": new(), "field": "diet", "region": "positive"},
    }
    for kind, row in rows.items():
        timed(f"add one row to {kind}", "POST", f"{kind}/", row)
    timed("add 1,000 ratings", "POST", "ratings/", lambda: [rows["ratings"]() for _ in range(1000)])
    report_paths(visitor, paths, "just after a write", lambda: visitor.call("POST", "ratings/", rows["ratings"]()))

    posts = iter(visitor.read("GET", f"posts/?limit={REPEATS}")["results"])
    timed("delete a post", "DELETE", "posts/", lambda: {"id": next(posts)["id"]})
    timed("delete an item", "DELETE", "items/", lambda: {"id": items.pop()})
    timed("erase a person", "DELETE", "users/", lambda: {"id": people.pop()})
