"""The web application."""

import os
import threading
from collections.abc import Iterable
from importlib import import_module
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import reverse
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "socialrec.settings")
site = get_wsgi_application()
# Loads every view now, so that no visitor waits for it.
reverse("health")
for module in settings.WEB_PRELOAD:
    import_module(module)

# SQLite lets go of the GIL at every row, so threads that read at once spend much of their time handing it over.
# The API's reads therefore take turns, which serves a quarter more of them. None waits long for a slow one.
TAKE_TURNS = connection.vendor == "sqlite"
PATIENCE_SECONDS = 0.02
turn = threading.Lock()


def respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if "HTTP_TRANSFER_ENCODING" in environ:
        _gather_body(environ)
    reads = TAKE_TURNS and environ["REQUEST_METHOD"] == "GET" and environ["PATH_INFO"].startswith("/api/v1/")
    held = reads and turn.acquire(timeout=PATIENCE_SECONDS)
    try:
        response: Any = site(environ, start_response)
        if getattr(response, "streaming", True):
            return response
        response.close()
        # Granian sends a list in one write, with its length. Anything else it streams, at a far greater cost.
        return [response.content]
    finally:
        if held:
            turn.release()


def _gather_body(environ: dict[str, Any]) -> None:
    """Django takes a body of unstated length for an empty one. A larger one than this is left for `Guard` to refuse."""
    body, limit = BytesIO(), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    while body.tell() <= limit and (chunk := environ["wsgi.input"].read(2**16)):
        body.write(chunk)
    if body.tell() <= limit:
        environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
        body.seek(0)


application = wrap_wsgi_with_proxy_headers(respond, settings.PROXIES) if settings.PROXIES else respond
