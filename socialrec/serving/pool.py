"""The database connections that a process keeps open between uses.

Django's own pool is for PostgreSQL alone, and while the database is away it makes callers wait instead of failing.
"""

from collections import deque

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

_idle: deque[BaseDatabaseWrapper] = deque()


def borrow() -> BaseDatabaseWrapper:
    """The one that was used last, whose cache is warm. A new one connects at its first query."""
    try:
        return _idle.pop()
    except IndexError:
        made = connections.create_connection(DEFAULT_DB_ALIAS)
        made.inc_thread_sharing()
        return made


def give_back(borrowed: BaseDatabaseWrapper) -> None:
    borrowed.close_if_unusable_or_obsolete()
    _idle.append(borrowed)
