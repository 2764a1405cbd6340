"""Paging by limit and offset, for pages and endpoints."""

from collections.abc import Callable

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from recommendations import lists
from recommendations.serializers import DEEPEST_OFFSET
from socialrec.paging import Page, page_number


def asked_page(request: HttpRequest, read: Callable[[int, int], lists.Page], size: int = 20) -> Page:
    """`read` takes a limit and an offset."""
    last = DEEPEST_OFFSET // size
    number = min(page_number(request), last)
    found = read(size, (number - 1) * size)
    return Page(found.rows, number, has_next=found.has_more and number < last)


def next_offset(request: Request, offset: int) -> str | None:
    """The same address from `offset` on, unless that is too deep."""
    return replace_query_param(request.build_absolute_uri(), "offset", offset) if offset <= DEEPEST_OFFSET else None
