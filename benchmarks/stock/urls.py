"""The yardstick: a list as DRF's tutorial would write it, indexed and with no query per row."""

from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers

from benchmarks.stock.models import Candidate
from socialrec.api.urls import health


class CandidateSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="item.key")
    name = serializers.CharField(source="item.name")

    class Meta:
        model = Candidate
        fields = ["id", "name", "rank", "score", "reasons"]


class CandidateList(generics.ListAPIView):
    serializer_class = CandidateSerializer

    def get_queryset(self) -> QuerySet[Candidate]:
        rows = Candidate.objects.filter(user__dataset__name=self.kwargs["dataset"], user__key=self.kwargs["person"])
        return rows.filter(item__hidden=False).select_related("item").order_by("rank")


urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/datasets/<dataset>/users/<person>/items/", CandidateList.as_view()),
]
