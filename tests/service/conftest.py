from itertools import count

import pytest

from tests.servers import wait_for


class Gate:
    """A place at which a job of `tasks.py` waits."""

    def __init__(self, file):
        self.file, self.path = file, str(file)

    def reached(self, by=1):
        """Waits until so many processes have come to the gate, and returns their ids."""

        def arrivals():
            pids = {int(mark.suffix[1:]) for mark in self.file.parent.glob(f"{self.file.name}.*")}
            return pids if len(pids) >= by else None

        return wait_for(arrivals, "the job at its gate")

    def open(self):
        self.file.touch()


@pytest.fixture
def gates(tmp_path):
    return (Gate(tmp_path / f"gate-{number}") for number in count())


@pytest.fixture
def gate(gates):
    return next(gates)


@pytest.fixture
def club(make_dataset):
    return make_dataset("club")
