"""The state that is made on first use: the secret key and the database's tables."""

import pkgutil
import secrets
import sys
import time
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from socialrec.locking import locks
from socialrec.storage import drafting

MIGRATION_LOCK = 0  # Every other number is some dataset's.


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        with FileLock(home / "setup.lock"):
            if not path.exists():
                with drafting(path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()


def migrate_if_needed(home: Path) -> None:
    # Held for the look too: two processes that open a new SQLite file at once can fail to switch it to WAL.
    with FileLock(home / "setup.lock"):
        connection.ensure_connection()
        if _shipped_migrations() <= _applied_migrations():
            return
        print("Setting up the database", file=sys.stderr)
        with locks() as held:
            while not held.take(MIGRATION_LOCK):  # Other machines may be starting too.
                time.sleep(0.1)
            call_command("migrate", verbosity=0, interactive=False)
        connection.close()


def _shipped_migrations() -> set[tuple[str, str]]:
    """By file name. Django's own planner imports every migration, which would slow each command."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }


def _applied_migrations() -> set[tuple[str, str]]:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return set(cursor.fetchall())
    except DatabaseError:
        return set()
