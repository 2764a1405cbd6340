"""An item's ratings and similar items over the API."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommendations.catalogue.summary import MOST_ROWS, summarise_item
from socialrec.accounts.access import DatasetApi
from socialrec.datasets.models import Item


class RatingCountSerializer(serializers.Serializer):
    rating = serializers.FloatField()
    count = serializers.IntegerField()


class SimilarItemSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    similarity = serializers.FloatField(help_text="From 0 to 1, by the people who liked both.")


class ItemSummarySerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    categories = serializers.ListField(child=serializers.CharField())
    people = serializers.IntegerField(help_text="How many have rated, played or bought it. Events count once scored.")
    complete = serializers.BooleanField(
        help_text=f"If false, `people`, `mean_rating` and `histogram` cover only its last {MOST_ROWS:,} rows."
    )
    mean_rating = serializers.FloatField(allow_null=True)
    histogram = RatingCountSerializer(many=True)
    weighted_rating = serializers.FloatField(allow_null=True, help_text="By influence and activity, at the last run.")
    similar = SimilarItemSerializer(many=True, help_text="Empty until items have been scored.")


class ItemSummary(DatasetApi):
    @extend_schema(summary="An item's ratings and similar items", responses=ItemSummarySerializer)
    def get(self, request: Request, dataset: str, item: str) -> Response:
        found = get_object_or_404(Item.objects.of(self.dataset), key=item)
        return Response(ItemSummarySerializer(summarise_item(self.dataset, found)).data)
