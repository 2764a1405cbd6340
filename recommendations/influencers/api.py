"""The influencers and the paper's experiment over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from recommendations.influencers import serializers
from recommendations.serializers import DEEPEST_OFFSET
from scoring.api import run_or_404
from scoring.serializers import summarise
from socialrec.accounts.access import DatasetApi


class Ranking(DatasetApi):
    @extend_schema(
        summary="People ranked by influence or activity",
        parameters=[serializers.BoardPageSerializer],
        responses=serializers.InfluencersSerializer,
    )
    def get(self, request: Request, dataset: str) -> Response:
        from recommendations.influencers.board import Board

        asked, run = serializers.BoardPageSerializer.read(request.query_params), run_or_404(self.dataset, "influence")
        board, limit, end = Board(run, asked), asked["limit"], asked["offset"] + asked["limit"]
        rows = board.rows(limit + 1, asked["offset"])
        has_more = len(rows) > limit and end <= DEEPEST_OFFSET
        return Response(
            {
                "results": rows[:limit],
                "next": replace_query_param(request.build_absolute_uri(), "offset", end) if has_more else None,
                "categories": list(board.standing.spans),
                "weights": board.weight_values(),
                "run": summarise(run, self.dataset),
            }
        )


class Experiment(DatasetApi):
    @extend_schema(
        summary="The top tens' ratings against everyone's, and the correlations",
        parameters=[serializers.BoardSerializer],
        responses=serializers.ExperimentSerializer,
    )
    def get(self, request: Request, dataset: str) -> Response:
        from recommendations.influencers.board import Board

        asked, run = serializers.BoardSerializer.read(request.query_params), run_or_404(self.dataset, "influence")
        board = Board(run, asked)
        return Response(
            {"top_tens": board.top_tens(), "correlations": board.correlations(), "run": summarise(run, self.dataset)}
        )
