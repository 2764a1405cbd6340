"""What lies in each field, over the API. Fields are edited through the `fields` table's own collection."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from recommendations.fields import serializers
from recommendations.fields.summaries import summaries, summary_of
from recommendations.paging import next_offset
from scoring.api import run_or_404
from scoring.runs.current import current_run
from scoring.serializers import summarise
from socialrec.accounts.access import DatasetApi, Role


class Fields(DatasetApi):
    @extend_schema(
        summary="The activity fields, their seed words and their sizes",
        parameters=[serializers.FieldsQuerySerializer],
        responses=serializers.FieldsSerializer,
    )
    def get(self, request: Request, dataset: str) -> Response:
        asked = serializers.FieldsQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        run = current_run(self.dataset, "fields", asked.validated_data.get("method"))
        return Response({"results": summaries(self.dataset, run), "run": run and summarise(run, self.dataset)})


class Documents(DatasetApi):
    read_role = Role.MANAGER

    @extend_schema(
        summary="A field's top, boundary or most disputed documents",
        parameters=[serializers.FieldDocumentsQuerySerializer],
        responses=serializers.FieldDocumentsSerializer,
    )
    def get(self, request: Request, dataset: str, field: str) -> Response:
        from recommendations.fields.documents import Shelf

        query = serializers.FieldDocumentsQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        kind, limit, offset = (query.validated_data[name] for name in ("kind", "limit", "offset"))
        find_run = current_run if kind == "disputed" else run_or_404
        run = find_run(self.dataset, "fields", query.validated_data.get("method"))
        page = Shelf(self.dataset, run, summary_of(self.dataset, field).name, kind).page(limit, offset)
        return Response(
            {
                "results": serializers.FieldDocumentSerializer(page.rows, many=True).data,
                "next": next_offset(request, offset + limit) if page.has_more else None,
                "run": run and summarise(run, self.dataset),
            }
        )
