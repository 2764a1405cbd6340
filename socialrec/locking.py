"""Locks between processes, which die with their holder."""

import fcntl
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from django.db import Error, connection

from socialrec.serving import pool

ADVISORY_CLASS = 0x736F6372  # sets our advisory locks apart from any others in the database
# The holder's transaction is idle for as long as the work takes. PostgreSQL has the second limit from version 17.
LIFT_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM unnest('{idle_in_transaction_session_timeout, transaction_timeout}'::text[])
    AS name WHERE current_setting(name, true) IS NOT NULL
"""


class FileLocks:
    """Numbered locks beside a SQLite database. All that were taken are held until the `with` block ends."""

    def __enter__(self) -> Self:
        self._folder = Path(connection.settings_dict["NAME"]).with_name("locks")
        self._folder.mkdir(exist_ok=True)
        self._files = ExitStack()
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def take(self, number: int, shared: bool = False) -> bool:
        """Without waiting."""
        file = (self._folder / str(number)).open("a")
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return False
        self._files.enter_context(file)
        return True

    def confirm(self) -> None:
        """A process cannot lose a file's lock."""


class AdvisoryLocks:
    """The same on PostgreSQL, held by an open transaction on a second connection.

    A session's locks would not do: PgBouncer in transaction mode gives each transaction any of its sessions.
    """

    def __enter__(self) -> Self:
        self._connection = pool.borrow()
        try:
            self._ask(f"BEGIN; {LIFT_TIMEOUTS}")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._connection.connection:
                self._ask("ROLLBACK")
        except Error:
            self._connection.close()
        pool.give_back(self._connection)

    def take(self, number: int, shared: bool = False) -> bool:
        function = "pg_try_advisory_xact_lock_shared" if shared else "pg_try_advisory_xact_lock"
        return self._ask(f"SELECT {function}({ADVISORY_CLASS}, {number:d})")

    def confirm(self) -> None:
        """Raises a database error if the connection has been dropped, and the locks with it."""
        self._ask("SELECT true")

    def _ask(self, sql: str) -> bool:
        with self._connection.cursor() as cursor:
            cursor.execute(sql)
            return bool(cursor.description) and cursor.fetchone()[0]


def locks() -> FileLocks | AdvisoryLocks:
    return AdvisoryLocks() if connection.vendor == "postgresql" else FileLocks()
