"""Telling a full disk and a lack of memory from other failures, in whichever library they show."""

import errno
import shutil
import sqlite3

from django.conf import settings

DISK_FULL = "The disk is full. Free some space and try again."
NO_MEMORY = "There is not enough memory. Free some, or use a larger machine, and try again."
# PostgreSQL's disk_full and out_of_memory.
BY_SQLSTATE = {"53100": DISK_FULL, "53200": NO_MEMORY}
BY_ERRNO = {errno.ENOSPC: DISK_FULL, errno.EDQUOT: DISK_FULL, errno.ENOMEM: NO_MEMORY}
# Python says no more than this when a thread's stack or a library does not fit in memory.
NO_MEMORY_WORDS = ("can't start new thread", "failed to map segment")
# SQLite reports a log that cannot grow as a mere I/O error. With less than this free, the disk is the cause.
LEAST_FREE_BYTES = 2**20


def shortage(error: BaseException | None) -> str | None:
    """What to tell the user, if the error or one that led to it comes of a full disk or a lack of memory."""
    if error is None:
        return None
    return _named_by(error) or shortage(error.__cause__ or error.__context__)


def _named_by(error: BaseException) -> str | None:
    match error:
        case MemoryError():
            return NO_MEMORY
        case OSError(errno=number) if number in BY_ERRNO:
            return BY_ERRNO[number]
        case RuntimeError() | ImportError() | OSError() if any(words in str(error) for words in NO_MEMORY_WORDS):
            return NO_MEMORY
        case sqlite3.OperationalError(sqlite_errorname="SQLITE_FULL"):
            return DISK_FULL
        case sqlite3.OperationalError(sqlite_errorname=name) if name.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
            return DISK_FULL if shutil.disk_usage(settings.HOME).free < LEAST_FREE_BYTES else None
    return BY_SQLSTATE.get(getattr(error, "sqlstate", ""))
