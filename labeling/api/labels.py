"""The labels that the votes add up to. The votes themselves are the `field_votes` table."""

from dataclasses import dataclass
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework_dataclasses.serializers import DataclassSerializer

from labeling import votes
from labeling.dashboard import STATUSES, Dashboard, Label, dashboard_of, labels_from, questions_with
from labeling.models import Campaign
from labeling.steps import DecisionSerializer
from socialrec.accounts.access import DatasetApi, Role
from socialrec.api.paging import PageQuery


@dataclass(frozen=True)
class LabelPage:
    results: list[Label]
    next: str | None


class LabelQuery(PageQuery):
    status = serializers.ChoiceField(STATUSES, default="all")
    field = serializers.CharField(required=False)
    document = serializers.CharField(required=False)


class AgreementQuery(serializers.Serializer):
    campaign = serializers.IntegerField(required=False, help_text="Only the votes on this campaign's documents.")


class Labels(DatasetApi):
    read_role = Role.MANAGER

    @extend_schema(
        summary="Labels and their votes, the most disputed first",
        parameters=[LabelQuery],
        responses=DataclassSerializer(dataclass=LabelPage),
    )
    def get(self, request: Request, **kwargs: Any) -> Response:
        asked = _checked(LabelQuery(data=request.query_params))
        questions = questions_with(self.dataset, asked["status"])
        for column in asked.keys() & {"field", "document"}:
            questions = questions[questions[column] == asked[column]]
        labels, rank = labels_from(self.dataset, questions, asked.get("cursor", 0), asked["limit"])
        following = replace_query_param(request.build_absolute_uri(), "cursor", rank) if rank else None
        return Response(LabelPage(labels, following))

    @extend_schema(summary="Decide a label, overriding its votes", request=DecisionSerializer, responses={204: None})
    def post(self, request: Request, **kwargs: Any) -> Response:
        decision = _checked(DecisionSerializer(data=request.data))
        votes.decide(self.dataset, request.user.get_username(), **decision)
        return Response(status=204)


class Agreement(DatasetApi):
    read_role = Role.MANAGER

    @extend_schema(
        summary="Agreement by field and by voter",
        parameters=[AgreementQuery],
        responses=DataclassSerializer(dataclass=Dashboard),
    )
    def get(self, request: Request, **kwargs: Any) -> Response:
        chosen = _checked(AgreementQuery(data=request.query_params)).get("campaign")
        campaign = None if chosen is None else get_object_or_404(Campaign, dataset=self.dataset, pk=chosen)
        return Response(dashboard_of(self.dataset, campaign))


def _checked(sent: serializers.Serializer) -> dict[str, Any]:
    sent.is_valid(raise_exception=True)
    return sent.validated_data
