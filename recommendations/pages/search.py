"""Finding people and items by name or id."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from socialrec.datasets.tables import ID_LENGTH
from socialrec.paging import page_of
from socialrec.search import matching


def search(rows: QuerySet[Any], request: HttpRequest, *columns: str) -> dict[str, Any]:
    """The request's `query`, and a `page` of the rows that match it. An exact id comes first."""
    query = request.GET.get("q", "").strip()[:ID_LENGTH]
    page = page_of(matching(rows, query, *columns).exclude(key=query), request)
    if page.number == 1:
        page.rows[:0] = rows.filter(key=query)
    return {"query": query, "page": page}
