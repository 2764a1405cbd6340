"""What a voter or a reviewer sends, checked in the same way for a page and for the API."""

from typing import Any

from rest_framework import serializers

from labeling import queue
from labeling.models import LARGEST_NUMBER, Region, Voter


class StepSerializer(serializers.Serializer):
    action = serializers.ChoiceField(
        ["cast", "skip", "withdraw", "undo"], default="cast", help_text="`withdraw` turns a cast ballot into a skip."
    )
    entry = serializers.IntegerField(min_value=1, max_value=LARGEST_NUMBER)
    regions = serializers.DictField(
        child=serializers.ChoiceField(Region.choices), default=dict, help_text="To cast: a region for every field."
    )
    text_digest = serializers.CharField(default="", allow_blank=True, help_text="To cast: that of the question.")
    changes = serializers.IntegerField(
        default=None,
        allow_null=True,
        help_text="That of the question or, to undo, the turn's `last_changes`. A step sent twice then counts once.",
    )

    def apply(self, voter: Voter) -> int | None:
        """Returns the entry to show again, if any. Raises `Conflict` if the step cannot be taken."""
        step: dict[str, Any] = self.validated_data
        match step["action"]:
            case "cast":
                queue.cast(voter, step["entry"], step["regions"], step["text_digest"], step["changes"])
            case "skip":
                queue.skip(voter, step["entry"])
            case "withdraw":
                queue.withdraw(voter, step["entry"])
            case "undo":
                queue.undo(voter, step["entry"], step["changes"])
                return step["entry"]
        return None


class DecisionSerializer(serializers.Serializer):
    document = serializers.CharField(trim_whitespace=False)
    field = serializers.CharField(trim_whitespace=False)
    region = serializers.ChoiceField(Region.choices, allow_blank=True, help_text="Empty withdraws the decision.")
    text_digest = serializers.CharField(help_text="That of the label.")
