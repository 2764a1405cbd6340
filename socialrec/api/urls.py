"""What describes the service. None of it holds data, so none of it needs an account."""

from functools import cache
from typing import Any

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.urls import path
from django.views.decorators.http import require_safe
from django.views.generic import TemplateView
from drf_spectacular.generators import SchemaGenerator

from socialrec.jobs.models import Worker


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Healthy while the database answers. Reads go on without a worker, so its absence is only reported."""
    try:
        return JsonResponse({"status": "ok", "worker": Worker.any_running()})
    except Error:
        return JsonResponse({"status": "The database cannot be reached."}, status=503)


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(_generated_schema())


@cache
def _generated_schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


urlpatterns = [
    path("healthz", health, name="health"),
    path("api/schema/", schema, name="api-schema"),
    path("api/docs/", TemplateView.as_view(template_name="api/docs.html"), name="api-docs"),
]
