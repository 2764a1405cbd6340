from rest_framework import serializers

from socialrec.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    waits_for_worker = serializers.BooleanField(read_only=True, help_text="It is queued, and no worker is running.")

    class Meta:
        model = Job
        fields = [
            *("id", "task", "title", "status", "progress", "message", "waits_for_worker", "error", "result"),
            *("attempt", "created_at", "started_at", "finished_at"),
        ]
        read_only_fields = fields


class JobWithLogSerializer(JobSerializer):
    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "log"]
        read_only_fields = fields
