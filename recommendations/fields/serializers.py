"""What the fields' endpoints take and give."""

from rest_framework import serializers

from labeling.models import Region
from recommendations.fields.summaries import KINDS
from recommendations.serializers import DEEPEST_OFFSET, LimitSerializer
from scoring.methods.fields import TASK
from scoring.serializers import RunSummarySerializer


class FieldsQuerySerializer(serializers.Serializer):
    method = serializers.ChoiceField(list(TASK.methods), required=False)


class FieldDocumentsQuerySerializer(FieldsQuerySerializer, LimitSerializer):
    kind = serializers.ChoiceField(list(KINDS), default="top")
    offset = serializers.IntegerField(min_value=0, max_value=DEEPEST_OFFSET, default=0)


class ByRegionSerializer(serializers.Serializer):
    positive = serializers.IntegerField()
    boundary = serializers.IntegerField()
    negative = serializers.IntegerField()


class FieldSummarySerializer(serializers.Serializer):
    name = serializers.CharField()
    seeds = serializers.ListField(child=serializers.CharField())
    refused_seeds = serializers.ListField(child=serializers.CharField(), help_text="Stop words and punctuation.")
    documents = ByRegionSerializer(allow_null=True, help_text="Null until the field has been scored.")


class FieldsSerializer(serializers.Serializer):
    results = FieldSummarySerializer(many=True)
    run = RunSummarySerializer(allow_null=True)


class FieldDocumentSerializer(serializers.Serializer):
    id = serializers.CharField()
    user = serializers.CharField(source="document.author.key")
    text = serializers.CharField(source="document.text")
    score = serializers.FloatField(allow_null=True)
    region = serializers.ChoiceField(Region.choices, allow_null=True, help_text="By the run.")
    votes = ByRegionSerializer(allow_null=True, help_text="For disputed documents.")
    consensus = serializers.ChoiceField(Region.choices, allow_null=True, help_text="Of those votes; null for a tie.")


class FieldDocumentsSerializer(serializers.Serializer):
    results = FieldDocumentSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    run = RunSummarySerializer(allow_null=True)
