"""The product's own settings, in a throw-away home."""

import atexit
import os
import shutil
import tempfile

os.environ["SOCIALREC_HOME"] = tempfile.mkdtemp(prefix="socialrec-test-")
os.environ.setdefault("SOCIALREC_VECTORS", "none")
atexit.register(shutil.rmtree, os.environ["SOCIALREC_HOME"], ignore_errors=True)

from socialrec.settings import *  # noqa: E402, F403
from socialrec.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads and worker processes must see the same database.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
