"""Times the API calls that carry a body, as a site makes them while it is live."""

import statistics
from collections.abc import Callable
from functools import partial
from itertools import count, cycle, islice
from typing import Any

from benchmarks.addresses import REPEATS, report_paths
from benchmarks.harness import report
from benchmarks.visitor import Visitor

BATCH = 200


def report_call(visitor: Visitor, what: str, method: str, path: str, body: Callable[[], Any] = lambda: None) -> None:
    times = [visitor.call(method, path, body()).milliseconds for _ in range(REPEATS)]
    report(f"{visitor.dataset}: {what}", f"{statistics.median(times):.0f} ms")


def report_shop_calls(visitor: Visitor) -> None:
    """For a dataset with events, whose items have a price and a brand."""
    people = [row["id"] for row in visitor.read("GET", f"users/?limit={BATCH}")["results"]]
    items = [row["id"] for row in visitor.read("GET", f"items/?limit={BATCH}")["results"]]
    timed, turns, numbers = partial(report_call, visitor), cycle(items), count()

    def event(**who: str) -> dict[str, str]:
        return {**who, "item": next(turns), "type": "view"}

    timed("post one event", "POST", "events/", lambda: event(session="visit"))
    timed("post 1,000 events", "POST", "events/", lambda: [event(user=user) for user in islice(cycle(people), 1000)])
    timed(f"items of {BATCH} people with new events", "POST", "lists/items/", lambda: {"users": people})
    timed("items for a visitor", "POST", "recommend/", lambda: {"session": "visit"})
    timed("items for a basket", "POST", "recommend/", lambda: {"items": list(islice(turns, 3))})
    timed("items under rules", "GET", f"users/{visitor.person}/items/?filter=price%3C%3D20&max_per=brand:2")
    timed("add an item", "POST", "items/", lambda: {"id": f"new-{next(numbers)}", "name": "Green tea"})
    timed("items like a new one", "GET", "items/new-0/similar/")


def report_calls(visitor: Visitor, paths: list[str]) -> None:
    """It changes the dataset, so call it last."""
    people = [row["id"] for row in visitor.read("GET", f"users/?limit={BATCH}")["results"]]
    items = [row["id"] for row in visitor.read("GET", f"items/?limit={BATCH}")["results"]]
    [post] = visitor.read("GET", "posts/?limit=1")["results"]
    numbers, me = count(), visitor.person

    def new() -> str:
        return f"new-{next(numbers)}"

    timed = partial(report_call, visitor)
    for name in ("friends", "suggestions", "feed", "items", "matches"):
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
    batches = [[rows["ratings"]() for _ in range(1000)] for _ in range(REPEATS)]
    timed("add 1,000 ratings", "POST", "ratings/", iter(batches).__next__)
    report_paths(visitor, paths, "just after a write", lambda: visitor.call("POST", "ratings/", rows["ratings"]()))

    timed("delete 1,000 ratings", "DELETE", "ratings/", batches.pop)
    posts = iter(visitor.read("GET", f"posts/?limit={REPEATS}")["results"])
    timed("delete a post", "DELETE", "posts/", lambda: {"id": next(posts)["id"]})
    timed("delete an item", "DELETE", "items/", lambda: {"id": items.pop()})
    timed("erase a person", "DELETE", "users/", lambda: {"id": people.pop()})
