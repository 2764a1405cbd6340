"""Calibration over the API."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.calibration import state
from socialrec.accounts.access import DatasetApi, Role
from socialrec.jobs.serializers import JobSerializer


def _setting() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), help_text="Alpha and beta, or the three weights.")


class TrialSerializer(serializers.Serializer):
    setting = _setting()
    quality = serializers.FloatField(help_text="Accuracy for thresholds, NDCG@50 for weights.")


class GridSearchSerializer(serializers.Serializer):
    grid = TrialSerializer(many=True, help_text="Every setting, on the labels that were searched.")
    before = TrialSerializer(help_text="The setting that was in use, on the held-out labels.")
    after = TrialSerializer(help_text="The best of the grid, on the held-out labels.")
    searched = serializers.IntegerField(help_text="Documents or people.")
    held_out = serializers.IntegerField()
    adopted = serializers.BooleanField(help_text="If false, `after` did worse, and `before` stays in use.")


class CalibrationPartSerializer(serializers.Serializer):
    in_use = _setting()
    published = _setting()
    awaits_scoring = serializers.BooleanField(help_text="The current run used another setting.")
    needs = serializers.CharField(allow_blank=True, help_text="The labels that the last calibration lacked.")
    search = GridSearchSerializer(allow_null=True)


class CalibrationSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True, help_text="The latest. With too few labels, its error says how many more.")
    calibrated_at = serializers.DateTimeField(allow_null=True)
    thresholds = CalibrationPartSerializer()
    weights = CalibrationPartSerializer()


class Calibration(DatasetApi):
    read_role = Role.MANAGER

    @extend_schema(summary="The thresholds and weights, and how they were found", responses=CalibrationSerializer)
    def get(self, request: Request, dataset: str) -> Response:
        return Response(CalibrationSerializer(state.describe(self.dataset)).data)

    @extend_schema(summary="Calibrate from the labels", request=None, responses={202: JobSerializer})
    def post(self, request: Request, dataset: str) -> Response:
        return Response(JobSerializer(state.start(self.dataset, request.user)).data, 202)

    @extend_schema(summary="Go back to the paper's thresholds and weights", responses={204: None})
    def delete(self, request: Request, dataset: str) -> Response:
        state.reset(self.dataset)
        return Response(status=204)
