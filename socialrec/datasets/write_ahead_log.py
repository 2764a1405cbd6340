"""SQLite's write-ahead log keeps earlier copies of pages, and so the rows of people who have since been erased."""

from contextlib import closing

from django.db import DEFAULT_DB_ALIAS, connection, connections


def truncate_log() -> None:
    """Does nothing while another connection uses the log, since to wait for that would hold up every writer."""
    if connection.vendor != "sqlite":
        return
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own, own.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
