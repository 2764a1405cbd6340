"""Paging through a collection."""

from typing import Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    cursor = serializers.IntegerField(min_value=0, max_value=2**63 - 1, required=False)


class KeysetPagination(BasePagination):
    """Pages in order of primary key, newest first for a view with `newest_first`.

    It neither counts nor skips rows, so a late page costs what the first does, and writes between pages lose no row.
    """

    next: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        order, beyond = ("-pk", "pk__lt") if getattr(view, "newest_first", False) else ("pk", "pk__gt")
        if "cursor" in query.validated_data:
            queryset = queryset.filter(**{beyond: query.validated_data["cursor"]})
        limit = query.validated_data["limit"]
        rows = list(queryset.order_by(order)[: limit + 1])
        if len(rows) > limit:
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", rows[limit - 1].pk)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        next_page = {"type": "string", "nullable": True, "description": "The address of the next page."}
        return {"type": "object", "required": ["results", "next"], "properties": {"results": schema, "next": next_page}}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}
        return [
            {"name": "limit", "in": "query", "description": "Rows per page.", "schema": limit},
            {
                "name": "cursor",
                "in": "query",
                "description": "From `next`.",
                "schema": {"type": "integer", "minimum": 0},
            },
        ]
