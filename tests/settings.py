"""The product's own settings, in a throw-away home. The processes that a test starts share its home."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

if "SOCIALREC_STARTED_BY_TEST" not in os.environ:
    os.environ["SOCIALREC_HOME"] = tempfile.mkdtemp(prefix="socialrec-test-")
    atexit.register(shutil.rmtree, os.environ["SOCIALREC_HOME"], ignore_errors=True)
    if os.environ.get("REDIS_URL"):
        # A Redis database for each of xdist's processes, so that none takes another's messages.
        number = 1 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        os.environ["REDIS_URL"] = urlsplit(os.environ["REDIS_URL"])._replace(path=f"/{number}").geturl()
os.environ.setdefault("TMPDIR", tempfile.gettempdir())  # Other programs cannot reach into the private home.
os.environ.setdefault("SOCIALREC_VECTORS", "none")

from socialrec.settings import *  # noqa: F403
from socialrec.settings import DATABASES, HOME, INSTALLED_APPS

# Its tasks are jobs that a test can hold, break and let go.
INSTALLED_APPS = [*INSTALLED_APPS, "tests.service"]
JOB_NICENESS = 0  # or the other tests would starve a worker until its short lease ran out
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "SOCIALREC_STARTED_BY_TEST" not in os.environ:
    # Django's test server has a thread per request, and their connections would outlive the test database.
    DATABASES["default"]["CONN_MAX_AGE"] = 0
    # Or each test client would begin by listing every static file.
    WHITENOISE_AUTOREFRESH = True
    RECORDING_SECONDS = None  # A thread could not see the test's transaction, so tests flush the recorder themselves.
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads and worker processes must see the same database.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
