"""Pages of a long query. Unlike Django's paginator this never counts the rows, which would scan them."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

LAST_PAGE = 100_000


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    number: int
    has_next: bool
    cursor: str | None = None  # where the next page of a person's list begins
    why_empty: str = ""

    @property
    def has_previous(self) -> bool:
        return self.number > 1

    @property
    def previous_page_number(self) -> int:
        return self.number - 1

    @property
    def next_page_number(self) -> int:
        return self.number + 1


def page_number(request: HttpRequest) -> int:
    """The `page` that was asked for; the first, if that makes no sense."""
    try:
        return min(max(int(request.GET.get("page", "")), 1), LAST_PAGE)
    except ValueError:
        return 1


def page_of(rows: Any, request: HttpRequest, size: int = 30) -> Page:
    """The requested page of an ordered queryset or a list."""
    number = page_number(request)
    found = list(rows[(number - 1) * size : number * size + 1])
    return Page(found[:size], number, has_next=len(found) > size)
