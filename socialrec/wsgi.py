"""The web application."""

import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "socialrec.settings")
application = get_wsgi_application()
# Loads every view now, so that no visitor waits for it.
reverse("health")
