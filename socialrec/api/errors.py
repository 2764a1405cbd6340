"""One shape for every error of the API: `{"type": ..., "errors": [{"code": ..., "detail": ..., "attr": ...}]}`."""

import sys

from django.conf import settings
from django.core import exceptions as django_exceptions
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from drf_standardized_errors import handler
from rest_framework import exceptions, serializers

from socialrec.datasets.locks import DatasetBusy, NotReady
from socialrec.shortages import shortage


class Conflict(exceptions.APIException):
    status_code = 409
    default_code = "conflict"
    default_detail = "This cannot be done in the present state."


class Busy(Conflict):
    default_code = "busy"
    wait = 1


class TooLarge(exceptions.APIException):
    status_code = 413
    default_code = "too_large"


class Unavailable(exceptions.APIException):
    status_code = 503
    default_code = "unavailable"
    default_detail = "The database is busy or cannot be reached. Try again shortly."
    wait = 5


class ExceptionHandler(handler.ExceptionHandler):
    def convert_known_exceptions(self, exc: Exception) -> Exception:
        if cause := shortage(exc):
            return Unavailable(cause)
        match exc:
            case Http404():
                return exceptions.NotFound(str(exc) or None)
            case django_exceptions.PermissionDenied():
                return exceptions.PermissionDenied(str(exc) or None)
            case django_exceptions.ValidationError():
                return exceptions.ValidationError(serializers.as_serializer_error(exc))
            case django_exceptions.RequestDataTooBig():
                return TooLarge(f"A request may hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes. Import a file.")
            case django_exceptions.SuspiciousOperation() | django_exceptions.BadRequest():
                return exceptions.ParseError(str(exc))
            case NotReady():
                return Unavailable(str(exc))
            case DatasetBusy():
                return Busy(str(exc))
            case OperationalError() | InterfaceError():
                return Unavailable()
        return exc


class ErrorDetailSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="For programs.")
    detail = serializers.CharField(help_text="For people.")
    attr = serializers.CharField(allow_null=True, help_text="The field at fault, if there is one.")


class ErrorSerializer(serializers.Serializer):
    type = serializers.ChoiceField(["validation_error", "client_error", "server_error"])
    errors = ErrorDetailSerializer(many=True)  # type: ignore[assignment]


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _for_api(request, exceptions.ParseError(str(exception))) or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    error = exceptions.NotFound("There is no such endpoint. /api/schema/ lists them all.")
    return _for_api(request, error) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    cause = shortage(sys.exception())
    if cause or isinstance(sys.exception(), OperationalError | InterfaceError):
        error = Unavailable(cause)
        return _for_api(request, error) or try_later(str(error.detail))
    return _for_api(request, exceptions.APIException()) or defaults.server_error(request)


def try_later(cause: str) -> HttpResponse:
    """Rendered with no request, whose account would have to come from the database."""
    page = render_to_string("503.html", {"cause": cause})
    return HttpResponse(page, status=503, headers={"Retry-After": Unavailable.wait})


def _for_api(request: HttpRequest, error: exceptions.APIException) -> HttpResponse | None:
    """An error that arises outside any endpoint keeps the API's shape too."""
    if not request.path_info.startswith("/api/"):
        return None
    kind = "server_error" if error.status_code >= 500 else "client_error"
    body = {"type": kind, "errors": [{"code": error.default_code, "detail": error.detail, "attr": None}]}
    headers = {"Retry-After": error.wait} if isinstance(error, Unavailable) else None
    return JsonResponse(body, status=error.status_code, headers=headers)
