"""Absolute links begin with the public URL, whatever `Host` a proxy sends on."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def public_links(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.PUBLIC_URL:
            # All that `build_absolute_uri` reads of the host. To change `Host` would fail local visitors' CSRF check.
            request._current_scheme_host = settings.PUBLIC_URL  # type: ignore[attr-defined]
        return get_response(request)

    return middleware
