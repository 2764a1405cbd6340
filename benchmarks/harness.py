"""What the benchmarks share: a throw-away socialrec, timed commands, and a table of figures."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

SOCIALREC = [sys.executable, "-m", "socialrec"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gb: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} CPU s), {self.peak_gb:.2f} GB"


# A child inherits its parent's peak memory, and a benchmark holds large tables. So a small process stands between.
_METER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
open(sys.argv[1], "w").write(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def measure(command: list[str], environment: Mapping[str, str] | None = None, output: Path | None = None) -> Cost:
    """Run a whole process. Its standard output goes to `output`."""
    with tempfile.NamedTemporaryFile("r") as usage, (output or Path(os.devnull)).open("wb") as stdout:
        start = time.perf_counter()
        metered = [sys.executable, "-S", "-c", _METER, usage.name, *command]
        done = subprocess.run(metered, env=environment, stdout=stdout, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
        cpu_seconds, peak = map(float, usage.read().split())
    return Cost(seconds, cpu_seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024))


class Site:
    """A socialrec in a folder of its own, on SQLite unless `environment` names a database."""

    def __init__(self, folder: Path, **environment: str) -> None:
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        self.environment = inherited | {"SOCIALREC_HOME": str(folder / "home")} | environment

    def run(self, *arguments: str | Path, output: Path | None = None) -> Cost:
        return measure([*SOCIALREC, *map(str, arguments)], self.environment, output)

    def write(self, name: str, tables: Mapping[str, pd.DataFrame]) -> Path:
        """The tables as CSV files in a new folder."""
        folder = self.folder / name
        folder.mkdir()
        for kind, table in tables.items():
            pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), folder / f"{kind}.csv")
        return folder

    def load(self, name: str, tables: Mapping[str, pd.DataFrame]) -> Cost:
        return self.run("import", name, self.write(name, tables))

    def printed(self, *arguments: str) -> str:
        self.run(*arguments, output=self.folder / "printed")
        return (self.folder / "printed").read_text().strip()

    @contextmanager
    def serving(self, *options: str) -> Iterator[str]:
        """`socialrec serve` on a free loopback port. Gives its host and port."""
        log = self.folder / "server.log"
        with log.open("w") as output:
            command = [*SOCIALREC, "serve", "--port", "0", *options]
            server = subprocess.Popen(command, env=self.environment, stdout=output, stderr=output)
        try:
            while not (address := re.search(r"running at http://(\S+)/", log.read_text())):
                if server.poll() is not None:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield address[1]
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()

    def set_up_django(self) -> None:
        """Point this process at the site too."""
        import django

        self.run("migrate")
        os.environ.clear()
        os.environ.update(self.environment, DJANGO_SETTINGS_MODULE="socialrec.settings")
        django.setup()


@contextmanager
def site(**environment: str) -> Iterator[Site]:
    with tempfile.TemporaryDirectory(prefix="socialrec-benchmark-") as folder:
        yield Site(Path(folder), **environment)


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--size", choices=["small", "full"], default="small")
    return made


def report(what: str, figure: object) -> None:
    """One row of a Markdown table."""
    print(f"| {what} | {figure} |", flush=True)
