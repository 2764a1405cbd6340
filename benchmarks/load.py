"""A load of GET requests on a loopback server, from a client light enough to leave the server its core."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle

CONNECTIONS = 8


@dataclass
class Load:
    statuses: Counter[int] = field(default_factory=Counter)
    latencies: list[float] = field(default_factory=list)
    seconds: float = 0

    @property
    def rate(self) -> float:
        return self.statuses[200] / self.seconds

    @property
    def errors(self) -> int:
        return self.statuses.total() - self.statuses[200]

    def __str__(self) -> str:
        slow = sorted(self.latencies)[len(self.latencies) * 99 // 100]
        return f"{self.rate:,.0f} a second, 99% within {slow * 1000:.0f} ms, {self.errors} errors"


def load(address: str, token: str, paths: list[str], seconds: float, done: Callable[[], bool] = lambda: False) -> Load:
    """Ask for the paths in turn, for so many seconds or until `done`."""
    host, port = address.split(":")
    asked = cycle(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Token {token}\r\n\r\n" for path in paths)
    result, start = Load(), time.perf_counter()

    async def ask() -> None:
        reader, writer = await asyncio.open_connection(host, int(port))
        while (sent := time.perf_counter()) < start + seconds and not done():
            writer.write(next(asked).encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"(?i)content-length: (\d+)", head):
                await reader.readexactly(int(length[1]))
            else:
                await reader.readuntil(b"\r\n0\r\n\r\n")
            result.statuses[int(head[9:12])] += 1
            result.latencies.append(time.perf_counter() - sent)
        writer.close()

    async def ask_together() -> None:
        await asyncio.gather(*(ask() for _ in range(CONNECTIONS)))

    asyncio.run(ask_together())
    result.seconds = time.perf_counter() - start
    return result
