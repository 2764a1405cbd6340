"""Reading the addresses that a deployment gives."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured


def database(url: str, home: Path) -> dict[str, Any]:
    """Django's settings for `DATABASE_URL`, or if that is empty for a SQLite file in the home."""
    scheme = url.partition("://")[0]
    if scheme in ("postgres", "postgresql"):
        config = environ.Env.db_url_config(url) | {"CONN_HEALTH_CHECKS": True}
        options = {"connect_timeout": 5} | config.get("OPTIONS", {})
    elif scheme in ("sqlite", ""):
        own = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home / "socialrec.sqlite3")}
        config = environ.Env.db_url_config(url) if url else own
        # Readers never wait, and writers queue. With Django's defaults a write during an import would fail.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=67108864"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": pragmas}
    else:
        raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://")
    return config | {"OPTIONS": options, "CONN_MAX_AGE": None}


def origin(url: str) -> str:
    """A public URL as scheme and host, with no slash at the end. An empty one stays empty."""
    if not url:
        return ""
    parts = urlsplit(url.strip().lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/") or parts.query:
        raise ImproperlyConfigured(f"The public URL must look like https://example.org, with no path, not {url}")
    return f"{parts.scheme}://{parts.netloc}"
