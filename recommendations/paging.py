"""Paging through rankings, for pages and endpoints."""

from collections.abc import Callable

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from recommendations import lists
from recommendations.cursors import DEEPEST_OFFSET, Cursor
from socialrec.paging import Page, page_number


def asked_page(request: HttpRequest, read: Callable[[int, int], lists.Page], size: int = 20) -> Page:
    """`read` takes a limit and an offset. If it reads a person's list, it must begin after `asked_cursor`."""
    last = DEEPEST_OFFSET // size
    number = min(page_number(request), last)
    found = read(size, 0 if asked_cursor(request) else (number - 1) * size)
    cursor = found.cursor.encode() if found.cursor else None
    return Page(found.rows, number, found.has_more and number < last, cursor, found.why_empty)


def asked_cursor(request: HttpRequest) -> Cursor | None:
    """That of the link to the next page. One that makes no sense leaves the page to be found by its number."""
    try:
        return Cursor.decode(request.GET.get("cursor", "")) if page_number(request) > 1 else None
    except ValueError:
        return None


def next_offset(request: Request, offset: int) -> str | None:
    """The same address from `offset` on, unless that is too deep."""
    return replace_query_param(request.build_absolute_uri(), "offset", offset) if offset <= DEEPEST_OFFSET else None
