"""The web application."""

import gc
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries
from django.db.backends.signals import connection_created
from django.urls import reverse
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from socialrec.serving.bulkheads import Admission, Bulkhead, Overloaded
from socialrec.serving.metrics import measured
from socialrec.serving.sqlite_queue import join_queue
from socialrec.serving.transfers import Download, RequestBody, gather_body

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "socialrec.settings")
site = get_wsgi_application()
# The pool says when a connection must be tried. Django would try it in every request.
request_started.disconnect(close_old_connections)
request_finished.disconnect(close_old_connections)
request_finished.disconnect(close_caches)  # None is used.
request_started.disconnect(reset_queries)  # None are logged.
# Loads every view now, so that no visitor waits for it.
reverse("health")
for module in settings.WEB_PRELOAD:
    import_module(module)
# A read lets go of the GIL at each query, and by default a thread that computes may then keep it for 5 ms.
sys.setswitchinterval(0.001)
# What is loaded by now stays. Each full collection would otherwise stop all threads for 0.1 s to look it over.
gc.freeze()

ON_SQLITE = "sqlite" in settings.DATABASES["default"]["ENGINE"]
READS = Bulkhead(settings.WEB_THREADS)
# Fewer, so that a crowd of writers leaves most of the process's one core to readers.
WRITES = Bulkhead(max(1, settings.WEB_THREADS // 2), gives_way_to=READS)


def respond(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    reads = environ["REQUEST_METHOD"] in ("GET", "HEAD")
    takes_turns = ON_SQLITE and reads and environ["PATH_INFO"].startswith("/api/v1/")
    environ["wsgi.input"] = RequestBody(environ["wsgi.input"])
    with Admission(READS if reads else WRITES, takes_turns):
        if "HTTP_TRANSFER_ENCODING" in environ:
            with suppress(Overloaded):  # `Guard` refuses a body that was not gathered
                gather_body(environ)
        response: Any = site(environ, start_response)
        if getattr(response, "streaming", True):
            return Download(response)
        response.close()
    # Granian sends a list in one write, with its length. Anything else it streams, at a far greater cost.
    return [response.content]


if ON_SQLITE:
    connection_created.connect(join_queue)
application = wrap_wsgi_with_proxy_headers(respond, settings.PROXIES) if settings.PROXIES else respond
if settings.METRICS_TOKEN:
    application = measured(application)
