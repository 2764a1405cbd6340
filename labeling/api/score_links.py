"""Personal links for friend scores. The scores themselves are the `tie_scores` table."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers

from labeling import links
from labeling.models import ScoreLink
from socialrec.accounts.access import DatasetApi, Role


class ScoreLinkSerializer(serializers.ModelSerializer):
    person = serializers.CharField(source="person.key", trim_whitespace=False, help_text="An id, or a unique name.")
    days = serializers.IntegerField(write_only=True, min_value=1, max_value=links.MOST_DAYS, default=links.USUAL_DAYS)
    works = serializers.BooleanField(read_only=True)
    url = serializers.SerializerMethodField(help_text="Null for a read-only token, since the link can write.")

    class Meta:
        model = ScoreLink
        fields = ["id", "person", "days", "expires", "revoked", "works", "url"]
        read_only_fields = ["expires", "revoked"]

    def get_url(self, link: ScoreLink) -> str | None:
        request = self.context["request"]
        return links.score_address(request, link).url if getattr(request.auth, "can_write", True) else None

    def create(self, validated_data: dict[str, Any]) -> ScoreLink:
        dataset = self.context["view"].dataset
        people = links.find_people(dataset, [validated_data["person"]["key"]])
        return links.issue_links(dataset, people, validated_data["days"])[0]


class ScoreLinkApi(DatasetApi, generics.GenericAPIView):
    read_role = Role.MANAGER
    queryset = ScoreLink.objects.none()
    serializer_class = ScoreLinkSerializer
    lookup_url_kwarg = "link"
    newest_first = True

    def get_queryset(self) -> QuerySet[ScoreLink]:
        return ScoreLink.objects.filter(dataset=self.dataset).select_related("person")


@extend_schema_view(
    get=extend_schema(summary="List the links for friend scores"),
    post=extend_schema(summary="Make a person's link, in place of their last"),
)
class ScoreLinkList(ScoreLinkApi, generics.ListCreateAPIView):
    pass


@extend_schema(summary="Revoke a link, keeping its scores")
class ScoreLinkDetail(ScoreLinkApi, generics.DestroyAPIView):
    def perform_destroy(self, instance: ScoreLink) -> None:
        instance.revoke()
