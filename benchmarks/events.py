"""Events stored a second by 16 clients, singly and in batches, and the rate of reads beside 200 events a second."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, cycle

from benchmarks.busy import API, PEOPLE, WRITERS, Client
from benchmarks.harness import Site, parser, report, site
from benchmarks.load import load
from benchmarks.services import Postgres
from socialrec.datasets.generated import generate

SECONDS = {"small": 3, "full": 15}
BATCH = 1000
STEADY_RATE = 200
DISTINCT_EVENTS = 50_000  # which the clients send again and again, without ids


async def send(client: Callable[[], Client], bodies: Iterator[str], seconds: float, rate: float = 0) -> float:
    """Returns the requests answered a second. With no `rate`, each client sends as soon as it was answered."""
    start, turns, answered = time.perf_counter(), count(), count()

    async def write() -> None:
        async with client() as connection:
            while (elapsed := time.perf_counter() - start) < seconds:
                if rate:
                    await asyncio.sleep(next(turns) / rate - elapsed)
                status, _, _ = await connection.ask("POST", f"{API}/events/", next(bodies))
                if status != 200:
                    raise RuntimeError(f"A post of events was answered {status}.")
                next(answered)

    await asyncio.gather(*(write() for _ in range(WRITERS)))
    return next(answered) / (time.perf_counter() - start)


def measure(ours: Site, seconds: float) -> None:
    made = generate(PEOPLE, only=["users", "items", "events"], items=PEOPLE // 5, events=DISTINCT_EVENTS)
    ours.load("town", made.tables)
    ours.run("score", "town", "--task", "items", "--method", "auto")
    token = ours.printed("token", "site", "--dataset", "town", "--write")
    lists = [f"{API}/users/{person}/items/" for person in made.tables["users"]["id"]]
    events = made.tables["events"].drop(columns="time").sample(frac=1, random_state=0).to_dict("records")
    singles = cycle([json.dumps(event) for event in events])
    batches = cycle([json.dumps(events[start : start + BATCH]) for start in range(0, len(events), BATCH)])
    with ours.serving() as address, ThreadPoolExecutor(1) as beside:

        def client() -> Client:
            return Client(address, token)

        # Reads come first, while the log is of an ordinary size. The first round warms up every process.
        load(address, token, lists, seconds)
        rest = load(address, token, lists, seconds)
        report("Lists at rest", rest)
        steady = beside.submit(asyncio.run, send(client, singles, seconds, STEADY_RATE))
        busy = load(address, token, lists, seconds)
        report(f"Lists beside {steady.result():.0f} events a second", f"{busy}; {busy.rate / rest.rate:.0%} of that")
        report(f"Single events, {WRITERS} clients", f"{asyncio.run(send(client, singles, seconds)):,.0f} a second")
        rate = BATCH * asyncio.run(send(client, batches, seconds))
        report(f"Events in batches of {BATCH:,}, {WRITERS} clients", f"{rate:,.0f} a second")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--postgres", action="store_true", help="on a throw-away PostgreSQL instead of SQLite")
    options = arguments.parse_args()
    with ExitStack() as stack:
        database = {"DATABASE_URL": stack.enter_context(Postgres()).url} if options.postgres else {}
        measure(stack.enter_context(site(SOCIALREC_REQUESTS_PER_MINUTE="0", **database)), SECONDS[options.size])


if __name__ == "__main__":
    main()
