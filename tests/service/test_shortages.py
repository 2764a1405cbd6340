"""A disk that is really full, and memory that is really refused."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from socialrec.jobs.attempt import JobError
from socialrec.jobs.waiting import run_and_wait
from tests.servers import PATIENCE_SECONDS, Process, environment, wait_for
from tests.service.deployment import Deployment

DISK_BYTES = 24 * 2**20


class SmallDisk:
    """A home on a file system of its own, which only the processes started through `start` have mounted."""

    def __init__(self, holder, folder):
        self.holder, self.folder, self.processes = holder, folder, []
        self.seen_from_here = Path(f"/proc/{holder.pid}/root{folder}")

    def start(self, *arguments, **variables):
        as_user = ["--user", "--preserve-credentials"] * (os.geteuid() != 0)
        inside = ["nsenter", "--target", str(self.holder.pid), "--mount", *as_user]
        env = environment(SOCIALREC_HOME=str(self.folder), REDIS_URL="", **variables)
        self.processes.append(Process(arguments, env, inside))
        return self.processes[-1]

    def fill(self):
        with suppress(OSError), (self.seen_from_here / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(2**16))

    def free(self):
        (self.seen_from_here / "filler").unlink()

    def empty_files(self):
        files = (file for folder in ("broker", "files") for file in (self.seen_from_here / folder).rglob("*"))
        return [file for file in files if file.is_file() and not file.stat().st_size]


@pytest.fixture
def disk(own_mounts, transactional_db, tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    script = f"mount -t tmpfs -o size={DISK_BYTES} tmpfs {folder}; echo; read ended"
    with subprocess.Popen([*own_mounts, "sh", "-ec", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        disk = SmallDisk(holder, folder)
        yield disk
        for process in disk.processes:
            process.stop()
            print(process.output)


def test_the_sweeper_outlives_a_full_disk_and_sends_the_job_that_the_broker_could_not_take(disk):
    site = Deployment(disk.start, SOCIALREC_LEASE_SECONDS="2")
    disk.fill()
    job = site.score()
    # Once for the request, and then the sweeper's.
    wait_for(lambda: site.server.output.count("The disk is full") >= 3, "the sweeper's complaint")
    disk.free()
    site.finished(job)
    assert not disk.empty_files()


def test_a_full_disk_is_named_by_requests_jobs_and_commands_and_no_file_is_left(disk, empty_database):
    shutil.copy(empty_database, disk.seen_from_here / "db")
    site = Deployment(disk.start, DATABASE_URL=f"sqlite:///{disk.folder}/db")
    job = site.submit("service.hoard", {"bytes": DISK_BYTES})
    assert "The disk is full" in wait_for(lambda: site.call("GET", f"jobs/{job}/").json()["error"])
    assert not (disk.seen_from_here / "files" / "hoard").exists()

    disk.fill()
    many = [{"user": f"new{number}", "item": "i0", "rating": 3} for number in range(5000)]
    upload = {"files": {"files": ("ratings.csv", "user,item\na,b\n")}}
    answers = [
        site.call("POST", "ratings/", many),
        site.call("GET", "export/"),
        site.call("POST", "imports/", **upload),
    ]
    for answer in answers:
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
        assert "The disk is full" in answer.json()["errors"][0]["detail"]
    command = site.start("score", "club", "--method", "popularity")
    assert command.process.wait(PATIENCE_SECONDS) == 1
    assert "The disk is full" in command.output
    assert "Traceback" not in command.output

    disk.free()
    assert not disk.empty_files()
    assert site.call("POST", "ratings/", many).ok
    site.finished(site.score())


def test_a_lack_of_memory_is_named_by_a_job(club):
    with pytest.raises(JobError, match=r"^There is not enough memory"):
        run_and_wait("service.hoard", club, "Hoard", {})


def test_a_lack_of_memory_is_named_by_a_command(start):
    command = start("shell", "--no-imports", "-c", "bytearray(2**60)")
    assert command.process.wait() == 1
    assert command.output.startswith("socialrec: There is not enough memory")
