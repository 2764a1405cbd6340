"""Times every page, admin list and endpoint that answers a GET, on a real server."""

import statistics
from collections.abc import Callable

from benchmarks.harness import Site, report
from benchmarks.visitor import Visitor, visiting

REPEATS = 5
SLOWEST_SHOWN = 6


def report_addresses(site: Site, dataset: str) -> None:
    with visiting(site, dataset) as visitor:
        report_reads(visitor)


def report_reads(visitor: Visitor) -> list[str]:
    """Returns the paths that have something to show for this dataset."""
    first = {path: visitor.ask("GET", path) for path in visitor.paths}
    paths = [path for path, answer in first.items() if answer.status == 200 and answer.body is not None]
    coldest = max(paths, key=lambda path: first[path].milliseconds)
    report(f"{visitor.dataset}: slowest first request, {coldest}", f"{first[coldest].milliseconds:.0f} ms")
    report_paths(visitor, paths, "at rest")
    return paths


def report_paths(visitor: Visitor, paths: list[str], when: str, before: Callable[[], object] = lambda: None) -> None:
    """The median of a few visits to each, with `before` called ahead of every one."""

    def visit(path: str) -> float:
        before()
        return visitor.ask("GET", path).milliseconds

    usual = {path: statistics.median(visit(path) for _ in range(REPEATS)) for path in paths}
    for kind, is_api in (("endpoints", True), ("pages", False)):
        times = [time for path, time in usual.items() if path.startswith("/api/") == is_api]
        figures = f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
        report(f"{visitor.dataset}: {len(times)} {kind} {when}", figures)
    for path in sorted(usual, key=usual.__getitem__, reverse=True)[:SLOWEST_SHOWN]:
        report(f"GET {path}", f"{usual[path]:.0f} ms")
