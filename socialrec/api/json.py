"""Reading and writing JSON."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpResponse
from rest_framework import negotiation, parsers, renderers
from rest_framework.exceptions import ParseError
from rest_framework.utils.encoders import JSONEncoder

OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_UTC_Z
ESCAPED_NULL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


def json_response(data: Any) -> HttpResponse:
    """For the busiest endpoints. DRF's `Response` holds its data in a cycle, which only the garbage collector frees."""
    return HttpResponse(Renderer().render(data), content_type=Renderer.media_type)


class Renderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else orjson.dumps(data, JSONEncoder().default, OPTIONS)


class Negotiation(negotiation.DefaultContentNegotiation):
    """An endpoint has one form, so the Accept header need not be parsed."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class Parser(parsers.BaseParser):
    """Refuses what no table could hold, so that no endpoint has to."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, context: Mapping[str, Any] | None = None) -> Any:
        body = stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        if len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        try:
            # Not orjson.loads, which would round a long numeric id.
            data = json.loads(body, parse_constant=_refuse_constant)
            # This fails on half a surrogate pair, an integer past 64 bits, and nesting past 255 levels.
            written = orjson.dumps(data)
        except (ValueError, RecursionError, orjson.JSONEncodeError) as error:
            raise ParseError(f"The body is not usable JSON: {error}") from error
        if b"\\u0000" in written and ESCAPED_NULL.search(written):
            raise ParseError("Text may not hold the null character.")
        return data


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
