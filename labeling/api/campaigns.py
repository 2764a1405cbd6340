"""Running campaigns, and voting in them."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from labeling import campaigns, turns
from labeling.history import Lapse, as_they_stand, past_ballots
from labeling.links import invite_address
from labeling.models import Ballot, Campaign, Region, Voter
from labeling.steps import StepSerializer
from socialrec.accounts.access import DatasetApi, Role

TURN: Any = DataclassSerializer(dataclass=turns.Turn)


class CampaignSerializer(serializers.ModelSerializer):
    ballots_cast = serializers.IntegerField(source="cast", read_only=True, default=0)
    ballots_needed = serializers.IntegerField(read_only=True)
    skipped_documents = serializers.IntegerField(read_only=True, default=0, help_text="That still lack votes.")
    invite_url = serializers.SerializerMethodField(help_text="Null for a labeler, and for a read-only token.")

    class Meta:
        model = Campaign
        exclude = ["dataset", "invite"]

    def get_invite_url(self, campaign: Campaign) -> str | None:
        request = self.context["request"]
        may_invite = self.context["view"].role == Role.MANAGER and getattr(request.auth, "can_write", True)
        return invite_address(request, campaign).url if may_invite else None

    def create(self, validated_data: dict[str, Any]) -> Campaign:
        campaign = Campaign(dataset=self.context["view"].dataset, **validated_data)
        campaigns.start(campaign, self.context["request"].user)
        return campaign


class StartedCampaignSerializer(CampaignSerializer):
    class Meta(CampaignSerializer.Meta):
        read_only_fields = ["selection", "size", "seed", "votes_per_document"]

    def update(self, instance: Campaign, validated_data: dict[str, Any]) -> Campaign:
        # Only these columns, since a job may be filling in the others.
        Campaign.objects.filter(pk=instance.pk).update(**validated_data)
        instance.refresh_from_db()
        return instance


class BallotSerializer(serializers.Serializer):
    entry = serializers.IntegerField()
    document = serializers.CharField()
    state = serializers.ChoiceField(Ballot.State.choices)
    changed = serializers.DateTimeField()
    regions = serializers.DictField(child=serializers.ChoiceField(Region.choices), help_text="The answers that count.")
    lapsed = serializers.ChoiceField(Lapse.choices, allow_null=True, help_text="Why the others do not.")


class CampaignApi(DatasetApi, generics.GenericAPIView):
    read_role = Role.LABELER
    queryset = Campaign.objects.none()
    serializer_class: Any = StartedCampaignSerializer
    lookup_url_kwarg = "campaign"
    newest_first = True

    def get_queryset(self) -> QuerySet[Any]:
        return campaigns.visible_campaigns(self.dataset, self.request.user, self.role)  # type: ignore[arg-type]


@extend_schema_view(get=extend_schema(summary="List campaigns"), post=extend_schema(summary="Start a campaign"))
class CampaignList(CampaignApi, generics.ListCreateAPIView):
    serializer_class = CampaignSerializer


@extend_schema_view(
    get=extend_schema(summary="A campaign and its progress"),
    patch=extend_schema(summary="Rename, close or reopen a campaign, or change its guidelines"),
    delete=extend_schema(summary="Delete a campaign, keeping its votes"),
)
class CampaignDetail(CampaignApi, generics.RetrieveUpdateDestroyAPIView):
    http_method_names = ["get", "patch", "delete", "head", "options"]


class CampaignInvite(CampaignApi):
    @extend_schema(summary="Replace a campaign's invite link", request=None)
    def post(self, request: Request, **kwargs: Any) -> Response:
        campaign = self.get_object()
        campaigns.renew_invite(campaign)
        return Response(self.get_serializer(campaign).data)


class VoterApi(CampaignApi):
    write_role = Role.LABELER

    def voter(self) -> Voter:
        return campaigns.voter_in(self.dataset, self.kwargs["campaign"], self.request.user, self.role)  # type: ignore[arg-type]


class NextBallot(VoterApi):
    @extend_schema(summary="Hold your next document", request=None, responses=TURN)
    def post(self, request: Request, **kwargs: Any) -> Response:
        return Response(turns.turn_of(self.voter()))


@extend_schema_view(get=extend_schema(summary="Your own ballots, newest first"))
class Ballots(VoterApi, generics.ListAPIView):
    serializer_class = BallotSerializer

    def get_queryset(self) -> QuerySet[Ballot]:
        return past_ballots(self.voter())

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return as_they_stand(self.voter(), super().paginate_queryset(queryset) or [])

    @extend_schema(
        summary="Cast, skip, withdraw or undo a ballot, and hold the next document",
        request=StepSerializer,
        responses=TURN,
    )
    def post(self, request: Request, **kwargs: Any) -> Response:
        voter, step = self.voter(), StepSerializer(data=request.data)
        step.is_valid(raise_exception=True)
        return Response(turns.turn_of(voter, step.apply(voter)))
