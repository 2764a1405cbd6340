"""What every request passes through, beside Django's own middleware."""

from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.urls import Resolver404, resolve, reverse
from django.utils.translation import deactivate
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from socialrec.api.errors import try_later
from socialrec.datasets.locks import DatasetBusy
from socialrec.serving.metrics import ROUTE

Handler = Callable[[HttpRequest], HttpResponseBase]

RESOLVED_PATHS = 128
# plotly.js and Swagger UI write their own styles, and draw with data and blob addresses. No script may be inline.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        deactivate()  # A thread keeps its last browser's language, and not every request reaches `LocaleMiddleware`.
        # PostgreSQL cannot even compare text that holds one.
        if "\0" in request.path_info or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("An address may not hold the null character.")
        if "HTTP_TRANSFER_ENCODING" in request.META and not request.META.get("CONTENT_LENGTH"):
            raise BadRequest("A large body must state its Content-Length.")
        response = self.get_response(request)
        if request.resolver_match:
            request.META[ROUTE] = request.resolver_match.view_name
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        return try_later(str(error)) if isinstance(error, DatasetBusy) else None


def token_shortcut(get_response: Handler) -> Handler:
    """Take a call with a token straight to its endpoint, which saves an eighth of a list's time.

    Sessions, CSRF, languages and messages are for browsers.
    """
    # Django tries the addresses in turn, and a site posts to the same few again and again.
    resolved = lru_cache(maxsize=RESOLVED_PATHS)(resolve)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        authorization = request.META.get("HTTP_AUTHORIZATION", "")
        if not (authorization.startswith("Token ") and request.path_info.startswith("/api/v1/")):
            return get_response(request)
        try:
            match = request.resolver_match = resolved(request.path_info)
        except Resolver404:
            return get_response(request)
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if hasattr(response, "render") else response

    return middleware


def htmx_redirects(get_response: Handler) -> Handler:
    """Have the whole page follow a redirect. htmx would follow it unseen, and take another page for its fragment."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not ("HX-Request" in request.headers and isinstance(response, HttpResponseRedirect)):
            return response
        if not response.url.startswith(f"{reverse(settings.LOGIN_URL)}?"):
            return HttpResponseClientRedirect(response.url)
        messages.warning(request, _("You were signed out. Sign in and try again."))
        # Reloading leads to the sign-in page, and from there back to the page and not to its fragment.
        return HttpResponseClientRefresh()

    return middleware
