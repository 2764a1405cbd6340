"""The endpoints of jobs."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from socialrec.accounts.access import DatasetApi, Role
from socialrec.api.errors import Conflict
from socialrec.jobs import queue
from socialrec.jobs.models import Job, Status
from socialrec.jobs.serializers import JobSerializer, JobWithLogSerializer


class JobFilters(serializers.Serializer):
    status = serializers.ChoiceField(Status.choices, required=False)
    task = serializers.CharField(required=False)


class JobApi(DatasetApi, generics.GenericAPIView):
    read_role = Role.MANAGER
    serializer_class = JobSerializer
    queryset = Job.objects.none()
    lookup_url_kwarg = "job"

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.of(self.dataset)


@extend_schema(summary="List jobs, newest first", parameters=[JobFilters])
class JobList(JobApi, generics.ListAPIView):
    newest_first = True

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        filters = JobFilters(data=self.request.query_params)
        filters.is_valid(raise_exception=True)
        return queryset.filter(**filters.validated_data)


@extend_schema(summary="A job's progress, result and log")
class JobDetail(JobApi, generics.RetrieveAPIView):
    serializer_class = JobWithLogSerializer


class JobCancel(JobApi):
    @extend_schema(summary="Cancel a job", request=None)
    def post(self, request: Request, **kwargs: Any) -> Response:
        if not queue.cancel(self.get_object()):
            raise Conflict(queue.TOO_LATE_TO_CANCEL)
        return Response(JobSerializer(self.get_object()).data)


class JobRetry(JobApi):
    @extend_schema(summary="Queue a failed or cancelled job again", request=None, responses={202: JobSerializer})
    def post(self, request: Request, **kwargs: Any) -> Response:
        if not queue.retry(self.get_object()):
            raise Conflict(queue.NOTHING_TO_RETRY)
        return Response(JobSerializer(self.get_object()).data, status=202)
