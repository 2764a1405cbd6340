"""A web process's queue for SQLite's one writer, which may be an import of any dataset."""

import threading
from collections.abc import Callable
from typing import Any

from django.db import OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper

from socialrec.serving.bulkheads import waiting

# In the queue, and again at its head. An import that stages rows lets others write every second or two.
PATIENCE_SECONDS = 15
# SQLite's own waiters poll ever more rarely, so in a crowd the first to come is the last to be served.
_head = threading.Lock()


def join_queue(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Receives `connection_created`."""
    connection.connection.execute(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000}")
    if _queue_writes not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _queue_writes)


def _queue_writes(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    if context["connection"].in_atomic_block or not sql.startswith(("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")):
        return execute(sql, params, many, context)
    with waiting(keep_connection=True):
        if not _head.acquire(timeout=PATIENCE_SECONDS):
            raise OperationalError("database is locked")
        try:
            return execute(sql, params, many, context)
        finally:
            _head.release()
