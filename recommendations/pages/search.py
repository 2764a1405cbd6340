"""Finding people and items by name or id."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from socialrec.datasets.models import ID_LENGTH
from socialrec.paging import page_of

MOST_WORDS = 8


def matching(rows: QuerySet[Any], query: str, *columns: str) -> QuerySet[Any]:
    """The rows that hold each word of the query in one of the columns, by id."""
    for word in query.split()[:MOST_WORDS]:
        # SQLite ignores case only in ASCII, so "émile" is also tried as "Émile".
        spellings = {word} if word.isascii() else {word, word.lower(), word.title()}
        held = [(f"{column}__icontains", spelling) for column in columns for spelling in spellings]
        rows = rows.filter(Q(*held, _connector=Q.OR))
    return rows.order_by("key")


def search(rows: QuerySet[Any], request: HttpRequest, *columns: str) -> dict[str, Any]:
    """The request's `query`, and a `page` of the rows that match it. An exact id comes first."""
    query = request.GET.get("q", "").strip()[:ID_LENGTH]
    page = page_of(matching(rows, query, *columns).exclude(key=query), request)
    if page.number == 1:
        page.rows[:0] = rows.filter(key=query)
    return {"query": query, "page": page}
